// Package rest serves a test's registry over HTTP, and hands out clients for it.
package rest

import (
	"log/slog"
	"net/http/httptest"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/feed"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
)

// Server is a site's REST API on a loopback port.
type Server struct {
	*site.Site
	URL      string // without /api/v1
	Echo     *echo.Echo
	Document *huma.OpenAPI

	t testing.TB
}

// New serves an empty registry on SQLite.
func New(t testing.TB) *Server { return Serve(t, site.New(t), api.Options{}) }

// Serve serves a site until the test ends.
func Serve(t testing.TB, s *site.Site, options api.Options) *Server {
	if options.Logger == nil {
		options.Logger = slog.New(slog.NewTextHandler(t.Output(), nil))
	}
	if options.Feed == nil {
		options.Feed = feed.New(s.Replica)
		go options.Feed.Run(t.Context())
	}
	e := echo.New()
	e.IPExtractor = echo.ExtractIPDirect()
	document := api.Mount(e, s.Services.UseCases(), options)
	server := httptest.NewServer(e)
	t.Cleanup(func() {
		server.CloseClientConnections() // or a stream would keep Close waiting
		server.Close()
	})
	return &Server{Site: s, URL: server.URL, Echo: e, Document: document, t: t}
}

// Client returns a client with a new token of the actor's.
func (s *Server) Client(actor state.Actor, options ...client.Option) *client.Client {
	s.t.Helper()
	c, err := client.New(s.URL, s.Token(actor), options...)
	assert.NoError(s.t, err)
	return c
}
