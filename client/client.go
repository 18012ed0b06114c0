// Package client calls featreg's REST API. Its types are those of package models.
//
// A refusal is an [*Error], and [models.CodeOf] tells its sort. A request that meets a
// broken connection or a busy server is repeated; each write carries an Idempotency-Key,
// so it takes effect once.
package client

import (
	"errors"
	"net/http"
	"strings"
	"sync"

	"github.com/featreg/featreg/internal/outbound"
)

const (
	defaultAttempts = 5
	// maxIdleConnections is how many calls can be under way at once without each opening a new connection.
	maxIdleConnections = 128
)

// pools holds a copy of each standard transport that has been the default, with room for more connections.
var pools sync.Map

// pooledClient is [http.DefaultClient] with a larger pool, which all clients share. The default one
// keeps 2 connections to a host, so a busy program would open one for most calls, and run out of ports.
func pooledClient() *http.Client {
	standard, isStandard := http.DefaultTransport.(*http.Transport)
	if !isStandard || http.DefaultClient.Transport != nil {
		return http.DefaultClient // the program has its own transport, as for tracing
	}
	larger := standard.Clone()
	larger.MaxIdleConns = maxIdleConnections
	larger.MaxIdleConnsPerHost = maxIdleConnections
	shared, _ := pools.LoadOrStore(standard, larger)
	pooled := *http.DefaultClient
	pooled.Transport = shared.(*http.Transport)
	return &pooled
}

// Client calls one registry with one token. It is safe for concurrent use.
type Client struct {
	base     string
	token    string
	http     *http.Client
	attempts int
}

// An Option changes how a [Client] works.
type Option func(*Client)

// WithHTTPClient sends requests through h, for a proxy or a private certificate authority. Without it, clients
// share a copy of [http.DefaultTransport] as it was at the first call of [New].
// Leave its Timeout at 0 and use contexts: it would cut the feed's long requests.
func WithHTTPClient(h *http.Client) Option { return func(c *Client) { c.http = h } }

// WithAttempts sets how often a request is tried. The default is 5; 1 turns repeats off.
func WithAttempts(n int) Option { return func(c *Client) { c.attempts = n } }

// New returns a client for the registry at a URL such as "https://featreg.example.com".
func New(registryURL, token string, options ...Option) (*Client, error) {
	address, ok := outbound.ParseURL(registryURL)
	if !ok || address.User != nil || address.RawQuery != "" || address.Fragment != "" {
		return nil, errors.New("the registry's URL must look like https://featreg.example.com or http://127.0.0.1:8080")
	}
	const prefix = "/api/v1"
	c := &Client{
		base:     strings.TrimSuffix(strings.TrimRight(address.String(), "/"), prefix) + prefix,
		token:    strings.TrimSpace(token),
		http:     pooledClient(),
		attempts: defaultAttempts,
	}
	for _, option := range options {
		option(c)
	}
	// Following a redirect would turn a POST into a GET, and report its answer as the write's.
	direct := *c.http
	direct.CheckRedirect = outbound.NoRedirects
	c.http = &direct
	return c, nil
}
