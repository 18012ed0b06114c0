package health

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/featreg/featreg/internal/health/baseline"
	"github.com/featreg/featreg/internal/health/healthstore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// watcher holds what a replica works out once a minute, for judging reads every few seconds.
type watcher struct {
	mu     sync.Mutex
	minute time.Time
	// pasts has the items of the shards that have been loaded in this minute.
	pasts  map[models.Ref]past
	loaded map[healthstore.Shard]bool
}

// past is an item's baseline, and its reads in the windows that end with the last whole minute.
type past struct {
	baseline     baseline.Baseline
	middle, slow models.Outcomes
}

// isWatched reports whether items of a kind have alarms. Sources and sets are unwell through those.
func isWatched(kind models.Kind) bool { return kind == models.Feature || kind == models.Registration }

// ownFault leaves out a feature's failed conversions, which are for its registrations to answer for.
func ownFault(ref models.Ref, outcomes models.Outcomes) models.Outcomes {
	if ref.Kind == models.Feature {
		outcomes.Unconvertible = 0
	}
	return outcomes
}

// shardsOf lists the shards of some items, once each.
func shardsOf(items []models.Ref) []healthstore.Shard {
	shards := map[healthstore.Shard]bool{}
	for _, ref := range items {
		shards[healthstore.ShardOf(ref)] = true
	}
	return slices.Collect(maps.Keys(shards))
}

// judgeReads takes the lock only when an alarm starts or ends. Every replica runs it, on the same rows.
func (s *Service) judgeReads(ctx context.Context) error {
	s.watcher.mu.Lock()
	defer s.watcher.mu.Unlock()
	c := s.replica.CallAs(ctx, state.System())
	windows, err := s.watcher.windows(c)
	if err != nil {
		return fmt.Errorf("read the latest reads: %w", err)
	}
	round := alarmRound{Call: c, pasts: s.watcher.pasts, windows: windows}
	news, err := round.findNews()
	if err != nil || news.isEmpty() {
		return err
	}
	return s.replica.Write(ctx, state.System(), func(tx *state.Tx) error {
		round.Call = tx.Call
		news, err := round.findNews() // another replica may have been first
		if err != nil {
			return err
		}
		return s.announce(&round, news)
	})
}

// windows returns the latest reads of each item that has had any in the slow window.
func (w *watcher) windows(c *state.Call) (map[models.Ref]*baseline.Windows, error) {
	if minute := c.Now.Truncate(time.Minute); !minute.Equal(w.minute) {
		w.minute = minute
		w.pasts = map[models.Ref]past{}
		w.loaded = map[healthstore.Shard]bool{}
	}
	shards, err := healthstore.FreshShards(c.DB, w.minute.Add(-baseline.Slow), c.Now)
	if err != nil {
		return nil, err
	}
	windows := make(map[models.Ref]*baseline.Windows, len(w.pasts))
	of := func(ref models.Ref) *baseline.Windows {
		if windows[ref] == nil {
			windows[ref] = &baseline.Windows{}
		}
		return windows[ref]
	}
	add := func(at time.Time, ref models.Ref, outcomes models.Outcomes) {
		if !isWatched(ref.Kind) {
			return
		}
		item := of(ref)
		outcomes = ownFault(ref, outcomes)
		age := c.Now.Sub(at)
		if age < baseline.Quick {
			item.Quick = item.Quick.Plus(outcomes)
		}
		if age >= baseline.Earlier {
			item.Earlier = item.Earlier.Plus(outcomes)
		}
	}
	from := c.Now.Add(-baseline.Quick - baseline.Earlier)
	for _, shard := range shards {
		if err := w.loadPasts(c, shard); err != nil {
			return nil, err
		}
	}
	if err := healthstore.EachRead(c.DB, healthstore.Fresh, shards, from, add); err != nil {
		return nil, err
	}
	for ref, past := range w.pasts {
		if past.slow.Calls > 0 {
			of(ref).Middle = past.middle
			of(ref).Slow = past.slow
		}
	}
	return windows, nil
}

// loadPasts works out the pasts of a shard's items. A baseline leaves out the last whole minute,
// in which an outage may have begun.
func (w *watcher) loadPasts(c *state.Call, shard healthstore.Shard) error {
	if w.loaded[shard] {
		return nil
	}
	const length = baseline.Minutes + 1
	start := w.minute.Add(-length * time.Minute)
	histories := map[models.Ref]*[length]models.Outcomes{}
	add := func(at time.Time, ref models.Ref, outcomes models.Outcomes) {
		minute := int(at.Sub(start) / time.Minute)
		if minute >= length || !isWatched(ref.Kind) {
			return
		}
		history := histories[ref]
		if history == nil {
			history = new([length]models.Outcomes)
			histories[ref] = history
		}
		history[minute] = history[minute].Plus(ownFault(ref, outcomes))
	}
	after := start.Add(-time.Millisecond)
	if err := healthstore.EachRead(c.DB, healthstore.Minute, []healthstore.Shard{shard}, after, add); err != nil {
		return err
	}
	for ref, history := range histories {
		w.pasts[ref] = past{
			baseline: baseline.Of(history[:baseline.Minutes]),
			middle:   baseline.SumOfLast(baseline.Middle, history[:]),
			slow:     baseline.SumOfLast(baseline.Slow, history[:]),
		}
	}
	w.loaded[shard] = true
	return nil
}
