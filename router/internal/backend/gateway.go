package backend

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/magiconair/properties"

	"github.com/featreg/featreg/router/store"
)

const (
	maxAnswerBytes       = 64 << 20
	maxComplaintBytes    = 200
	defaultTimeoutMillis = "3000"
	idleConnections      = 64
)

// Gateway is a site's HTTP service in front of a store. docs/router.md has the protocol.
type Gateway struct {
	name   string // what errors call it
	base   *url.URL
	token  string
	client http.Client
}

func newGateway(settings *properties.Properties, name string) (*Gateway, error) {
	key := keyPrefix + name
	base, err := url.Parse(setting(settings, key))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, fmt.Errorf("%s must be an http or https URL", key)
	}
	millis, err := strconv.Atoi(cmp.Or(setting(settings, key+".timeout"), defaultTimeoutMillis))
	if err != nil || millis <= 0 {
		return nil, fmt.Errorf("%s.timeout must be a number of milliseconds", key)
	}
	return &Gateway{name: name, base: base, token: setting(settings, key+".token"), client: http.Client{
		Timeout:   time.Duration(millis) * time.Millisecond,
		Transport: &http.Transport{MaxIdleConnsPerHost: idleConnections, IdleConnTimeout: time.Minute},
		// Keys are personal data, and go only where the operator said.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// Close drops the idle connections.
func (g *Gateway) Close() { g.client.CloseIdleConnections() }

// Ask posts a question about some keys, and returns the result for each of them.
func Ask[Result any](ctx context.Context, g *Gateway, path string, question any, keys int) ([]Result, error) {
	body, err := json.Marshal(question)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, g.base.JoinPath(path).String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header["Idempotency-Key"] = nil // not sent; lets net/http retry on a connection that has gone stale
	if g.token != "" {
		request.Header.Set("Authorization", "Bearer "+g.token)
	}
	response, err := g.client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", g.name, errors.Unwrap(err)) // without the URL, which may hold a secret
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		complaint, _ := io.ReadAll(io.LimitReader(response.Body, maxComplaintBytes))
		return nil, fmt.Errorf("%s: status %d: %q", g.name, response.StatusCode, bytes.TrimSpace(complaint))
	}
	var answer struct {
		Results []Result `json:"results"`
	}
	if err := json.NewDecoder(http.MaxBytesReader(nil, response.Body, maxAnswerBytes)).Decode(&answer); err != nil {
		return nil, fmt.Errorf("%s: read its answer: %w", g.name, err)
	}
	if len(answer.Results) != keys {
		return nil, fmt.Errorf("%s: %d results for %d keys", g.name, len(answer.Results), keys)
	}
	return answer.Results, nil
}

// AskRows is [Ask] for results that are objects. text converts the value of a field.
func AskRows[Value any](ctx context.Context, g *Gateway, path string, question any, keys int, fields []string, text func(Value) string, into store.Rows) error {
	results, err := Ask[map[string]*Value](ctx, g, path, question, keys)
	for i, result := range results {
		for j, field := range fields {
			if value := result[field]; value != nil {
				into.Row(i)[j] = store.Cell{Text: text(*value), State: store.Found}
			}
		}
	}
	return err
}
