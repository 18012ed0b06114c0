// Package dgraph calls the HTTP API of a Dgraph Alpha: /query, /mutate and /alter.
package dgraph

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/featreg/featreg/internal/outbound"
	"github.com/featreg/featreg/models"
)

const (
	maxAnswerBytes  = 64 << 20
	maxErrorChars   = 300
	idleConnections = 64
)

// Config says where Dgraph is.
type Config struct {
	URL string
	// AccessToken is the JWT of a cluster with ACLs.
	AccessToken string
	// AdminToken is the secret that guards /alter.
	AdminToken string
}

// Client is safe for concurrent use. Deadlines come from contexts.
type Client struct {
	config Config
	base   *url.URL
	http   http.Client
}

// New returns a client, without connecting.
func New(config Config) (*Client, error) {
	base, ok := outbound.ParseURL(config.URL)
	if !ok {
		return nil, errors.New("it must be the URL of a Dgraph Alpha, such as http://dgraph:8080")
	}
	client := http.Client{
		Transport: &http.Transport{MaxIdleConnsPerHost: idleConnections, IdleConnTimeout: time.Minute},
		// Ids are personal data, and go only where the operator said.
		CheckRedirect: outbound.NoRedirects,
	}
	return &Client{config: config, base: base, http: client}, nil
}

// URL returns where Dgraph is. Callers must not modify it.
func (c *Client) URL() *url.URL { return c.base }

// Close drops the idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Error is a refusal. Dgraph gives most of them with status 200.
type Error struct {
	Status  int
	Message string
}

func (e *Error) Error() string {
	if e.Status == http.StatusOK {
		return "dgraph: " + e.Message
	}
	return fmt.Sprintf("dgraph: status %d: %s", e.Status, e.Message)
}

// Temporary reports whether the same request may work later. Dgraph has no code for an abort,
// an overload or an index that is being built, so those go by their words.
func (e *Error) Temporary() bool {
	message := strings.ToLower(e.Message)
	return e.Status == http.StatusTooManyRequests || e.Status >= http.StatusInternalServerError ||
		strings.Contains(message, "please retry") || strings.Contains(message, "too many requests")
}

// Blocks holds the answer of each block of a query, by the block's name.
type Blocks map[string]models.JSON

// Query runs a query in a read-only transaction.
func (c *Client) Query(ctx context.Context, query string, variables map[string]string) (Blocks, error) {
	params := url.Values{"ro": {"true"}}
	if deadline, ok := ctx.Deadline(); ok { // so that Dgraph stops work that nobody waits for
		params.Set("timeout", max(time.Until(deadline).Round(time.Millisecond), time.Millisecond).String())
	}
	type body struct {
		Query     string            `json:"query"`
		Variables map[string]string `json:"variables,omitempty"`
	}
	return c.postJSON(ctx, "query", params, body{Query: query, Variables: variables})
}

// Upsert is a query, and mutations that use the nodes which it finds.
type Upsert struct {
	Query     string     `json:"query"`
	Mutations []Mutation `json:"mutations"`
}

// Mutation sets some nodes' predicates, if its condition holds or it has none.
type Mutation struct {
	Cond string          `json:"cond,omitempty"`
	Set  []models.Object `json:"set"`
}

// Upsert runs one in a transaction of its own, and commits it.
func (c *Client) Upsert(ctx context.Context, upsert Upsert) error {
	_, err := c.postJSON(ctx, "mutate", url.Values{"commitNow": {"true"}}, upsert)
	return err
}

// Alter adds or replaces the predicates and types that a schema names.
func (c *Client) Alter(ctx context.Context, schema string) error {
	_, err := c.post(ctx, "alter", nil, "application/dql", []byte(schema))
	return err
}

// Quote writes a DQL string, for an upsert's query, which cannot have variables over HTTP.
// The text must hold no control character.
func Quote(text string) string {
	return `"` + strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), `"`, `\"`) + `"`
}

func (c *Client) postJSON(ctx context.Context, path string, params url.Values, question any) (Blocks, error) {
	body, err := json.Marshal(question)
	if err != nil {
		return nil, fmt.Errorf("dgraph: encode the request: %w", err)
	}
	return c.post(ctx, path, params, "application/json", body)
}

func (c *Client) post(
	ctx context.Context, path string, params url.Values, contentType string, body []byte,
) (Blocks, error) {
	address := c.base.JoinPath(path)
	address.RawQuery = params.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, fmt.Errorf("dgraph: build the request: %w", err)
	}
	request.Header.Set("Content-Type", contentType)
	request.Header["Idempotency-Key"] = nil // not sent; lets net/http retry on a connection that has gone stale
	if c.config.AccessToken != "" {
		request.Header.Set("X-Dgraph-AccessToken", c.config.AccessToken)
	}
	if c.config.AdminToken != "" {
		request.Header.Set("X-Dgraph-AuthToken", c.config.AdminToken)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, fmt.Errorf("dgraph: %w", outbound.WithoutURL(err))
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxAnswerBytes))
	if err != nil {
		return nil, fmt.Errorf("dgraph: read its answer: %w", err)
	}
	return dataOf(response.StatusCode, answer)
}

func dataOf(status int, body []byte) (Blocks, error) {
	var answer struct {
		Data   Blocks `json:"data"`
		Errors []struct {
			Message string `json:"message"`
		} `json:"errors"`
	}
	err := json.Unmarshal(body, &answer)
	switch {
	case err == nil && len(answer.Errors) > 0:
		return nil, &Error{Status: status, Message: models.Clip(answer.Errors[0].Message, maxErrorChars)}
	case err != nil, status != http.StatusOK, answer.Data == nil:
		excerpt := fmt.Sprintf("unexpected answer %.*q", maxErrorChars, bytes.TrimSpace(body))
		return nil, &Error{Status: status, Message: excerpt}
	}
	return answer.Data, nil
}
