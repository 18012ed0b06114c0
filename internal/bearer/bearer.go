// Package bearer guards the services that have one shared token or none: the router and the node.
package bearer

import (
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"

	"github.com/featreg/featreg/models"
)

// Check refuses a request that lacks the token. If the token is empty, it refuses one that
// is not addressed to a loopback name.
func Check(r *http.Request, token string) error {
	if token != "" {
		given := r.Header.Get("Authorization")
		if subtle.ConstantTimeCompare([]byte(given), []byte("Bearer "+token)) != 1 {
			return models.Refuse(models.Unauthenticated, "this service's token is missing or wrong")
		}
		return nil
	}
	// A web page could point a name of its own at 127.0.0.1, and so reach a loopback port (DNS rebinding).
	if host := (&url.URL{Host: r.Host}).Hostname(); host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return models.Refuse(models.Forbidden, "a service without a token answers only at a loopback address")
	}
	return nil
}
