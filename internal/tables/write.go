package tables

import (
	"fmt"
	"slices"
	"strconv"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/secrets"
	"github.com/featreg/featreg/models"
)

// Write makes each edit's row go from Before, which must be the row as [Tables.Lock]
// read it, to After. It returns the rows as the database then holds them, having
// checked that every value arrived exactly.
func (t *Tables) Write(tx *gorm.DB, edits []models.Edit) (map[models.Ref]*models.Item, error) {
	var puts [3][]models.Edit
	var deletes [3][]int64
	for _, edit := range edits {
		i := edit.Kind.Index()
		if edit.After != nil {
			puts[i] = append(puts[i], edit)
		} else {
			deletes[i] = append(deletes[i], edit.ID)
		}
	}
	// Parents are written first and deleted last, in case the site has foreign keys.
	kinds := models.Kinds()
	if err := t.delete(tx, models.Registration, deletes[models.Registration.Index()]); err != nil {
		return nil, err
	}
	written := make(map[models.Ref]*models.Item, len(edits))
	for i, kind := range kinds {
		if err := t.put(tx, kind, puts[i]); err != nil {
			return nil, t.explain(kind, IDsOf(puts[i]), err)
		}
		if err := t.verify(tx, kind, puts[i], written); err != nil {
			return nil, err
		}
	}
	for i, kind := range slices.Backward(kinds[:models.Registration.Index()]) {
		if err := t.delete(tx, kind, deletes[i]); err != nil {
			return nil, err
		}
	}
	return written, nil
}

func (t *Tables) delete(tx *gorm.DB, kind models.Kind, ids []int64) error {
	err := t.execForIDs(tx, kind, "DELETE FROM "+t.name(kind), nil, ids)
	return t.explain(kind, ids, err)
}

func (t *Tables) execForIDs(tx *gorm.DB, kind models.Kind, statement string, args []any, ids []int64) error {
	for batch := range slices.Chunk(ids, batchOfIDs(tx)) {
		where, keys := t.whereIDs(kind, batch)
		if err := database.Exec(tx, statement+where, slices.Concat(args, keys)...); err != nil {
			return err
		}
	}
	return nil
}

// verify reads the rows back, because triggers and odd column types can alter a value without an error.
func (t *Tables) verify(tx *gorm.DB, kind models.Kind, edits []models.Edit, written map[models.Ref]*models.Item) error {
	table := t.Schema.Table(kind)
	rows, err := t.Lock(tx, kind, IDsOf(edits))
	if err != nil {
		return err
	}
	for _, edit := range edits {
		row := rows[edit.ID]
		if row == nil || row.Copies != edit.After.Copies {
			return models.Refuse(models.Conflicting,
				"%s: the table does not hold exactly one such row after writing it, so nothing was published",
				edit.Ref())
		}
		for _, cell := range table.Writes(edit.Before, edit.After) {
			if !table.Same(table.Column(cell.Column), cell.Value, row.Row.Get(cell.Column)) {
				return models.Refuse(models.Invalid,
					"%s: the database would alter the value of %s, so nothing was published", edit.Ref(), cell.Column)
			}
		}
		written[edit.Ref()] = row
	}
	return nil
}

// argument returns a value as the driver must get it to write that column exactly.
func (t *Tables) argument(column *models.Column, value models.Value) any {
	switch {
	case value.IsNull():
		return nil
	case column.Type == models.ColumnBinary:
		return []byte(value.Text)
	case column.Type == models.ColumnInteger:
		if n, ok := value.Int(); ok {
			return n
		}
		if n, err := strconv.ParseUint(value.Text, 10, 64); err == nil && t.dialect == database.MySQL {
			return n
		}
	}
	return value.Text
}

// explain turns a lock, or the refusal of a site's own constraint, into an error that the author may see.
func (t *Tables) explain(kind models.Kind, ids []int64, err error) error {
	if database.IsRefusedData(err) {
		return models.Refuse(models.Invalid, "%s refused the rows, so nothing was published: %s",
			kind.Spec().Table, secrets.MaskText(err.Error()))
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", kind.Spec().Table, explainLock(err, kind, ids))
	}
	return nil
}
