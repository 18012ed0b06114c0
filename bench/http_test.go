package bench

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
)

// endpoint is a GET, ready to be sent many times.
type endpoint struct {
	address string
	request []byte
}

// endpointAt takes headers as "Name: value".
func endpointAt(b *testing.B, url string, headers ...string) endpoint {
	request, err := http.NewRequestWithContext(b.Context(), http.MethodGet, url, nil)
	assert.NoError(b, err)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	var wire bytes.Buffer
	assert.NoError(b, request.Write(&wire))
	return endpoint{address: request.URL.Host, request: wire.Bytes()}
}

// connection is one keep-alive connection. It parses answers with net/http, but leaves out
// the pool and goroutines of [http.Client], which would take cores from the server.
type connection struct {
	net.Conn
	reader *bufio.Reader
	body   bytes.Buffer
}

// dial connects until ctx ends.
func dial(ctx context.Context, address string) (*connection, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	return &connection{Conn: conn, reader: bufio.NewReader(conn)}, nil
}

// open returns the body of a 200, unread.
func (c *connection) open(e endpoint) (io.Reader, error) {
	if _, err := c.Write(e.request); err != nil {
		return nil, err
	}
	response, err := http.ReadResponse(c.reader, nil) //nolint:bodyclose // it ends with the connection
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		line, _, _ := bytes.Cut(e.request, []byte("\r\n"))
		return nil, fmt.Errorf("%s: %s", line, response.Status)
	}
	return response.Body, nil
}

// get returns the body of a 200, which is valid until the next call.
func (c *connection) get(e endpoint) ([]byte, error) {
	body, err := c.open(e)
	if err != nil {
		return nil, err
	}
	c.body.Reset()
	_, err = c.body.ReadFrom(body)
	return c.body.Bytes(), err
}

// getter returns a function that sends a GET over a connection of its own.
func getter(b *testing.B, e endpoint) func() []byte {
	conn, err := dial(b.Context(), e.address)
	assert.NoError(b, err)
	return func() []byte {
		body, err := conn.get(e)
		assert.NoError(b, err)
		return body
	}
}

func requireOK(response *http.Response) error {
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", response.Request.URL, response.Status)
	}
	return nil
}
