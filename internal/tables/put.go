package tables

import (
	"fmt"
	"strings"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// put inserts and updates rows, with few statements for many edits.
func (t *Tables) put(tx *gorm.DB, kind models.Kind, edits []models.Edit) error {
	batch := putBatch{
		tables:          t,
		tx:              tx,
		kind:            kind,
		updateByCells:   map[string]*update{},
		insertByColumns: map[string]*database.Inserter{},
	}
	for _, edit := range edits {
		if err := batch.add(edit); err != nil {
			return err
		}
	}
	return batch.flush()
}

// putBatch groups the writes to one table: inserts that name the same columns, and updates that set the same values.
type putBatch struct {
	tables *Tables
	tx     *gorm.DB
	kind   models.Kind

	// The slices keep the order in which the statements were first needed.
	updates         []*update
	updateByCells   map[string]*update
	inserts         []*database.Inserter
	insertByColumns map[string]*database.Inserter
}

// update sets the same values on several rows, as a bulk action does.
type update struct {
	statement string
	args      []any
	ids       []int64
}

func (b *putBatch) add(edit models.Edit) error {
	table := b.tables.Schema.Table(b.kind)
	cells := table.Writes(edit.Before, edit.After)
	if len(cells) == 0 {
		return nil
	}
	names := make([]string, len(cells))
	args := make([]any, len(cells))
	for i, cell := range cells {
		column := table.Column(cell.Column)
		names[i] = database.Quote(column.SQLName)
		args[i] = b.tables.argument(column, cell.Value)
	}
	if edit.Before == nil {
		return b.inserterFor(names).Add(args...)
	}
	key := fmt.Sprintf("%#v", cells)
	shared := b.updateByCells[key]
	if shared == nil {
		statement := "UPDATE " + b.tables.name(b.kind) + " SET " + strings.Join(names, " = ?, ") + " = ?"
		shared = &update{statement: statement, args: args}
		b.updateByCells[key] = shared
		b.updates = append(b.updates, shared)
	}
	shared.ids = append(shared.ids, edit.ID)
	return nil
}

func (b *putBatch) inserterFor(names []string) *database.Inserter {
	columns := strings.Join(names, ", ")
	inserter := b.insertByColumns[columns]
	if inserter == nil {
		inserter = database.NewInserter(b.tx, b.tables.name(b.kind)+" ("+columns+")")
		b.insertByColumns[columns] = inserter
		b.inserts = append(b.inserts, inserter)
	}
	return inserter
}

func (b *putBatch) flush() error {
	for _, update := range b.updates {
		if err := b.tables.execForIDs(b.tx, b.kind, update.statement, update.args, update.ids); err != nil {
			return err
		}
	}
	for _, inserter := range b.inserts {
		if err := inserter.Flush(); err != nil {
			return err
		}
	}
	return nil
}
