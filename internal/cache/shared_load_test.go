package cache_test

import (
	"context"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/cache"
	"github.com/featreg/featreg/internal/testkit/assert"
)

func TestACallerStopsWaitingForAStuckLoadAtItsOwnDeadline(t *testing.T) {
	var shared cache.SharedLoad[int]
	started := make(chan struct{})
	go func() {
		_, _ = shared.Get(t.Context(), func() (int, error) { // it ends with the test
			close(started)
			select {
			case <-t.Context().Done():
			case <-time.After(10 * time.Second):
			}
			return 1, nil
		})
	}()
	<-started

	impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	_, err := shared.Get(impatient, func() (int, error) { return 2, nil })
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}
