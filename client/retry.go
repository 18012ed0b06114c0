package client

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// longestRetryAfter is the longest that the client waits because a server asks it to.
const longestRetryAfter = 30 * time.Second

// retry repeats a request while another try may end differently.
func retry(ctx context.Context, attempts int, try func() error) error {
	// 100-200 ms at first, doubling up to 30-60 s.
	pauses := &requestPauses{BackOff: &backoff.ExponentialBackOff{
		InitialInterval:     150 * time.Millisecond,
		MaxInterval:         45 * time.Second,
		Multiplier:          2,
		RandomizationFactor: 1.0 / 3,
	}}
	operation := func() (struct{}, error) {
		pauses.lastErr = try()
		return struct{}{}, pauses.lastErr
	}
	_, err := backoff.Retry(ctx, operation,
		backoff.WithBackOff(pauses), backoff.WithMaxTries(uint(attempts)), backoff.WithMaxElapsedTime(0))
	if err == nil || !mayPassLater(pauses.lastErr) || errors.Is(pauses.lastErr, err) {
		return pauses.lastErr
	}
	// The context ended before the next try. The caller still wants to know what the server last said.
	return errors.Join(ctx.Err(), pauses.lastErr)
}

// requestPauses chooses each pause by the error that came before it.
type requestPauses struct {
	backoff.BackOff
	lastErr error
}

func (p *requestPauses) NextBackOff() time.Duration {
	if !mayPassLater(p.lastErr) {
		return backoff.Stop
	}
	return retryAfter(p.lastErr) + p.BackOff.NextBackOff()
}

// mayPassLater reports whether another try, soon, may end differently.
func mayPassLater(err error) bool {
	if refusal, answered := errors.AsType[*Error](err); answered {
		return isBusy(refusal.Status) && refusal.RetryAfter <= longestRetryAfter
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return !untrusted && !errors.Is(err, http.ErrSchemeMismatch)
}

func isBusy(status int) bool {
	switch status {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	default:
		return false
	}
}

// retryAfter returns how long a busy server asked to wait, up to [longestRetryAfter], or 0.
func retryAfter(err error) time.Duration {
	if refusal, answered := errors.AsType[*Error](err); answered && isBusy(refusal.Status) {
		return min(refusal.RetryAfter, longestRetryAfter)
	}
	return 0
}

// newFollowerPauses draws each pause from a range that doubles, from 0-250 ms to 0-8 s, so that
// routers that were cut off together do not return together.
func newFollowerPauses() backoff.BackOff {
	return &backoff.ExponentialBackOff{
		InitialInterval:     125 * time.Millisecond,
		MaxInterval:         4 * time.Second,
		Multiplier:          2,
		RandomizationFactor: 1,
	}
}

func sleep(ctx context.Context, pause time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(pause):
	}
}
