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
