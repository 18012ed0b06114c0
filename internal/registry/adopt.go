package registry

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// adopt records the rows that the tables hold as revision 1, unless there is history already.
func (r *Registry) adopt(ctx context.Context) error {
	if err := r.repairAuditIfAhead(ctx); err != nil {
		return fmt.Errorf("repair the audit log: %w", err)
	}
	if state := r.view.Load().state; state.Revision > 0 && state.RegisterSchema == r.registerSchema() {
		return nil
	}
	return r.write(ctx, system(), func(tx *txn) error {
		tx.next.RegisterSchema = r.registerSchema()
		if tx.state.Revision > 0 {
			return nil
		}
		var edits []models.Edit
		for _, kind := range models.Kinds() {
			rows, err := r.tables.Load().ReadAll(tx.db, kind)
			if err != nil {
				return err
			}
			for _, id := range slices.Sorted(maps.Keys(rows.Items)) {
				rows.Items[id].Meta.Team = models.DefaultTeam
				edits = append(edits, models.EditOf(nil, rows.Items[id]))
			}
		}
		return tx.releaseOwn(models.OriginAdoption, "Adopt the existing tables", edits)
	})
}

// syncColumns reads the tables' definition again. If the site has added or dropped a
// column, it records that as a release, so that items always have their table's columns.
func (r *Registry) syncColumns(ctx context.Context) error {
	described, err := r.tables.Load().Describe(r.db.WithContext(ctx))
	if err != nil {
		return err
	}
	r.tables.Store(described)
	if len(r.view.Load().reshaped(&described.Schema)) == 0 {
		return nil
	}
	return r.write(ctx, system(), func(tx *txn) error {
		// Under the lock, so that a replica with an older description cannot undo this.
		described, err := described.Describe(tx.db)
		if err != nil {
			return err
		}
		r.tables.Store(described)
		var edits []models.Edit
		for _, kind := range tx.reshaped(&described.Schema) {
			rows, err := described.ReadAll(tx.db, kind)
			if err != nil {
				return err
			}
			for entry := range tx.catalog.All(kind) {
				published := tx.catalog.Unmasked(entry.Item.Ref())
				edits = append(edits, models.EditOf(published, reshape(described.Schema.Table(kind), published, rows.Items[entry.ID])))
			}
		}
		return tx.releaseOwn(models.OriginColumns, "Follow the tables' new columns", edits)
	})
}

// reshaped lists the kinds whose items do not have their table's columns.
func (v *view) reshaped(schema *models.Schema) []models.Kind {
	var kinds []models.Kind
	for _, kind := range models.Kinds() {
		for entry := range v.catalog.All(kind) {
			if !schema.Table(kind).Describes(entry.Item.Row) {
				kinds = append(kinds, kind)
			}
			break // all items of a kind have the same columns
		}
	}
	return kinds
}

// reshape takes only new columns from the stored row, so that drift in the others stays drift.
func reshape(table *models.Table, published, stored *models.Item) *models.Item {
	item := *published
	item.Row = make(models.Row, len(table.Columns))
	for i := range table.Columns {
		name := table.Columns[i].Name
		value, known := published.Row.Lookup(name)
		if !known && stored != nil {
			value = stored.Row.Get(name)
		}
		item.Row[i] = models.Cell{Column: name, Value: value}
	}
	return &item
}

// releaseOwn records what featreg found in the tables. It writes nothing to them.
func (tx *txn) releaseOwn(origin models.Origin, title string, edits []models.Edit) error {
	if len(edits) == 0 {
		return nil
	}
	teams, _ := teamsOf(edits)
	release := store.Release{Title: title, Origin: origin, Teams: teams, Tally: models.TallyOf(edits)}
	if err := tx.release(&release, edits); err != nil {
		return err
	}
	return tx.audit("release."+string(origin), releaseSubject(release.Revision), title)
}
