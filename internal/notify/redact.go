package notify

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/featreg/featreg/internal/secrets"
	"github.com/featreg/featreg/models"
)

const (
	maxErrorChars = 300
	// minTokenChars spares the short words of a URL, such as "v2" and "send", which errors use too.
	minTokenChars = 8
)

// dingTalkSignature finds the signature in a quoted query. It would be good for another hour.
var dingTalkSignature = regexp.MustCompile(`\bsign=[^\s&"']+`)

// redact readies an error for the log. Receivers and proxies quote the request that they
// refuse, so every part of the URL that could be a token is masked.
func redact(text string, endpoint models.Endpoint) string {
	known := append(possibleTokens(endpoint.URL), endpoint.Secret)
	// The longest go first, or masking a part of one would leave the rest of it to be seen.
	slices.SortFunc(known, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, secret := range known {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, models.Mask)
		}
	}
	text = dingTalkSignature.ReplaceAllString(text, "sign="+models.Mask)
	text = secrets.MaskText(oneLine(text))
	return models.Clip(text, maxErrorChars)
}

// possibleTokens returns a URL's path with its query, and each long part of them, both escaped and not.
func possibleTokens(address string) []string {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil
	}
	whole := parsed.RequestURI()
	parts := strings.FieldsFunc(whole, func(r rune) bool { return strings.ContainsRune("/?&=", r) })

	var tokens []string
	for _, part := range append(parts, whole) {
		if len(part) < minTokenChars {
			continue
		}
		tokens = append(tokens, part)
		if decoded, err := url.PathUnescape(part); err == nil {
			tokens = append(tokens, decoded)
		}
	}
	return tokens
}
