package registry

import (
	"cmp"
	"context"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/internal/tables"
	"github.com/featreg/featreg/models"
)

// driftScan is one comparison of the three tables with the catalog.
type driftScan struct {
	at       time.Time
	revision int64
	// edits lead from each published item to the row that was found. They hold secrets.
	edits  []models.Edit
	strays []models.Problem
}

// Drift compares the three tables with the catalog now.
func (r *Registry) Drift(ctx context.Context, actor Actor) ([]models.Drift, error) {
	if err := r.Authorize(actor, auth.Read, auth.Anywhere); err != nil {
		return nil, err
	}
	scan, err := r.scanDrift(ctx)
	if err != nil {
		return nil, err
	}
	return describeDrift(scan.edits), nil
}

// LastDrift returns what the latest comparison found, less what has been settled since,
// and when that was. It costs no query.
func (r *Registry) LastDrift(actor Actor) ([]models.Drift, time.Time, error) {
	scan := r.drift.Load()
	if err := r.Authorize(actor, auth.Read, auth.Anywhere); err != nil || scan == nil {
		return nil, time.Time{}, err
	}
	return describeDrift(scan.edits), scan.at, nil
}

// rescanDrift has the next comparison made now, and not when it is due.
func (r *Registry) rescanDrift() {
	select {
	case r.rescan <- struct{}{}:
	default:
	}
}

func describeDrift(edits []models.Edit) []models.Drift {
	drifts := make([]models.Drift, len(edits))
	for i, edit := range models.MaskEdits(edits) {
		drifts[i] = models.Drift{Kind: edit.Kind, ID: edit.ID, Published: edit.Before, Found: edit.After, Diff: edit.Diff()}
	}
	return drifts
}

func (r *Registry) scanDrift(ctx context.Context) (*driftScan, error) {
	if err := r.syncColumns(ctx); err != nil {
		return nil, err
	}
	scan, described := &driftScan{at: r.Now()}, r.tables.Load()
	var rows [3]tables.Rows
	err := r.db.Snapshot(ctx, func(tx *gorm.DB) error {
		state, err := store.ReadState(ctx, tx.Statement.ConnPool)
		scan.revision = state.Revision
		for i, kind := range models.Kinds() {
			if err == nil {
				rows[i], err = described.ReadAll(tx, kind)
			}
		}
		return err
	})
	if err = cmp.Or(err, r.Sync(ctx)); err != nil {
		return nil, err
	}
	// A publish may have come between the snapshot and now.
	published, err := r.Catalog(ctx, Operator(), scan.revision)
	if err != nil {
		return nil, err
	}
	for i, kind := range models.Kinds() {
		scan.compare(published, described.Schema.Table(kind), rows[i])
	}
	slices.SortFunc(scan.edits, func(a, b models.Edit) int { return a.Ref().Compare(b.Ref()) })

	r.advancing.Lock()
	defer r.advancing.Unlock()
	if last := r.drift.Load(); last == nil || !last.at.After(scan.at) {
		r.drift.Store(scan.without(catalog.Diff(published, r.view.Load().catalog)))
	}
	return scan, nil
}

// compare adds one table's differences. It uses up rows.
func (s *driftScan) compare(published *catalog.Catalog, table *models.Table, rows tables.Rows) {
	for entry := range published.All(table.Kind) {
		item, found := published.Unmasked(entry.Item.Ref()), rows.Items[entry.ID]
		if !table.SameRow(item, found) {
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

// without returns the scan less the items that have been published since.
func (s *driftScan) without(edits []models.Edit) *driftScan {
	if s == nil || len(s.edits) == 0 {
		return s
	}
	settled := map[models.Ref]int{}
	for i, edit := range edits {
		settled[edit.Ref()] = i
	}
	rest := *s
	rest.edits = without(s.edits, settled)
	return &rest
}

// withMeta gives a row that was just read, and may be nil, its item's metadata.
func withMeta(row *models.Item, meta models.Meta) *models.Item {
	if row != nil {
		row.Meta = meta
	}
	return row
}

// knownDrift returns the conflicts that publishing edits would meet, going by the last scan.
func (c *call) knownDrift(edits []models.Edit) []models.Conflict {
	scan := c.r.drift.Load()
	if scan == nil || len(scan.edits) == 0 {
		return nil
	}
	var conflicts []models.Conflict
	for _, edit := range edits {
		at, drifted := slices.BinarySearchFunc(scan.edits, edit.Ref(), func(e models.Edit, ref models.Ref) int { return e.Ref().Compare(ref) })
		if drifted && edit.Drift == nil && edit.TouchesRow() {
			conflicts = append(conflicts, models.ConflictOf(edit, scan.edits[at].After, true))
		}
	}
	return conflicts
}

// AdoptDrift opens a change that makes the catalog say what the tables hold, for the
// given items or, if there are none, for all that have drifted.
func (r *Registry) AdoptDrift(ctx context.Context, actor Actor, items []models.Ref) (*models.ChangeDetail, error) {
	return r.settleDrift(ctx, actor, items, "Adopt edits made with SQL", func(_, found *models.Item, _ *models.Table) *models.Item {
		return found
	})
}

// PutBackDrift is the opposite of AdoptDrift: its change makes the tables hold what the catalog says.
func (r *Registry) PutBackDrift(ctx context.Context, actor Actor, items []models.Ref) (*models.ChangeDetail, error) {
	return r.settleDrift(ctx, actor, items, "Put back rows edited with SQL", func(published, found *models.Item, table *models.Table) *models.Item {
		return table.Restore(published, found)
	})
}

func (r *Registry) settleDrift(ctx context.Context, actor Actor, items []models.Ref, title string,
	outcome func(published, found *models.Item, table *models.Table) *models.Item,
) (*models.ChangeDetail, error) {
	if err := r.Authorize(actor, auth.Propose, auth.Anywhere); err != nil {
		return nil, err
	}
	scan, err := r.scanDrift(ctx)
	if err != nil {
		return nil, err
	}
	wanted := make(map[models.Ref]bool, len(items))
	for _, ref := range items {
		wanted[ref] = true
	}
	var edits []models.Edit
	for _, edit := range scan.edits {
		if len(items) == 0 || wanted[edit.Ref()] {
			delete(wanted, edit.Ref())
			edit.Drift, edit.After = &models.Found{Item: edit.After}, outcome(edit.Before, edit.After, r.Schema().Table(edit.Kind))
			edits = append(edits, edit)
		}
	}
	if at := slices.IndexFunc(items, func(ref models.Ref) bool { return wanted[ref] }); at >= 0 {
		return nil, models.Refuse(models.Conflicting, "%s has not drifted", items[at])
	}
	if len(edits) == 0 {
		return nil, models.Refuse(models.Conflicting, "nothing has drifted")
	}
	return writeValue(ctx, r, actor, func(tx *txn) (*models.ChangeDetail, error) {
		return tx.saveVersion(&store.Change{Status: models.InReview, Origin: models.OriginDrift, Title: title}, edits, nil, models.EventCreated)
	})
}
