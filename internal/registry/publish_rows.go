package registry

import (
	"slices"

	"github.com/featreg/featreg/internal/tables"
	"github.com/featreg/featreg/models"
)

// writeRows makes the edits in the three tables. It returns them as history keeps them:
// from the published item to the row that the database now holds.
func (tx *txn) writeRows(edits []models.Edit) ([]models.Edit, error) {
	writes, err := tx.lockRows(edits)
	if err != nil {
		return nil, err
	}
	written, err := tx.r.replica.Tables().Write(tx.DB, writes)
	if err != nil {
		return nil, err
	}
	done := make([]models.Edit, 0, len(edits))
	for _, edit := range edits {
		before, after := tx.Catalog.Unmasked(edit.Ref()), written[edit.Ref()]
		if edit.After != nil {
			if !edit.Kind.HasTable() {
				after = edit.After.Clone()
			} else if after == nil { // only its metadata changes
				after = before.Clone()
			}
			after.Meta = edit.After.Meta
		}
		if before != nil || after != nil { // neither, when a row that was added with SQL is removed
			done = append(done, models.EditOf(before, after))
		}
	}
	return done, nil
}

// lockRows locks the rows that edits will write, and returns the edits with those rows
// as Before. A row that is not as expected was edited with SQL, and is never overwritten.
func (tx *txn) lockRows(edits []models.Edit) ([]models.Edit, error) {
	schema := tx.r.replica.Schema()
	var writes []models.Edit
	var conflicts []models.Conflict
	for _, kind := range models.Kinds() {
		table := schema.Table(kind)
		ofTable := rowEdits(schema, kind, edits)
		if len(ofTable) == 0 {
			continue
		}
		rows, err := tx.r.replica.Tables().LockUnaltered(tx.DB, kind, tables.IDsOf(ofTable))
		if err != nil {
			return nil, err
		}
		for _, edit := range ofTable {
			expected := tx.Catalog.Unmasked(edit.Ref())
			if edit.Drift != nil {
				expected = edit.Drift.Item
			}
			if !table.SameRow(expected, rows[edit.ID]) {
				found := withMeta(rows[edit.ID], edit.Item().Meta)
				conflicts = append(conflicts, models.ConflictOf(edit, found, true))
			}
			writes = append(writes, models.Edit{Kind: kind, ID: edit.ID, Before: rows[edit.ID], After: edit.After})
		}
	}
	if len(conflicts) > 0 {
		tx.r.drift.rescan() // so that the pages show what the refusal speaks of
	}
	return writes, conflictError(conflicts)
}

// rowEdits returns the edits that write to the table of a kind.
func rowEdits(schema *models.Schema, kind models.Kind, edits []models.Edit) []models.Edit {
	return slices.DeleteFunc(editsOfKind(kind, edits), func(edit models.Edit) bool { return !writesRow(schema, edit) })
}

func editsOfKind(kind models.Kind, edits []models.Edit) []models.Edit {
	var ofKind []models.Edit
	for _, edit := range edits {
		if edit.Kind == kind {
			ofKind = append(ofKind, edit)
		}
	}
	return ofKind
}

// writesRow reports whether a publish locks the edit's row, and so refuses it unless it is as expected.
func writesRow(schema *models.Schema, edit models.Edit) bool {
	return edit.Drift != nil || !schema.Table(edit.Kind).SameRow(edit.Before, edit.After)
}
