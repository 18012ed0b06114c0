package notify

import (
	"net/url"
	"strings"

	"github.com/featreg/featreg/models"
)

// maskEndpoint returns an endpoint without its secret, and without the part of its URL that may hold a token.
func maskEndpoint(e models.Endpoint) models.Endpoint {
	if e.Secret != "" {
		e.Secret = models.Mask
	}
	if origin := originOf(e.URL); strings.TrimSuffix(e.URL, "/") != origin {
		e.URL = origin + "/" + models.Mask
	}
	return e
}

// unmaskEndpoint puts the stored URL and secret back where an edited endpoint has their masks. A secret
// does not follow the endpoint to another server, or whoever may edit it could collect it there.
func unmaskEndpoint(edited *models.Endpoint, stored models.Endpoint) error {
	if edited.URL == maskEndpoint(stored).URL {
		edited.URL = stored.URL
	}
	if edited.Secret != models.Mask {
		return nil
	}
	if originOf(edited.URL) != originOf(stored.URL) {
		return models.RefuseField("secret", "the server has changed, so enter the secret again")
	}
	edited.Secret = stored.Secret
	return nil
}

func originOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return parsed.Scheme + "://" + parsed.Host
}
