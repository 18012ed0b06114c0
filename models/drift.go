package models

import (
	"fmt"
	"slices"
	"time"
)

// Drift is a row that was added, changed or deleted with SQL.
type Drift struct {
	Kind      Kind        `json:"kind"`
	ID        int64       `json:"id"`
	Published *Item       `json:"published"` // nil if the row was added
	Found     *Item       `json:"found"`     // nil if it was deleted
	Diff      []FieldDiff `json:"diff"`
	// Seen, sent back as the parameter "seen", settles the row only if it is still like this.
	Seen Seen `json:"seen,omitempty"`
}

// fieldCopies stands in a drift's diff for the number of rows that have the item's id.
const fieldCopies = "COUNT(*)"

// DriftOf describes, with secrets masked, the edit that leads from a published item to its row.
func (t *Table) DriftOf(edit Edit) Drift {
	edit = edit.Masked()
	before, after := edit.Before, edit.After
	drift := Drift{Kind: edit.Kind, ID: edit.ID, Published: before, Found: after}
	drift.Diff = slices.DeleteFunc(edit.Diff(), func(diff FieldDiff) bool { return !t.canDrift(diff.Field) })
	if before != nil && after != nil && before.Copies != after.Copies {
		drift.Diff = append(drift.Diff, FieldDiff{Field: fieldCopies, Before: rowCount(before), After: rowCount(after)})
	}
	drift.Seen = SeenOf(fmt.Sprintln(drift.Kind, drift.ID, drift.Diff))
	return drift
}

// canDrift is false for metadata, which no table holds, and for the columns that the database maintains.
func (t *Table) canDrift(field string) bool {
	if metaFieldNamed(field) != nil {
		return false
	}
	column := t.Column(field)
	return column == nil || column.Upkeep == ""
}

func rowCount(item *Item) JSON { return Integer(int64(item.Copies) + 1) }

// Edit leads from the published item to the row that was found.
func (d Drift) Edit() Edit { return Edit{Kind: d.Kind, ID: d.ID, Before: d.Published, After: d.Found} }

// Ref names the drifted item.
func (d Drift) Ref() Ref { return Ref{Kind: d.Kind, ID: d.ID} }

// DriftReport is one comparison of the three tables with the catalog.
type DriftReport struct {
	Items []Drift `json:"items"`
	Total int     `json:"total"`
	// Seen is as in [Drift], for all the items.
	Seen Seen `json:"seen,omitempty"`
	// CheckedAt is zero if a replica that has just started was asked for its last comparison.
	CheckedAt time.Time `json:"checked_at,omitzero"`
}
