package loki

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/featreg/featreg/internal/outbound"
)

const (
	// The pauses double from firstPause, which makes about half a minute of attempts.
	maxAttempts  = 8
	firstPause   = 250 * time.Millisecond
	longestPause = 16 * time.Second

	maxErrorBytes = 200
)

// pushWithRetries may send a batch twice. Loki ignores a line that it already has with the same time and labels.
func (p *Pusher[L, E]) pushWithRetries(ctx context.Context, streams []*stream) error {
	body, err := json.Marshal(map[string][]*stream{"streams": streams})
	if err != nil {
		return fmt.Errorf("encode the lines: %w", err)
	}
	var pushErr error
	push := func() (struct{}, error) {
		pushErr = p.push(ctx, body)
		return struct{}{}, pushErr
	}
	pauses := &backoff.ExponentialBackOff{InitialInterval: firstPause, Multiplier: 2, MaxInterval: longestPause}
	if _, err := backoff.Retry(ctx, push, backoff.WithBackOff(pauses), backoff.WithMaxTries(maxAttempts)); err != nil {
		return pushErr // at shutdown, err would say only that ctx has ended
	}
	return nil
}

// push makes one attempt. It marks an error as permanent if another attempt would end the same way.
func (p *Pusher[L, E]) push(ctx context.Context, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.url, bytes.NewReader(body))
	if err != nil {
		return backoff.Permanent(fmt.Errorf("build the request: %w", err))
	}
	request.Header.Set("Content-Type", "application/json")
	if p.tenant != "" {
		request.Header.Set("X-Scope-OrgID", p.tenant)
	}
	response, err := p.client.Do(request)
	if err != nil {
		return outbound.WithoutURL(err)
	}
	defer response.Body.Close()
	explanation, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes)) // the status is enough without it

	status := response.StatusCode
	// Not every 2xx is a success: 260 says that ingestion is blocked.
	if status == http.StatusNoContent || status == http.StatusOK {
		return nil
	}
	err = fmt.Errorf("status %d: %q", status, bytes.TrimSpace(explanation))
	if status == http.StatusTooManyRequests || status >= http.StatusInternalServerError {
		return err
	}
	return backoff.Permanent(err)
}
