// Package outbound holds what featreg's HTTP clients have in common: they call only the URL that
// an operator configured, and keep that URL out of errors.
package outbound

import (
	"errors"
	"net/http"
	"net/url"
)

// ParseURL accepts an http or https URL with a host. It returns no error, because the parser's
// would quote the URL, which may hold a secret.
func ParseURL(text string) (address *url.URL, ok bool) {
	address, err := url.Parse(text)
	if err != nil {
		return nil, false
	}
	isWeb := address.Scheme == "http" || address.Scheme == "https"
	if !isWeb || address.Host == "" {
		return nil, false
	}
	return address, true
}

// NoRedirects is a CheckRedirect that makes an [http.Client] return a redirect as its answer.
func NoRedirects(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

// WithoutURL returns the cause of an error from [http.Client.Do], whose own text quotes the URL.
func WithoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}
