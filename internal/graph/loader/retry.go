package loader

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/featreg/featreg/internal/graph/dgraph"
)

const (
	maxAttempts = 12
	// attemptsTogether is how often a batch is tried beside others. After that it runs alone, so
	// batches that keep aborting one another still end.
	attemptsTogether = 3
	attemptTime      = 2 * time.Minute
	firstPause       = 50 * time.Millisecond
	longestPause     = 15 * time.Second
)

// refusal is an error that trying again cannot mend.
type refusal struct{ error }

func isLasting(err error) bool {
	if answer, ok := errors.AsType[*dgraph.Error](err); ok {
		return !answer.Temporary()
	}
	return errors.As(err, new(refusal))
}

// persist makes a call until it works. Each call must be safe to repeat: one whose answer was lost may have been committed.
func (l *Load) persist(ctx context.Context, attempts int, call func(context.Context) error) error {
	for attempt, pause := 1, firstPause; ; attempt, pause = attempt+1, min(2*pause, longestPause) {
		err := l.attempt(ctx, attempt > attemptsTogether, call)
		if err == nil || isLasting(err) || ctx.Err() != nil {
			return err
		}
		if attempt == attempts {
			return fmt.Errorf("after %d attempts: %w", attempt, err)
		}
		l.retries.Add(1)
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause/2 + rand.N(pause/2)): // jitter
		}
	}
}

func (l *Load) attempt(ctx context.Context, alone bool, call func(context.Context) error) error {
	if alone {
		l.turn.Lock()
		defer l.turn.Unlock()
	} else {
		l.turn.RLock()
		defer l.turn.RUnlock()
	}
	ctx, cancel := context.WithTimeout(ctx, attemptTime)
	defer cancel()
	return call(ctx)
}
