package health

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/health/healthstore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// What counts as a jump. The reads of one batch fail together, so batches must be many too.
const (
	enoughReads = 100
	enoughCalls = 20
	missJump    = 0.20
	errorJump   = 0.10
)

// canaryWatches holds what this replica has heard of each running canary. Replicas do not
// pool it: each judges by the routers that report to it.
type canaryWatches struct {
	mu       sync.Mutex
	byChange map[int64]*canaryWatch
}

type canaryWatch struct {
	startedAt   database.Millis
	fingerprint string
	// before has each feature that the canary affects, with its counts of yesterday and today.
	before, during map[int64]models.Counts
}

func (s *Service) watchCanary(
	ctx context.Context, v *state.View, canary *state.Canary, counts map[int64]models.Counts, hadIt bool,
) (jump models.Message, err error) {
	watches := &s.canaryWatches
	watches.mu.Lock()
	defer watches.mu.Unlock()
	if watches.byChange == nil {
		watches.byChange = map[int64]*canaryWatch{}
	}
	maps.DeleteFunc(watches.byChange, func(change int64, w *canaryWatch) bool {
		running := v.CanaryOf(change)
		return running == nil || running.Fingerprint != w.fingerprint || v.RolloutOf(change).StartedAt != w.startedAt
	})
	w := watches.byChange[canary.Change]
	if w == nil {
		if w, err = s.newCanaryWatch(ctx, v, canary); err != nil {
			return jump, err
		}
		watches.byChange[canary.Change] = w
	}
	for id, more := range counts {
		switch _, affected := w.before[id]; {
		case !affected:
		case !hadIt:
			w.before[id] = w.before[id].Plus(more)
		default:
			if w.during[id] = w.during[id].Plus(more); jump.IsZero() {
				jump = jumpOf(id, w.before[id], w.during[id])
			}
		}
	}
	return jump, nil
}

func (s *Service) newCanaryWatch(ctx context.Context, v *state.View, canary *state.Canary) (*canaryWatch, error) {
	w := &canaryWatch{
		startedAt: v.RolloutOf(canary.Change).StartedAt, fingerprint: canary.Fingerprint,
		before: map[int64]models.Counts{}, during: map[int64]models.Counts{},
	}
	for _, id := range affectedFeatures(v.Catalog, canary.Edits) {
		w.before[id] = models.Counts{}
	}
	if err := s.SaveUsage(ctx); err != nil {
		return nil, err
	}
	today := models.DayOf(s.replica.Now())
	return w, healthstore.EachUsage(s.replica.DB().WithContext(ctx), slices.Collect(maps.Keys(w.before)), today-1, today,
		func(_ models.Day, id int64, counts models.Counts) { w.before[id] = w.before[id].Plus(counts) })
}

func affectedFeatures(published *catalog.Catalog, edits []models.Edit) (ids []int64) {
	for _, edit := range edits {
		switch {
		case !edit.ChangesRead():
		case edit.Kind == models.Datasource:
			ids = slices.AppendSeq(ids, published.Dependents(edit.Ref()))
		case edit.Kind == models.Feature:
			ids = append(ids, edit.ID)
		default:
			if feature, ok := edit.Item().Parent(published.Assumptions()); ok {
				ids = append(ids, feature.ID)
			}
		}
	}
	return ids
}

// jumpOf judges a feature with no past by its errors alone, since any miss rate can be normal.
func jumpOf(featureID int64, before, during models.Counts) models.Message {
	feature := models.Ref{Kind: models.Feature, ID: featureID}
	percent := func(rate float64) string { return fmt.Sprintf("%.0f%%", 100*rate) }
	switch {
	case during.Reads < enoughReads || during.Calls < enoughCalls:
	case during.ErrorRate()-before.ErrorRate() >= errorJump:
		return models.Say("the error rate of %s jumped from %s to %s", feature, percent(before.ErrorRate()), percent(during.ErrorRate()))
	case before.Reads >= enoughReads && during.MissRate()-before.MissRate() >= missJump:
		return models.Say("the miss rate of %s jumped from %s to %s", feature, percent(before.MissRate()), percent(during.MissRate()))
	}
	return models.Message{}
}
