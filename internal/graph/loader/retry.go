package loader

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/featreg/featreg/internal/graph/dgraph"
)

const (
	batchAttempts = 12
	// schemaAttempts is low, so that a wrong address shows at once.
	schemaAttempts = 3
	// parallelAttempts is how often a batch is tried beside others. After that it runs alone, so
	// batches that keep aborting one another, as they do under a site's own @count index, still end.
	parallelAttempts = 3
	attemptTimeout   = 2 * time.Minute
)

// newPauses returns pauses that double from 25-50 ms to 7.5-15 s. They are spread, so that
// batches which aborted one another do not meet again.
func newPauses() backoff.BackOff {
	return &backoff.ExponentialBackOff{
		InitialInterval:     37500 * time.Microsecond,
		MaxInterval:         11250 * time.Millisecond,
		Multiplier:          2,
		RandomizationFactor: 1.0 / 3,
	}
}

// isPermanent reports whether another attempt would end the same way.
func isPermanent(err error) bool {
	if refusal, ok := errors.AsType[*dgraph.Error](err); ok {
		return !refusal.Temporary()
	}
	_, unreadable := errors.AsType[*dgraph.UnreadableError](err)
	_, marked := errors.AsType[*backoff.PermanentError](err)
	return unreadable || marked
}

// retry makes a call until it works. The call must be safe to repeat: one whose answer was lost
// may have been committed.
func (l *Load) retry(ctx context.Context, maxAttempts int, call func(context.Context) error) error {
	attempts := 0
	try := func() (struct{}, error) {
		attempts++
		err := l.attempt(ctx, attempts > parallelAttempts, call)
		switch {
		case err == nil || isPermanent(err) || ctx.Err() != nil:
			return struct{}{}, backoff.Permanent(err)
		case attempts == maxAttempts:
			return struct{}{}, backoff.Permanent(fmt.Errorf("after %d attempts: %w", attempts, err))
		default:
			return struct{}{}, err
		}
	}
	_, err := backoff.Retry(ctx, try,
		backoff.WithBackOff(newPauses()),
		backoff.WithMaxElapsedTime(0),
		backoff.WithNotify(func(error, time.Duration) { l.retries.Add(1) }))
	return err
}

func (l *Load) attempt(ctx context.Context, alone bool, call func(context.Context) error) error {
	places := int64(1)
	if alone {
		places = int64(l.options.Parallel)
	}
	if err := l.requests.Acquire(ctx, places); err != nil {
		return err
	}
	defer l.requests.Release(places)
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	return call(ctx)
}
