package router

import (
	"sync"

	"github.com/featreg/featreg/models"
)

// counters are one feature's reads since they were last taken. Only features in the index
// have any, so no caller can make them grow. The router's usageMu guards them all, since a lock for each
// would be a large part of a small read.
type counters struct {
	outcomes models.Outcomes
	micros   int64
}

func (c *counters) addCall(reads, misses, errors, micros int64) {
	c.outcomes.AddCall(reads, misses, errors, 0)
	c.micros += micros
}

func (c *counters) take(id int64) models.ItemCounts {
	counts := models.ItemCounts{ID: id, Outcomes: c.outcomes, Micros: c.micros}
	c.outcomes, c.micros = models.Outcomes{}, 0
	// Two registrations may have refused the one value that was read for both.
	counts.Unconvertible = min(counts.Unconvertible, counts.Reads-counts.Misses-counts.Errors)
	return counts
}

// takeFeatures leaves those that do not fit a report for the next one.
func (r *Router) takeFeatures() (rows []models.ItemCounts) {
	r.index.Load().features.Scan(func(id int64, f *feature) bool {
		r.usageMu.Lock()
		counts := f.usage.take(id)
		r.usageMu.Unlock()
		if counts.Reads > 0 {
			rows = append(rows, counts)
		}
		return len(rows) < models.MaxCountedItems
	})
	return rows
}

// TakeUsage returns the counts of each feature that was read since they were last taken, as by a report.
func (r *Router) TakeUsage() []models.FeatureCounts {
	usage := []models.FeatureCounts{}
	for _, counts := range r.takeFeatures() {
		usage = append(usage, models.FeatureCounts{FeatureID: counts.ID, Counts: counts.Usage()})
	}
	return usage
}

// ItemReads is how one call's reads of a registration, or of a whole feature set, ended.
type ItemReads struct {
	ID                                   int64
	Reads, Misses, Errors, Unconvertible int64
}

// tally is the reads of registrations, or of feature sets, since they were last taken. One lock
// covers all of a call's columns.
type tally struct {
	mu sync.Mutex
	// byID keeps an item that has been deleted, so that the failed reads of its callers still count.
	byID map[int64]*models.Outcomes
}

// add counts the items that exist, or once did. So no caller can make the tally grow.
func (t *tally) add(rows []ItemReads, exists func(id int64) bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byID == nil {
		t.byID = map[int64]*models.Outcomes{}
	}
	for i := range rows {
		row := &rows[i]
		sum := t.byID[row.ID]
		if sum == nil {
			if !exists(row.ID) {
				continue
			}
			sum = new(models.Outcomes)
			t.byID[row.ID] = sum
		}
		sum.AddCall(row.Reads, row.Misses, row.Errors, row.Unconvertible)
	}
}

func (t *tally) take() []models.ItemCounts {
	t.mu.Lock()
	defer t.mu.Unlock()
	rows := []models.ItemCounts{}
	for id, sum := range t.byID {
		if sum.Reads > 0 && len(rows) < models.MaxCountedItems {
			rows = append(rows, models.ItemCounts{ID: id, Outcomes: *sum})
			*sum = models.Outcomes{}
		}
	}
	return rows
}

// CountRegistrations counts how one call's reads of some registrations ended, for the next report.
// Package caller does that itself. A trial counts nothing.
func (v View) CountRegistrations(rows []ItemReads) {
	if v.trial {
		return
	}
	v.router.registrations.add(rows, func(id int64) bool { return v.Recipe(id) != nil })
	for i := range rows {
		if rows[i].Unconvertible > 0 {
			v.countUnconvertible(v.Recipe(rows[i].ID), rows[i].Unconvertible)
		}
	}
}

// countUnconvertible shows a registration's failed conversions on its feature and its source too.
func (v View) countUnconvertible(recipe *models.Recipe, count int64) {
	if recipe == nil || recipe.LocalFill {
		return
	}
	f, s, _ := v.index.resolve(v.router.assumptions, recipe.FeatureID) // either is nil if it is gone
	if f != nil {
		v.router.usageMu.Lock()
		f.usage.outcomes.Unconvertible += count
		v.router.usageMu.Unlock()
	}
	if s != nil {
		s.health.addUnconvertible(count)
	}
}

// CountSet is [View.CountRegistrations] for all the members of one of the view's feature sets.
func (v View) CountSet(reads ItemReads) {
	if !v.trial {
		v.router.sets.add([]ItemReads{reads}, func(int64) bool { return true })
	}
}
