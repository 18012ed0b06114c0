package backend

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/featreg/featreg/internal/outbound"
	"github.com/featreg/featreg/internal/wire"
	"github.com/featreg/featreg/router/internal/memory"
	"github.com/featreg/featreg/router/store"
)

const (
	maxAnswerBytes  = 64 << 20
	maxErrorBytes   = 200
	defaultTimeout  = 3 * time.Second
	idleConnections = 64
)

// Gateway is a site's HTTP service in front of a store. docs/stores.md has the protocol.
type Gateway struct {
	name   string // what errors call it
	base   *url.URL
	token  string
	client http.Client
}

func newGateway(settings Settings, name string) (*Gateway, error) {
	key := keyPrefix + name
	base, ok := outbound.ParseURL(settings.Get(key))
	if !ok {
		return nil, fmt.Errorf("%s must be an http or https URL", key)
	}
	timeout, err := settings.Millis(key+".timeout", defaultTimeout)
	if err != nil {
		return nil, err
	}
	return &Gateway{
		name:  name,
		base:  base,
		token: settings.Get(key + ".token"),
		client: http.Client{
			Timeout:   timeout,
			Transport: &http.Transport{MaxIdleConnsPerHost: idleConnections, IdleConnTimeout: time.Minute},
			// Keys are personal data, and go only where the operator said.
			CheckRedirect: outbound.NoRedirects,
		},
	}, nil
}

// Close drops the idle connections.
func (g *Gateway) Close() { g.client.CloseIdleConnections() }

// Question is one request to a gateway.
type Question struct {
	Path string
	Body any // sent as JSON
	// KeyCount is how many keys the body names. The answer must have a result for each.
	KeyCount int
}

// Ask posts a question about some keys, and returns the result for each of them.
func Ask[Result any](ctx context.Context, g *Gateway, question Question) ([]Result, error) {
	var answer struct {
		Results []Result `json:"results"`
	}
	if err := g.post(ctx, question, &answer); err != nil {
		return nil, fmt.Errorf("%s: %w", g.name, err)
	}
	if len(answer.Results) != question.KeyCount {
		return nil, fmt.Errorf("%s: %d results for %d keys", g.name, len(answer.Results), question.KeyCount)
	}
	return answer.Results, nil
}

// AskRows is [Ask] for results that are objects. textOf converts the value of a field.
func AskRows[Value any](
	ctx context.Context, g *Gateway, question Question, fields []string, textOf func(Value) (string, error),
	into store.Rows,
) error {
	results, err := Ask[map[string]*Value](ctx, g, question)
	if err != nil {
		return err
	}
	for i, result := range results {
		for j, field := range fields {
			value := result[field]
			if value == nil {
				continue
			}
			text, err := textOf(*value)
			if err != nil {
				into.FailRow(i, err)
				break
			}
			into.Row(i)[j] = store.Cell{Text: text, State: store.Found}
		}
	}
	return nil
}

func (g *Gateway) post(ctx context.Context, question Question, answer any) error {
	body, err := wire.Request(question.Body)
	if err != nil {
		return fmt.Errorf("encode the question: %w", err)
	}
	address := g.base.JoinPath(question.Path).String()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return fmt.Errorf("build the request: %w", err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header["Idempotency-Key"] = nil // not sent; lets net/http retry on a connection that has gone stale
	if g.token != "" {
		request.Header.Set("Authorization", "Bearer "+g.token)
	}
	response, err := g.client.Do(request)
	if err != nil {
		return outbound.WithoutURL(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		explanation, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes)) // the status is enough without it
		return fmt.Errorf("status %d: %q", response.StatusCode, bytes.TrimSpace(explanation))
	}
	if err := readAnswer(ctx, response.Body, answer); err != nil {
		return fmt.Errorf("read its answer: %w", err)
	}
	return nil
}

// readAnswer charges the call for the answer while it arrives. The router charges it for the values afterwards.
func readAnswer(ctx context.Context, body io.ReadCloser, answer any) error {
	meter := memory.Of(ctx).Meter()
	defer meter.Release()
	text, err := meter.ReadAll(http.MaxBytesReader(nil, body, maxAnswerBytes))
	if err != nil {
		return err
	}
	return json.Unmarshal(text, answer)
}
