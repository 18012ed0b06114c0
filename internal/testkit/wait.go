package testkit

import (
	"context"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// patience is how long a program may take to start, stop or print something.
// It is generous because the race detector and parallel packages share the CPU.
const patience = 90 * time.Second

// Impatience fires once a test has waited too long for an event.
func Impatience() <-chan time.Time { return time.After(patience) }

// Eventually polls until attempt succeeds. It is for other programs' state,
// where there is no event to wait on.
func Eventually(t testing.TB, attempt func() error) {
	t.Helper()
	_, err := backoff.Retry(context.Background(),
		func() (struct{}, error) { return struct{}{}, attempt() },
		backoff.WithBackOff(backoff.NewConstantBackOff(20*time.Millisecond)),
		backoff.WithMaxElapsedTime(patience))
	if err != nil {
		t.Fatalf("still after %v: %v", patience, err)
	}
}
