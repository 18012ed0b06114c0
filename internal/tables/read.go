package tables

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// Rows is what one table holds. The items have no metadata.
type Rows struct {
	Items map[int64]*models.Item
	// Strays are the keys of rows that cannot be items, because they are NULL or not whole numbers.
	Strays []models.Value

	known func(models.Ref) *models.Item
}

// ReadAll reads a whole table.
func (t *Tables) ReadAll(tx *gorm.DB, kind models.Kind) (Rows, error) {
	return t.ReadAgainst(tx, kind, nil)
}

// ReadAgainst is ReadAll, except that a row which is exactly a known item's is that item
// itself, and must not be modified. So a table without drift takes little memory.
func (t *Tables) ReadAgainst(tx *gorm.DB, kind models.Kind, known func(models.Ref) *models.Item) (Rows, error) {
	rows := Rows{Items: map[int64]*models.Item{}, known: known}
	if err := t.read(tx, kind, "", nil, &rows); err != nil {
		return Rows{}, err
	}
	return rows, nil
}

// Read reads the rows with the given ids.
func (t *Tables) Read(tx *gorm.DB, kind models.Kind, ids []int64) (map[int64]*models.Item, error) {
	return t.readIDs(tx, kind, ids, "")
}

// Lock is Read, and keeps anyone else from writing those ids until tx ends.
func (t *Tables) Lock(tx *gorm.DB, kind models.Kind, ids []int64) (map[int64]*models.Item, error) {
	if t.dialect == database.SQLite {
		return t.Read(tx, kind, ids) // a write transaction holds the whole file
	}
	rows, err := t.readIDs(tx, kind, ids, " FOR UPDATE")
	return rows, explainLock(err, kind, ids)
}

// idsPerStatement stays below the length at which MariaDB turns IN into a join, and scans.
const idsPerStatement = 900

// batchOfIDs is how many ids one statement takes.
func batchOfIDs(tx *gorm.DB) int { return min(idsPerStatement, database.BatchArgs(tx)) }

func (t *Tables) readIDs(tx *gorm.DB, kind models.Kind, ids []int64, suffix string) (map[int64]*models.Item, error) {
	rows := Rows{Items: make(map[int64]*models.Item, len(ids))}
	for batch := range slices.Chunk(ids, batchOfIDs(tx)) {
		where, args := t.whereIDs(kind, batch)
		if err := t.read(tx, kind, where+suffix, args, &rows); err != nil {
			return nil, err
		}
	}
	return rows.Items, nil
}

// whereIDs compares a key as what its column is, so that an index on it is used.
func (t *Tables) whereIDs(kind models.Kind, ids []int64) (string, []any) {
	key := t.Schema.Table(kind).Column(kind.Spec().Key)
	args := make([]any, len(ids))
	for i, id := range ids {
		args[i] = t.argument(key, models.Int(id))
	}
	return " WHERE " + database.Quote(key.SQLName) + " IN " + database.Placeholders(len(ids)), args
}

func (t *Tables) read(tx *gorm.DB, kind models.Kind, where string, args []any, into *Rows) error {
	table := t.Schema.Table(kind)
	selected := make([]string, len(table.Columns))
	numeric := make([]bool, len(table.Columns))
	for i := range table.Columns {
		column := &table.Columns[i]
		selected[i] = t.selection(column)
		numeric[i] = column.IsNumeric() || slices.Contains(kind.Spec().Integers, column.Name)
	}
	query := "SELECT " + strings.Join(selected, ", ") + " FROM " + t.name(kind) + where
	row := make(models.Row, len(table.Columns))
	err := database.Each(tx, query, args, func(columns []sql.RawBytes) error {
		for i, raw := range columns {
			row[i] = models.Cell{Column: table.Columns[i].Name, Value: valueOf(raw, numeric[i])}
		}
		into.add(kind, row)
		return nil
	})
	if err != nil {
		return fmt.Errorf("read %s: %w", table.Name, err)
	}
	return nil
}

// add files a row as an item, a copy of one or a stray. The caller may reuse row afterwards.
func (r *Rows) add(kind models.Kind, row models.Row) {
	key := row.Get(kind.Spec().Key)
	id, ok := key.Int()
	switch {
	case !ok || key.Text != strconv.FormatInt(id, 10):
		r.Strays = append(r.Strays, key)
	case r.Items[id] != nil:
		r.Items[id] = r.Items[id].Clone()
		r.Items[id].Copies++
	default:
		r.Items[id] = r.itemOf(models.Ref{Kind: kind, ID: id}, row)
	}
}

func (r *Rows) itemOf(ref models.Ref, row models.Row) *models.Item {
	if r.known != nil {
		if item := r.known(ref); item != nil && item.Copies == 0 && slices.Equal(item.Row, row) {
			return item
		}
	}
	return &models.Item{Kind: ref.Kind, ID: ref.ID, Row: slices.Clone(row)}
}

// selection is the expression that prints a column in a form that can be written back.
func (t *Tables) selection(column *models.Column) string {
	switch {
	case t.dialect == database.SQLite:
		return "+" + database.Quote(column.SQLName) // hides the declared type, by which the driver would parse dates
	case strings.HasPrefix(column.SQLType, "bit"), strings.Contains(column.SQLType, "zerofill"):
		return database.Quote(column.SQLName) + " + 0"
	}
	return database.Quote(column.SQLName)
}

func valueOf(raw sql.RawBytes, numeric bool) models.Value {
	if raw == nil {
		return models.Value{}
	}
	value := models.Text(string(raw))
	if numeric && models.JSON(value.Text).IsNumber() && json.Valid(raw) && strings.TrimSpace(value.Text) == value.Text {
		value.Type = models.TypeNumber
	}
	return value
}

// HighestID returns the largest id in a range that a table has, or 0.
func (t *Tables) HighestID(tx *gorm.DB, kind models.Kind, ids models.IDRange) (int64, error) {
	found, err := t.selectIDs(tx, kind, "COALESCE(MAX(%s), 0)", ids)
	if err != nil {
		return 0, err
	}
	return found[0], nil
}

// UsedIDs lists the ids in a range that a table has.
func (t *Tables) UsedIDs(tx *gorm.DB, kind models.Kind, ids models.IDRange) ([]int64, error) {
	return t.selectIDs(tx, kind, "%s", ids)
}

// selectIDs selects an expression, in which %s is the id, from the rows whose ids are in a range.
func (t *Tables) selectIDs(tx *gorm.DB, kind models.Kind, expression string, ids models.IDRange) ([]int64, error) {
	key := t.Schema.Table(kind).Column(kind.Spec().Key)
	id := database.Quote(key.SQLName)
	if !key.IsNumeric() {
		id = "CAST(" + id + " AS SIGNED)"
	}
	query := "SELECT " + fmt.Sprintf(expression, id) + " FROM " + t.name(kind) + " WHERE " + id + " BETWEEN ? AND ?"
	var found []int64
	err := database.Each(tx, query, []any{ids.First, ids.Last}, func(row []sql.RawBytes) error {
		number, _ := models.Text(string(row[0])).Int()
		found = append(found, number)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("look for ids in %s: %w", t.name(kind), err)
	}
	return found, nil
}
