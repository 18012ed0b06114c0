package client

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"

	"github.com/featreg/featreg/internal/wire"
	"github.com/featreg/featreg/models"
)

// request is one call of the API.
type request struct {
	method string // GET if empty
	path   string // below /api/v1, already escaped
	query  url.Values
	header http.Header
	// body is sent as JSON. To send anything else, set content, and Content-Type in header.
	body    any
	content []byte
	// once is for a caller that does its own repeating.
	once bool
}

func get[Answer any](ctx context.Context, c *Client, path string, query url.Values) (Answer, error) {
	return call[Answer](ctx, c, request{path: path, query: query})
}

func post[Answer any](ctx context.Context, c *Client, path string, body any) (Answer, error) {
	return call[Answer](ctx, c, request{method: http.MethodPost, path: path, body: body})
}

func put[Answer any](ctx context.Context, c *Client, path string, body any) (Answer, error) {
	return call[Answer](ctx, c, request{method: http.MethodPut, path: path, body: body})
}

// call makes a request whose answer is JSON. An answer that breaks off is asked for again.
func call[Answer any](ctx context.Context, c *Client, r request) (answer Answer, err error) {
	var body []byte
	err = c.exchange(ctx, r, func(response *http.Response) (err error) {
		defer response.Body.Close()
		body, err = io.ReadAll(response.Body)
		return err
	})
	if err != nil {
		return answer, err
	}
	if err := wire.ReadAnswer(bytes.NewBuffer(body), &answer); err != nil {
		return answer, fmt.Errorf("%s does not answer as featreg does: %w", c.base+r.path, err)
	}
	return answer, nil
}

// do makes a request whose answer has no body.
func (c *Client) do(ctx context.Context, r request) error {
	return c.exchange(ctx, r, func(response *http.Response) error { return response.Body.Close() })
}

// open makes a request, and returns a 2xx or 304 answer for the caller to read and close.
func (c *Client) open(ctx context.Context, r request) (opened *http.Response, err error) {
	err = c.exchange(ctx, r, func(response *http.Response) error {
		opened = response
		return nil
	})
	return opened, err
}

type idempotencyKey struct{}

// WithIdempotencyKey makes the write that is given the returned context use key, in place
// of a random one. A program that is run again with the same key then gets the first answer.
func WithIdempotencyKey(ctx context.Context, key string) context.Context {
	return context.WithValue(ctx, idempotencyKey{}, key)
}

type seenKey struct{}

// WithSeen makes the write that is given the returned context name the state that its caller went by, such as
// the Seen of a plan or a team. If that has moved, the write is refused as a conflict. An empty code guards nothing.
func WithSeen(ctx context.Context, seen models.Seen) context.Context {
	return context.WithValue(ctx, seenKey{}, seen)
}

// exchange tries a request until accept has taken a successful answer, or another try is of no use.
func (c *Client) exchange(ctx context.Context, r request, accept func(*http.Response) error) error {
	prepared, err := c.prepare(ctx, r)
	if err != nil {
		return err
	}
	if r.once || c.attempts <= 1 {
		return c.try(prepared, accept)
	}
	return retry(ctx, c.attempts, func() error { return c.try(prepared, accept) })
}

func (c *Client) prepare(ctx context.Context, r request) (*http.Request, error) {
	if r.body != nil {
		encoded, err := wire.Request(r.body)
		if err != nil {
			return nil, fmt.Errorf("encode the request: %w", err)
		}
		r.content = encoded
	}
	prepared, err := http.NewRequestWithContext(ctx, r.method, c.base+r.path, bytes.NewReader(r.content))
	if err != nil {
		return nil, fmt.Errorf("build the request: %w", err)
	}
	query := url.Values{}
	maps.Copy(query, r.query)
	if seen, _ := ctx.Value(seenKey{}).(models.Seen); seen != "" && prepared.Method != http.MethodGet {
		query.Set("seen", string(seen))
	}
	prepared.URL.RawQuery = query.Encode()
	prepared.Header.Set("Authorization", "Bearer "+c.token)
	if r.body != nil {
		prepared.Header.Set("Content-Type", "application/json")
	}
	if prepared.Method != http.MethodGet {
		key, _ := ctx.Value(idempotencyKey{}).(string)
		prepared.Header.Set("Idempotency-Key", cmp.Or(key, rand.Text()))
	}
	maps.Copy(prepared.Header, r.header)
	return prepared, nil
}

func (c *Client) try(prepared *http.Request, accept func(*http.Response) error) error {
	attempt := *prepared
	attempt.Body, _ = prepared.GetBody() // it reads from memory
	response, err := c.http.Do(&attempt)
	if err != nil {
		return err
	}
	if response.StatusCode < http.StatusMultipleChoices || response.StatusCode == http.StatusNotModified {
		return accept(response)
	}
	defer response.Body.Close()
	return errorOf(response)
}
