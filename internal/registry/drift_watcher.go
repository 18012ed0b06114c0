package registry

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/internal/tables"
	"github.com/featreg/featreg/models"
)

// driftWatcher compares the three tables with the catalog, and keeps what it last found.
type driftWatcher struct {
	r        *Registry
	interval time.Duration
	last     atomic.Pointer[driftScan]
	// turn lets one scan run at a time, since each holds all three tables in memory.
	turn chan struct{}
	// begun counts the scans that have started.
	begun atomic.Int64
	// wake starts the next scan before it is due.
	wake chan struct{}
}

func newDriftWatcher(r *Registry, interval time.Duration) *driftWatcher {
	return &driftWatcher{r: r, interval: interval, turn: make(chan struct{}, 1), wake: make(chan struct{}, 1)}
}

// rescan asks for the next comparison now, and does not wait for it.
func (w *driftWatcher) rescan() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// scan returns a comparison that began after the call. Callers that wait together share one.
func (w *driftWatcher) scan(ctx context.Context) (*driftScan, error) {
	earlier := w.begun.Load()
	select {
	case w.turn <- struct{}{}:
		defer func() { <-w.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if last := w.last.Load(); last != nil && last.number > earlier {
		return last, nil
	}
	scan := &driftScan{number: w.begun.Add(1), at: w.r.replica.Now()}
	compared, err := w.compareTables(ctx, scan)
	if err != nil {
		return nil, err
	}

	w.r.replica.WhileViewStays(func(latest *state.View) {
		scan = scan.without(func(ref models.Ref) bool { return compared.Unmasked(ref) != latest.Catalog.Unmasked(ref) })
		w.last.Store(scan)
	})
	return scan, nil
}

// compareTables fills a scan, and returns the catalog that it went by.
func (w *driftWatcher) compareTables(ctx context.Context, scan *driftScan) (*catalog.Catalog, error) {
	if err := w.r.adopter.syncColumns(ctx); err != nil {
		return nil, err
	}
	described := w.r.replica.Tables()
	latest := w.r.replica.View().Catalog
	var seen store.State
	var rows [3]tables.Rows
	err := w.r.replica.DB().Snapshot(ctx, func(tx *gorm.DB) (err error) {
		seen, err = store.ReadState(ctx, tx.Statement.ConnPool)
		if err != nil {
			return err
		}
		for i, kind := range models.Kinds() {
			rows[i], err = described.ReadAgainst(tx, kind, latest.Unmasked)
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the tables: %w", err)
	}
	if err := w.r.replica.Sync(ctx); err != nil {
		return nil, err
	}
	// A publish may have come between the snapshot and now.
	published, err := w.r.replica.CallAs(ctx, state.Operator()).CatalogAt(seen.Revision)
	if err != nil {
		return nil, err
	}
	for i, kind := range models.Kinds() {
		scan.compare(published, described.Schema.Table(kind), rows[i])
	}
	slices.SortFunc(scan.edits, func(a, b models.Edit) int { return a.Ref().Compare(b.Ref()) })
	scan.shown = make([]models.Drift, len(scan.edits))
	for i, edit := range scan.edits {
		scan.shown[i] = described.Schema.Table(edit.Kind).DriftOf(edit)
	}
	return published, nil
}

// forgetSettled takes the items that releases have settled out of the last scan.
func (w *driftWatcher) forgetSettled(advance state.Advance) {
	for _, released := range advance.Releases {
		if released.Release.Origin != models.OriginDrift {
			continue
		}
		settled := map[models.Ref]bool{}
		for _, edit := range released.Edits {
			settled[edit.Ref()] = true
		}
		w.last.Store(w.last.Load().without(func(ref models.Ref) bool { return settled[ref] }))
		// Putting a row back leaves the catalog as it was, so the release has no edit to tell of it.
		w.rescan()
	}
}

// countReadDifferently counts the rows of the last scan that routers read otherwise than the published ones.
func (w *driftWatcher) countReadDifferently() int {
	scan := w.last.Load()
	if scan == nil {
		return 0
	}
	count := 0
	for _, edit := range scan.edits {
		if !models.ReadAlike(edit.Before, edit.After) {
			count++
		}
	}
	return count
}

// conflictsWith returns the conflicts that publishing edits would meet, going by the last scan.
func (w *driftWatcher) conflictsWith(edits []models.Edit) []models.Conflict {
	scan := w.last.Load()
	var conflicts []models.Conflict
	for _, edit := range edits {
		if at, drifted := scan.find(edit.Ref()); drifted && edit.Drift == nil && edit.TouchesRow() {
			conflicts = append(conflicts, models.ConflictOf(edit, scan.edits[at].After, true))
		}
	}
	return conflicts
}

// warningsFor names the edits that could not be published, going by the last scan.
func (w *driftWatcher) warningsFor(edits []models.Edit) []models.Problem {
	var problems []models.Problem
	for _, conflict := range w.conflictsWith(edits) {
		report := models.Report{Ref: conflict.Ref()}
		report.Warn(models.CodeDrifted, "",
			models.Say("its row was edited with SQL; adopt that drift or put it back before publishing"))
		problems = append(problems, report.Problems...)
	}
	return problems
}
