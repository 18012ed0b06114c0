package registry

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/internal/tables"
	"github.com/featreg/featreg/models"
)

// driftScan is one comparison of the three tables with the catalog. It is immutable once stored.
type driftScan struct {
	number int64 // in the order in which scans began
	at     time.Time
	// edits lead from each published item to the row that was found, by kind and id. They hold secrets.
	edits []models.Edit
	// shown is edits as users see them.
	shown  []models.Drift
	strays []models.Problem
}

// driftScanner lets one scan run at a time, since each holds all three tables in memory.
type driftScanner struct {
	turn  chan struct{}
	begun atomic.Int64
}

// Drift compares the three tables with the catalog now. Callers must not modify the result.
func (r *Registry) Drift(ctx context.Context, actor Actor) ([]models.Drift, error) {
	if err := r.Authorize(actor, auth.Read, auth.Anywhere); err != nil {
		return nil, err
	}
	scan, err := r.scanDrift(ctx)
	if err != nil {
		return nil, err
	}
	return scan.shown, nil
}

// LastDrift returns what the latest comparison found, less what has been settled since,
// and when that was. It costs no query. Callers must not modify the result.
func (r *Registry) LastDrift(actor Actor) ([]models.Drift, time.Time, error) {
	scan := r.drift.Load()
	if err := r.Authorize(actor, auth.Read, auth.Anywhere); err != nil || scan == nil {
		return nil, time.Time{}, err
	}
	return scan.shown, scan.at, nil
}

// LastDriftOf is LastDrift for one item. It returns nil if that had not drifted.
func (r *Registry) LastDriftOf(actor Actor, ref models.Ref) (*models.Drift, error) {
	if err := r.Authorize(actor, auth.Read, auth.Anywhere); err != nil {
		return nil, err
	}
	scan := r.drift.Load()
	if at, drifted := scan.find(ref); drifted {
		return &scan.shown[at], nil
	}
	return nil, nil
}

// rescanDrift has the next comparison made now, and not when it is due.
func (r *Registry) rescanDrift() {
	select {
	case r.rescan <- struct{}{}:
	default:
	}
}

// scanDrift returns a comparison that began after the call. Callers that wait together share one.
func (r *Registry) scanDrift(ctx context.Context) (*driftScan, error) {
	earlier := r.scanner.begun.Load()
	select {
	case r.scanner.turn <- struct{}{}:
		defer func() { <-r.scanner.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if last := r.drift.Load(); last != nil && last.number > earlier {
		return last, nil
	}
	scan := &driftScan{number: r.scanner.begun.Add(1), at: r.Now()}
	compared, err := r.compareTables(ctx, scan)
	if err != nil {
		return nil, err
	}

	r.advancing.Lock()
	defer r.advancing.Unlock()
	scan = scan.without(func(ref models.Ref) bool { return compared.Unmasked(ref) != r.view.Load().catalog.Unmasked(ref) })
	r.drift.Store(scan)
	return scan, nil
}

// compareTables fills a scan, and returns the catalog that it went by.
func (r *Registry) compareTables(ctx context.Context, scan *driftScan) (*catalog.Catalog, error) {
	if err := r.syncColumns(ctx); err != nil {
		return nil, err
	}
	described, latest := r.tables.Load(), r.view.Load().catalog
	var state store.State
	var rows [3]tables.Rows
	err := r.db.Snapshot(ctx, func(tx *gorm.DB) (err error) {
		state, err = store.ReadState(ctx, tx.Statement.ConnPool)
		for i, kind := range models.Kinds() {
			if err == nil {
				rows[i], err = described.ReadAgainst(tx, kind, latest.Unmasked)
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := r.Sync(ctx); err != nil {
		return nil, err
	}
	// A publish may have come between the snapshot and now.
	published, err := r.Catalog(ctx, Operator(), state.Revision)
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

// compare adds one table's differences. It uses up rows.
func (s *driftScan) compare(published *catalog.Catalog, table *models.Table, rows tables.Rows) {
	for entry := range published.All(table.Kind) {
		item, found := published.Unmasked(entry.Item.Ref()), rows.Items[entry.ID]
		if item != found && !table.SameRow(item, found) {
			s.edits = append(s.edits, models.EditOf(item, withMeta(found, item.Meta)))
		}
		delete(rows.Items, entry.ID)
	}
	for _, found := range rows.Items {
		s.edits = append(s.edits, models.EditOf(nil, withMeta(found, models.Meta{Team: models.DefaultTeam})))
	}
	report, key := models.Report{Ref: models.Ref{Kind: table.Kind}}, table.Kind.Spec().Key
	for _, stray := range rows.Strays {
		shown := "NULL"
		if !stray.IsNull() {
			shown = string(models.Quote(stray.Text))
		}
		report.Fail(models.CodeUnusableID, key,
			models.Say("a row of %s has %s as its %s, so featreg cannot manage it; give it a whole number with SQL", table.Name, shown, key))
	}
	s.strays = append(s.strays, report.Problems...)
}

// find returns an item's position among the scan's edits. The scan may be nil.
func (s *driftScan) find(ref models.Ref) (at int, drifted bool) {
	if s == nil {
		return 0, false
	}
	return slices.BinarySearchFunc(s.edits, ref, func(e models.Edit, ref models.Ref) int { return e.Ref().Compare(ref) })
}

// without returns the scan, which may be nil, less the items that have been published since.
func (s *driftScan) without(published func(models.Ref) bool) *driftScan {
	if s == nil {
		return nil
	}
	rest := *s
	rest.edits = slices.DeleteFunc(slices.Clone(s.edits), func(e models.Edit) bool { return published(e.Ref()) })
	rest.shown = slices.DeleteFunc(slices.Clone(s.shown), func(d models.Drift) bool { return published(d.Ref()) })
	return &rest
}

// forgetDrift takes the items that a release has settled out of the last scan.
func (r *Registry) forgetDrift(edits []models.Edit) {
	settled := make(map[models.Ref]bool, len(edits))
	for _, edit := range edits {
		settled[edit.Ref()] = true
	}
	r.drift.Store(r.drift.Load().without(func(ref models.Ref) bool { return settled[ref] }))
	r.rescanDrift()
}

// withMeta returns a row that was just read, and may be nil, with its item's metadata.
func withMeta(row *models.Item, meta models.Meta) *models.Item {
	if row == nil {
		return nil
	}
	return &models.Item{Kind: row.Kind, ID: row.ID, Row: row.Row, Copies: row.Copies, Meta: meta}
}

// knownDrift returns the conflicts that publishing edits would meet, going by the last scan.
func (r *Registry) knownDrift(edits []models.Edit) []models.Conflict {
	scan := r.drift.Load()
	var conflicts []models.Conflict
	for _, edit := range edits {
		if at, drifted := scan.find(edit.Ref()); drifted && edit.Drift == nil && edit.TouchesRow() {
			conflicts = append(conflicts, models.ConflictOf(edit, scan.edits[at].After, true))
		}
	}
	return conflicts
}
