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

	"github.com/featreg/featreg/models"
)

const (
	maxAnswerBytes    = 64 << 20
	maxComplaintChars = 300
	idleConnections   = 64
)

// Config says where Dgraph is.
type Config struct {
	URL string
	// AccessToken is the JWT of a cluster with ACLs, and AdminToken the one that guards /alter.
	AccessToken, AdminToken string
}

// Client is safe for concurrent use. Deadlines come from contexts.
type Client struct {
	config Config
	base   *url.URL
	http   http.Client
}

// New returns a client, without connecting.
func New(config Config) (*Client, error) {
	base, err := url.Parse(config.URL)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("it must be the URL of a Dgraph Alpha, such as http://dgraph:8080")
	}
	return &Client{config: config, base: base, http: http.Client{
		Transport: &http.Transport{MaxIdleConnsPerHost: idleConnections, IdleConnTimeout: time.Minute},
		// Ids are personal data, and go only where the operator said.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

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

// Query runs a query in a read-only transaction, and returns the answer of each block.
func (c *Client) Query(ctx context.Context, query string, variables map[string]string) (map[string]models.JSON, error) {
	params := url.Values{"ro": {"true"}}
	if deadline, ok := ctx.Deadline(); ok { // so that Dgraph stops work that nobody waits for
		params.Set("timeout", max(time.Until(deadline).Round(time.Millisecond), time.Millisecond).String())
	}
	return c.postJSON(ctx, "query", params, struct {
		Query     string            `json:"query"`
		Variables map[string]string `json:"variables,omitempty"`
	}{query, variables})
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

func (c *Client) postJSON(ctx context.Context, path string, params url.Values, question any) (map[string]models.JSON, error) {
	body, err := json.Marshal(question)
	if err != nil {
		return nil, err
	}
	return c.post(ctx, path, params, "application/json", body)
}

func (c *Client) post(ctx context.Context, path string, params url.Values, contentType string, body []byte) (map[string]models.JSON, error) {
	address := c.base.JoinPath(path)
	address.RawQuery = params.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", contentType)
	request.Header["Idempotency-Key"] = nil // not sent; lets net/http retry on a connection that has gone stale
	for header, token := range map[string]string{"X-Dgraph-AccessToken": c.config.AccessToken, "X-Dgraph-AuthToken": c.config.AdminToken} {
		if token != "" {
			request.Header.Set(header, token)
		}
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, fmt.Errorf("dgraph: %w", errors.Unwrap(err)) // without the URL, which may hold a secret
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxAnswerBytes))
	if err != nil {
		return nil, fmt.Errorf("dgraph: read its answer: %w", err)
	}
	return dataOf(response.StatusCode, answer)
}

func dataOf(status int, body []byte) (map[string]models.JSON, error) {
	var answer struct {
		Data   map[string]models.JSON `json:"data"`
		Errors []struct {
			Message string `json:"message"`
		} `json:"errors"`
	}
	err := json.Unmarshal(body, &answer)
	switch {
	case err == nil && len(answer.Errors) > 0:
		return nil, &Error{status, models.Clip(answer.Errors[0].Message, maxComplaintChars)}
	case err != nil, status != http.StatusOK, answer.Data == nil:
		return nil, &Error{status, fmt.Sprintf("unexpected answer %.*q", maxComplaintChars, bytes.TrimSpace(body))}
	}
	return answer.Data, nil
}
