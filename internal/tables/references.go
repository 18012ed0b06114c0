package tables

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// Referring returns the rows of a table that name one of some parents, also those that share an id or
// have no usable one. Each has only its key and the columns that [models.Item.Parent] goes by.
func (t *Tables) Referring(tx *gorm.DB, kind models.Kind, parents []int64) ([]*models.Item, error) {
	table := t.Schema.Table(kind)
	spec := kind.Spec()
	names := []string{spec.ParentColumn, spec.Key}
	if kind == models.Registration {
		names = append(names, models.ColRegisterType)
	}
	selected := make([]string, len(names))
	for i, name := range names {
		selected[i] = t.selection(table.Column(name))
	}
	query := "SELECT " + strings.Join(selected, ", ") + " FROM " + t.name(kind)

	// Without an index each statement scans the table, so many parents get one scan and not one a batch.
	var args []any
	if len(parents) <= batchOfIDs(tx) {
		column := table.Column(spec.ParentColumn)
		for _, id := range parents {
			args = append(args, t.argument(column, models.Int(id)))
		}
		query += " WHERE " + database.Quote(column.SQLName) + " IN " + database.Placeholders(len(args))
	}
	wanted := setOf(parents)
	var found []*models.Item
	err := database.Each(tx, query, args, func(columns []sql.RawBytes) error {
		if parent, ok := valueOf(columns[0], false).Int(); !ok || !wanted[parent] {
			return nil
		}
		item := &models.Item{Kind: kind}
		for i, raw := range columns {
			item.Row = append(item.Row, models.Cell{Column: names[i], Value: valueOf(raw, true)})
		}
		item.ID = item.Int(spec.Key)
		found = append(found, item)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the references in %s: %w", table.Name, err)
	}
	slices.SortFunc(found, func(a, b *models.Item) int { return a.Ref().Compare(b.Ref()) })
	return found, nil
}

// Missing returns those of some ids that no row has.
func (t *Tables) Missing(tx *gorm.DB, kind models.Kind, ids []int64) (map[int64]bool, error) {
	missing := setOf(ids)
	key := t.Schema.Table(kind).Column(kind.Spec().Key)
	for batch := range slices.Chunk(ids, batchOfIDs(tx)) {
		where, args := t.whereIDs(kind, batch)
		query := "SELECT " + t.selection(key) + " FROM " + t.name(kind) + where
		err := database.Each(tx, query, args, func(row []sql.RawBytes) error {
			if id, ok := valueOf(row[0], false).Int(); ok {
				delete(missing, id)
			}
			return nil
		})
		if err != nil {
			return nil, fmt.Errorf("read the ids in %s: %w", kind.Spec().Table, err)
		}
	}
	return missing, nil
}

func setOf(ids []int64) map[int64]bool {
	set := make(map[int64]bool, len(ids))
	for _, id := range ids {
		set[id] = true
	}
	return set
}
