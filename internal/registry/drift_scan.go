package registry

import (
	"slices"
	"time"

	"github.com/featreg/featreg/internal/catalog"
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
	shown []models.Drift
	// strays are the rows without a usable id, which cannot be items.
	strays []models.Problem
}

// compare adds one table's differences. It deletes from rows as it goes.
func (s *driftScan) compare(published *catalog.Catalog, table *models.Table, rows tables.Rows) {
	for entry := range published.All(table.Kind) {
		item := published.Unmasked(entry.Item.Ref())
		found := rows.Items[entry.ID]
		if item != found && !table.SameRow(item, found) {
			s.edits = append(s.edits, models.EditOf(item, withMeta(found, item.Meta)))
		}
		delete(rows.Items, entry.ID)
	}
	for _, found := range rows.Items {
		s.edits = append(s.edits, models.EditOf(nil, withMeta(found, models.Meta{Team: models.DefaultTeam})))
	}
	report := models.Report{Ref: models.Ref{Kind: table.Kind}}
	key := table.Kind.Spec().Key
	for _, stray := range rows.Strays {
		shown := "NULL"
		if !stray.IsNull() {
			shown = string(models.Quote(stray.Text))
		}
		report.Fail(models.CodeUnusableID, key, models.Say(
			"a row of %s has %s as its %s, so featreg cannot manage it; give it a whole number with SQL",
			table.Name, shown, key))
	}
	s.strays = append(s.strays, report.Problems...)
}

// find returns an item's position among the scan's edits. The scan may be nil.
func (s *driftScan) find(ref models.Ref) (at int, drifted bool) {
	if s == nil {
		return 0, false
	}
	return slices.BinarySearchFunc(s.edits, ref, func(e models.Edit, ref models.Ref) int {
		return e.Ref().Compare(ref)
	})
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

// pick returns a copy of the edits of some items, or of all if none is named.
func (s *driftScan) pick(items []models.Ref) ([]models.Edit, error) {
	wanted := make([]bool, len(s.edits))
	for _, ref := range items {
		at, drifted := s.find(ref)
		if !drifted {
			return nil, models.Refuse(models.Conflicting, "%s has not drifted", ref)
		}
		wanted[at] = true
	}
	var edits []models.Edit
	for at, edit := range s.edits {
		if wanted[at] || len(items) == 0 {
			edits = append(edits, edit)
		}
	}
	if len(edits) == 0 {
		return nil, models.Refuse(models.Conflicting, "nothing has drifted")
	}
	return edits, nil
}
