package notify

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/featreg/featreg/models"
)

const (
	maxErrorChars = 300
	// minTokenChars spares the short words of a URL, such as "v2" and "send", which errors use too.
	minTokenChars = 8
)

// signature finds DingTalk's in a quoted query. It would be good for another hour.
var signature = regexp.MustCompile(`\bsign=[^\s&"']+`)

// redact readies an error for the log. Receivers and proxies quote the request that they
// refuse, so every part of the URL that could be a token is masked.
func redact(text string, endpoint models.Endpoint) string {
	secrets := []string{endpoint.Secret}
	if parsed, err := url.Parse(endpoint.URL); err == nil {
		parts := strings.FieldsFunc(parsed.RequestURI(), func(r rune) bool { return strings.ContainsRune("/?&=", r) })
		for _, part := range append(parts, parsed.RequestURI()) {
			if len(part) >= minTokenChars {
				decoded, _ := url.PathUnescape(part)
				secrets = append(secrets, part, decoded)
			}
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, secret := range secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, models.Mask)
		}
	}
	text = signature.ReplaceAllString(text, "sign="+models.Mask)
	return models.Clip(models.MaskText(oneLine(text)), maxErrorChars)
}
