package loki_test

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/node/loki"
	"github.com/featreg/featreg/internal/testkit/assert"
)

type entry struct{}

func (entry) Labels() map[string]string { return map[string]string{"app": "test"} }
func (entry) Stream() entry             { return entry{} }
func (entry) Time() time.Time           { return time.Now() }
func (entry) Line() string              { return "line" }

func pusherTo(t *testing.T, handler http.HandlerFunc) *loki.Pusher[entry, entry] {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	pusher, err := loki.New[entry, entry](server.URL, "", slog.New(slog.DiscardHandler))
	assert.NoError(t, err)
	return pusher
}

func TestAStalledLokiCostsLinesAndNoTime(t *testing.T) {
	t.Parallel()
	pushed, released := make(chan struct{}), make(chan struct{})
	stall := sync.OnceFunc(func() {
		close(pushed)
		<-released
	})
	pusher := pusherTo(t, func(http.ResponseWriter, *http.Request) { stall() })
	var running sync.WaitGroup
	running.Go(func() { pusher.Run(t.Context()) })
	t.Cleanup(running.Wait)
	defer close(released)

	pusher.Add(entry{})
	<-pushed
	for range loki.QueueLines + 5 {
		pusher.Add(entry{})
	}
	assert.Equal(t, pusher.Dropped(), 5)
}

func TestTheLastLinesArePushedAndOnlyPassingFaultsRetried(t *testing.T) {
	t.Parallel()
	type outcome struct{ pushes, dropped int64 }
	for status, want := range map[int]outcome{
		204: {pushes: 1},
		429: {pushes: 2},
		503: {pushes: 2},
		400: {pushes: 1, dropped: 1},
		260: {pushes: 1, dropped: 1},
	} {
		var pushes atomic.Int64
		pusher := pusherTo(t, func(w http.ResponseWriter, _ *http.Request) {
			if pushes.Add(1) == 1 {
				w.WriteHeader(status)
			}
		})
		pusher.Add(entry{})
		stopped, stop := context.WithCancel(t.Context())
		stop()
		pusher.Run(stopped)
		if got := (outcome{pushes: pushes.Load(), dropped: pusher.Dropped()}); got != want {
			t.Errorf("after %d, got %+v, want %+v", status, got, want)
		}
	}
}
