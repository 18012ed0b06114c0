package registry

import (
	"context"
	"maps"
	"slices"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// adoptRows records the rows that the tables hold as revision 1, unless there is history already.
func adoptRows(ctx context.Context, r *Registry) error {
	if state := r.replica.View().State; state.Revision > 0 && state.RegisterSchema == r.replica.RegisterSchema() {
		return nil
	}
	return r.write(ctx, state.System(), func(tx *txn) error {
		tx.Next.RegisterSchema = r.replica.RegisterSchema()
		if tx.State.Revision > 0 {
			return nil
		}
		var edits []models.Edit
		for _, kind := range models.Kinds() {
			rows, err := r.replica.Tables().ReadAll(tx.DB, kind)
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
	described, err := r.replica.DescribeTables(r.replica.DB().WithContext(ctx))
	if err != nil {
		return err
	}
	if len(reshaped(r.replica.View(), &described.Schema)) == 0 {
		return nil
	}
	return r.write(ctx, state.System(), func(tx *txn) error {
		// Under the lock, so that a replica with an older description cannot undo this.
		described, err := r.replica.DescribeTables(tx.DB)
		if err != nil {
			return err
		}
		var edits []models.Edit
		for _, kind := range reshaped(tx.View, &described.Schema) {
			rows, err := described.ReadAll(tx.DB, kind)
			if err != nil {
				return err
			}
			for entry := range tx.Catalog.All(kind) {
				published := tx.Catalog.Unmasked(entry.Item.Ref())
				edits = append(edits, models.EditOf(published, reshape(described.Schema.Table(kind), published, rows.Items[entry.ID])))
			}
		}
		return tx.releaseOwn(models.OriginColumns, "Follow the tables' new columns", edits)
	})
}

// reshaped lists the kinds whose items do not have their table's columns.
func reshaped(v *state.View, schema *models.Schema) []models.Kind {
	var kinds []models.Kind
	for _, kind := range models.Kinds() {
		for entry := range v.Catalog.All(kind) {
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
	return tx.Audit("release."+string(origin), releaseSubject(release.Revision), title)
}
