package client_test

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit/assert"
)

// The tests of this file are not parallel, since all clients share one pool.

func TestABusyClientKeepsItsConnections(t *testing.T) {
	const callers = 32
	var underWay sync.WaitGroup
	var opened atomic.Int64
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		underWay.Done()
		underWay.Wait() // so that each call needs a connection of its own
		_, _ = io.WriteString(w, "{}")
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			opened.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	c, err := client.New(server.URL, "")
	assert.NoError(t, err)

	for range 3 {
		underWay.Add(callers)
		var calls errgroup.Group
		for range callers {
			calls.Go(func() error { return assert.ErrorOf(c.Info(t.Context())) })
		}
		assert.NoError(t, calls.Wait())
	}
	assert.Equal(t, opened.Load(), callers)
}

func TestAProgramsOwnDefaultTransportIsUsed(t *testing.T) {
	_, err := client.New("http://127.0.0.1:1", "") // which may be the first to need the pool
	assert.NoError(t, err)
	standard := http.DefaultTransport
	t.Cleanup(func() { http.DefaultTransport = standard })
	own := &proxy{status: http.StatusForbidden}
	http.DefaultTransport = own

	c, err := client.New("http://127.0.0.1:1", "", client.WithAttempts(1))
	assert.NoError(t, err)
	_, _ = c.Info(t.Context()) // all that matters is where it went
	assert.Equal(t, own.asked, 1)
}
