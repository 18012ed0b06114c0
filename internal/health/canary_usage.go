package health

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/fleet"
	"github.com/featreg/featreg/internal/health/healthstore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// A jump is a rise of this much in a rate, over enough reads. The reads of one call to a store fail
// together, so there must be enough calls too.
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
	before map[int64]models.Counts
	// during has their counts from the routers that serve the canary.
	during map[int64]models.Counts
}

// watchCanary takes the usage in the report of a router that serves a canary. It says which feature's misses or
// errors have jumped, if any.
func (s *Service) watchCanary(ctx context.Context, report fleet.Report) (models.Message, error) {
	watches := &s.canaryWatches
	watches.mu.Lock()
	defer watches.mu.Unlock()
	watches.forgetEnded(report.View)
	watch := watches.byChange[report.Canary.Change]
	if watch == nil {
		var err error
		watch, err = s.newCanaryWatch(ctx, report.View, report.Canary)
		if err != nil {
			return models.Message{}, err
		}
		watches.byChange[report.Canary.Change] = watch
	}
	if !report.ServedBefore { // so these reads were made without the canary
		watch.addBefore(report.Usage)
		return models.Message{}, nil
	}
	return watch.addDuring(report.Usage), nil
}

// forgetEnded drops the watches of canaries that have ended, or have started again. It is called with mu held.
func (watches *canaryWatches) forgetEnded(v *state.View) {
	maps.DeleteFunc(watches.byChange, func(change int64, w *canaryWatch) bool {
		running := v.CanaryOf(change)
		return running == nil || running.Fingerprint != w.fingerprint || v.RolloutOf(change).StartedAt != w.startedAt
	})
}

func (w *canaryWatch) addBefore(usage map[int64]models.Counts) {
	for id, more := range usage {
		if before, affected := w.before[id]; affected {
			w.before[id] = before.Plus(more)
		}
	}
}

// addDuring returns the first jump that it finds, if any.
func (w *canaryWatch) addDuring(usage map[int64]models.Counts) (jump models.Message) {
	for id, more := range usage {
		before, affected := w.before[id]
		if !affected {
			continue
		}
		w.during[id] = w.during[id].Plus(more)
		if jump.IsZero() {
			jump = jumpOf(id, before, w.during[id])
		}
	}
	return jump
}

func (s *Service) newCanaryWatch(ctx context.Context, v *state.View, canary *state.Canary) (*canaryWatch, error) {
	w := &canaryWatch{
		startedAt:   v.RolloutOf(canary.Change).StartedAt,
		fingerprint: canary.Fingerprint,
		before:      map[int64]models.Counts{},
		during:      map[int64]models.Counts{},
	}
	for _, id := range affectedFeatures(v.Catalog, canary.Edits) {
		w.before[id] = models.Counts{}
	}
	if err := s.SaveUsage(ctx); err != nil {
		return nil, err
	}
	today := models.DayOf(s.replica.Now())
	features := slices.Collect(maps.Keys(w.before))
	add := func(_ models.Day, id int64, counts models.Counts) { w.before[id] = w.before[id].Plus(counts) }
	if err := healthstore.EachUsage(s.replica.DB().WithContext(ctx), features, today-1, today, add); err != nil {
		return nil, fmt.Errorf("read the usage from before the canary: %w", err)
	}
	return w, nil
}

func affectedFeatures(published *catalog.Catalog, edits []models.Edit) (ids []int64) {
	for _, edit := range edits {
		if !edit.ChangesRead() {
			continue
		}
		switch edit.Kind {
		case models.Datasource:
			ids = slices.AppendSeq(ids, published.Dependents(edit.Ref()))
		case models.Feature:
			ids = append(ids, edit.ID)
		default:
			if feature, ok := edit.Item().Parent(published.Assumptions()); ok {
				ids = append(ids, feature.ID)
			}
		}
	}
	return ids
}

// jumpOf says how a feature's reads have got worse under a canary, if they have. A feature with no past is
// judged by its errors alone, since any miss rate can be normal.
func jumpOf(featureID int64, before, during models.Counts) models.Message {
	if during.Reads < enoughReads || during.Calls < enoughCalls {
		return models.Message{}
	}
	feature := models.Ref{Kind: models.Feature, ID: featureID}
	if from, to := before.ErrorRate(), during.ErrorRate(); to-from >= errorJump {
		return models.Say("the error rate of %s jumped from %s to %s", feature, wholePercent(from), wholePercent(to))
	}
	if from, to := before.MissRate(), during.MissRate(); before.Reads >= enoughReads && to-from >= missJump {
		return models.Say("the miss rate of %s jumped from %s to %s", feature, wholePercent(from), wholePercent(to))
	}
	return models.Message{}
}

func wholePercent(rate float64) string { return fmt.Sprintf("%.0f%%", 100*rate) }
