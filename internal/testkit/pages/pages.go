// Package pages drives featreg's pages in tests: as a [Visitor] over plain HTTP, which
// is quick, or in a [Tab] of Chromium, which is real.
package pages

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/web"
)

// Server is a site with its pages on a loopback port.
type Server struct {
	*site.Site
	Echo *echo.Echo
	// URL is the address of Home, base path included, without the last slash.
	URL string

	t          testing.TB
	cookiePath string
}

// New serves the pages of an empty site.
func New(t testing.TB) *Server { return Serve(t, site.New(t), web.Options{}) }

// Serve serves a site's pages. It strips the base path, as a reverse proxy would.
func Serve(t testing.TB, s *site.Site, options web.Options) *Server {
	e := echo.New()
	e.IPExtractor = echo.ExtractIPDirect()
	web.Mount(e, s.Services.UseCases(), options)
	server := httptest.NewServer(http.StripPrefix(options.BasePath, e))
	t.Cleanup(func() {
		server.CloseClientConnections() // streams never end by themselves
		server.Close()
	})
	return &Server{
		Site:       s,
		Echo:       e,
		URL:        server.URL + options.BasePath,
		t:          t,
		cookiePath: cmp.Or(options.BasePath, "/"),
	}
}

// session signs someone in without a password, and returns the cookie's value.
func (s *Server) session(actor state.Actor) string {
	s.t.Helper()
	session, err := s.StartSession(s.t.Context(), actor)
	assert.NoError(s.t, err)
	return session.Secret
}
