package registry

import (
	"context"
	"maps"
	"slices"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// adopter records in history what the site has done to its tables without a change: the rows that
// they held at the start, and the columns that were added or dropped since.
type adopter struct{ r *Registry }

// adoptRows records the rows that the tables hold as revision 1, unless there is history already.
func (a adopter) adoptRows(ctx context.Context) error {
	replica := a.r.replica
	if stored := replica.View().State; stored.Revision > 0 && stored.RegisterSchema == replica.RegisterSchema() {
		return nil
	}
	return a.r.write(ctx, state.System(), func(tx *txn) error {
		tx.Next.RegisterSchema = replica.RegisterSchema()
		if tx.State.Revision > 0 {
			return nil
		}
		var edits []models.Edit
		for _, kind := range models.Kinds() {
			rows, err := replica.Tables().ReadAll(tx.DB, kind)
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

// syncColumnsFor makes sure that an actor's operations will be judged by the tables as they are now.
// Someone who may not take the action costs the database nothing.
func (a adopter) syncColumnsFor(ctx context.Context, actor state.Actor, action auth.Action) error {
	if err := a.r.replica.Authorize(actor, action, auth.Anywhere); err != nil {
		return err
	}
	return a.syncColumns(ctx)
}

// syncColumns reads the tables' definition again. If the site has added or dropped a
// column, it records that as a release, so that items always have their table's columns.
func (a adopter) syncColumns(ctx context.Context) error {
	replica := a.r.replica
	described, err := replica.DescribeTables(replica.DB().WithContext(ctx))
	if err != nil {
		return err
	}
	if len(reshaped(replica.View(), &described.Schema)) == 0 {
		return nil
	}
	return a.r.write(ctx, state.System(), a.releaseNewColumns)
}

func (a adopter) releaseNewColumns(tx *txn) error {
	// The tables are described again under the lock, so that a replica with an older description cannot undo this.
	described, err := a.r.replica.DescribeTables(tx.DB)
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
			withNewColumns := reshape(described.Schema.Table(kind), published, rows.Items[entry.ID])
			edits = append(edits, models.EditOf(published, withNewColumns))
		}
	}
	return tx.releaseOwn(models.OriginColumns, "Follow the tables' new columns", edits)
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
