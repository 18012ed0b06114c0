package feed_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/internal/feed"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestRunReturnsOnlyOnceEveryStreamHasEndedEvenAStuckOne(t *testing.T) {
	t.Parallel()
	registry := site.New(t)
	f := feed.New(registry.Replica)
	s := rest.Serve(t, registry, api.Options{Feed: f})
	s.DB.Exec(t, "ALTER TABLE t_feature_config ADD COLUMN padding TEXT")
	s.Published(site.Clicks()...)
	r := routerOf(t, s)
	start := r.get("snapshot").Cursor
	r.dial(start)
	awaitWatchers(t, f, 1)
	for n := range 8 { // more than a socket's buffers hold
		s.Published(site.Put(models.Feature, fleet.Clicks().ID, fmt.Sprintf(`{"padding": "x%0*d"}`, 1_000_000, n)))
	}

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	f.Run(ended)
	assert.Equal(t, f.Watchers(), 0)
}

func TestAStreamThatIsBehindGetsEachReleaseInOrderWhateverItsSize(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	s.Published(site.Clicks()...)
	r := routerOf(t, s)
	start := r.get("snapshot")
	sizes := []int{1, 1, 9000, 9000, 1, 20_000, 1, 1} // around the 16 KiB that go out in one write
	for n, size := range sizes {
		config := fmt.Sprintf(`{"feature_config": {"field": "f", "note": "%0*d"}}`, size, n)
		s.Published(site.Put(models.Feature, fleet.Clicks().ID, config))
	}

	for range 2 { // the events are shared, so the first stream must leave them as they were
		events := r.stream("after=" + start.Cursor)
		for n := range sizes {
			assert.Equal(t, events.next().Revision, start.Revision+int64(n+1))
		}
	}
}
