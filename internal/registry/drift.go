package registry

import (
	"context"
	"slices"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/state"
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

// Drift compares the three tables with the catalog now. Callers must not modify the result.
func (r *Registry) Drift(ctx context.Context, actor state.Actor) ([]models.Drift, error) {
	if err := r.replica.Authorize(actor, auth.Read, auth.Anywhere); err != nil {
		return nil, err
	}
	scan, err := r.drift.scan(ctx)
	if err != nil {
		return nil, err
	}
	return scan.shown, nil
}

// LastDrift returns what the latest comparison found, less what has been settled since,
// and when that was. It costs no query. Callers must not modify the result.
func (r *Registry) LastDrift(actor state.Actor) ([]models.Drift, time.Time, error) {
	scan := r.drift.last.Load()
	if err := r.replica.Authorize(actor, auth.Read, auth.Anywhere); err != nil || scan == nil {
		return nil, time.Time{}, err
	}
	return scan.shown, scan.at, nil
}

// LastDriftOf is LastDrift for one item. It returns nil if that had not drifted.
func (r *Registry) LastDriftOf(actor state.Actor, ref models.Ref) (*models.Drift, error) {
	if err := r.replica.Authorize(actor, auth.Read, auth.Anywhere); err != nil {
		return nil, err
	}
	scan := r.drift.last.Load()
	if at, drifted := scan.find(ref); drifted {
		return &scan.shown[at], nil
	}
	return nil, nil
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

// withMeta returns a row that was just read, and may be nil, with its item's metadata.
func withMeta(row *models.Item, meta models.Meta) *models.Item {
	if row == nil {
		return nil
	}
	return &models.Item{Kind: row.Kind, ID: row.ID, Row: row.Row, Copies: row.Copies, Meta: meta}
}
