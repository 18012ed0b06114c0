// Package dgraph calls the HTTP API of a Dgraph Alpha: /query, /mutate, /alter, /health and /state.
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
	"strconv"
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
		Transport: &http.Transport{
			MaxIdleConnsPerHost: idleConnections,
			IdleConnTimeout:     time.Minute,
			DisableCompression:  true, // Dgraph would gzip every answer, however small
		},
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
	answer, err := c.query(ctx, url.Values{"ro": {"true"}}, query, variables)
	return answer.Data, err
}

// Txn names a transaction that a query has begun. The zero Txn stands for a new one.
type Txn struct {
	StartTS uint64 `json:"start_ts"`
	// Hash is set by a cluster with ACLs.
	Hash string `json:"hash"`
}

// Begin runs a query in a transaction that [Client.Commit] can go on with. It need not be ended otherwise.
func (c *Client) Begin(ctx context.Context, query string) (Blocks, Txn, error) {
	answer, err := c.query(ctx, url.Values{}, query, nil)
	return answer.Data, answer.Extensions.Txn, err
}

func (c *Client) query(
	ctx context.Context, params url.Values, query string, variables map[string]string,
) (answer, error) {
	if deadline, ok := ctx.Deadline(); ok { // so that Dgraph stops work that nobody waits for
		params.Set("timeout", max(time.Until(deadline).Round(time.Millisecond), time.Millisecond).String())
	}
	type question struct {
		Query     string            `json:"query"`
		Variables map[string]string `json:"variables,omitempty"`
	}
	body, err := json.Marshal(question{Query: query, Variables: variables})
	if err != nil {
		return answer{}, fmt.Errorf("dgraph: encode the request: %w", err)
	}
	return c.post(ctx, "query", params, "application/json", string(body))
}

// Committed is the outcome of a mutation.
type Committed struct {
	// UIDs holds those of the new nodes, by the names of their blank nodes.
	UIDs models.Object
	// Queries holds the blocks of an upsert's query.
	Queries models.Object
}

// Commit runs a mutation or an upsert block in RDF, and commits it. In JSON, Dgraph would take the string
// "[007]" for a vector and "uid(a)" for a function.
func (c *Client) Commit(ctx context.Context, txn Txn, rdf string) (Committed, error) {
	params := url.Values{"commitNow": {"true"}}
	if txn.StartTS != 0 {
		params.Set("startTs", strconv.FormatUint(txn.StartTS, 10))
		params.Set("hash", txn.Hash)
	}
	answer, err := c.post(ctx, "mutate", params, "application/rdf", rdf)
	return Committed{UIDs: answer.Data["uids"].Object(), Queries: answer.Data["queries"].Object()}, err
}

// Alter adds or replaces the predicates and types that a schema names.
func (c *Client) Alter(ctx context.Context, schema string) error {
	_, err := c.post(ctx, "alter", nil, "application/dql", schema)
	return err
}

// CheckReadable fails with an [*UnreadableError] if ACLs hide any of the predicates. Dgraph gives no error
// for those: it drops them from a query, and with them any block that starts from one.
func (c *Client) CheckReadable(ctx context.Context, predicates []string) error {
	if c.config.AccessToken == "" || len(predicates) == 0 { // a cluster with ACLs answers nobody without a token
		return nil
	}
	var query strings.Builder
	for i, predicate := range predicates {
		fmt.Fprintf(&query, "p%d(func: has(<%s>), first: 1) { uid }\n", i, predicate)
	}
	blocks, err := c.Query(ctx, "{\n"+query.String()+"}", nil)
	if err != nil {
		return err
	}
	var hidden []string
	for i, predicate := range predicates {
		if _, answered := blocks["p"+strconv.Itoa(i)]; !answered {
			hidden = append(hidden, predicate)
		}
	}
	if hidden != nil {
		return &UnreadableError{Predicates: hidden}
	}
	return nil
}

// UnreadableError names predicates that ACLs hide.
type UnreadableError struct{ Predicates []string }

func (e *UnreadableError) Error() string {
	return "dgraph: its ACLs do not let this token read " + strings.Join(e.Predicates, ", ")
}

// Quote writes any UTF-8 text as a string of DQL or RDF.
func Quote(text string) string {
	var quoted strings.Builder
	quoted.Grow(len(text) + len(`""`))
	quoted.WriteByte('"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			quoted.WriteByte('\\')
			quoted.WriteRune(r)
		case r < ' ':
			fmt.Fprintf(&quoted, `\u%04x`, r)
		default:
			quoted.WriteRune(r)
		}
	}
	quoted.WriteByte('"')
	return quoted.String()
}

// answer is the body of every answer.
type answer struct {
	Data   Blocks `json:"data"`
	Errors []struct {
		Message string `json:"message"`
	} `json:"errors"`
	Extensions struct {
		Txn Txn `json:"txn"`
	} `json:"extensions"`
}

func (c *Client) post(ctx context.Context, path string, params url.Values, contentType, body string) (answer, error) {
	address := c.base.JoinPath(path)
	address.RawQuery = params.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), strings.NewReader(body))
	if err != nil {
		return answer{}, fmt.Errorf("dgraph: build the request: %w", err)
	}
	request.Header.Set("Content-Type", contentType)
	if path == "query" {
		request.Header["Idempotency-Key"] = nil // not sent; lets net/http retry on a connection that has gone stale
	}
	status, text, err := c.send(request, maxAnswerBytes)
	if err != nil {
		return answer{}, err
	}
	return c.decode(status, text)
}

// send adds the tokens to a request, and reads the whole answer.
func (c *Client) send(request *http.Request, maxBytes int64) (status int, body []byte, err error) {
	if c.config.AccessToken != "" {
		request.Header.Set("X-Dgraph-AccessToken", c.config.AccessToken)
	}
	if c.config.AdminToken != "" {
		request.Header.Set("X-Dgraph-AuthToken", c.config.AdminToken)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return 0, nil, fmt.Errorf("dgraph: %w", outbound.WithoutURL(err))
	}
	defer response.Body.Close()
	body, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, maxBytes))
	if err != nil {
		return 0, nil, fmt.Errorf("dgraph: read its answer: %w", err)
	}
	return response.StatusCode, body, nil
}

func (c *Client) decode(status int, body []byte) (answer, error) {
	var decoded answer
	err := json.Unmarshal(body, &decoded)
	switch {
	case err == nil && len(decoded.Errors) > 0:
		message := decoded.Errors[0].Message
		if c.config.AdminToken != "" { // Dgraph repeats a token that it refuses
			message = strings.ReplaceAll(message, "["+c.config.AdminToken+"]", "[********]")
		}
		return answer{}, &Error{Status: status, Message: models.Clip(message, maxErrorChars)}
	case err != nil, status != http.StatusOK, decoded.Data == nil:
		return answer{}, unexpected(status, body)
	}
	return decoded, nil
}

func unexpected(status int, body []byte) error {
	return &Error{Status: status, Message: fmt.Sprintf("unexpected answer %.*q", maxErrorChars, bytes.TrimSpace(body))}
}
