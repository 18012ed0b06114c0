package models

import (
	"slices"
	"time"
)

// Release is a published change.
type Release struct {
	Revision  int64     `json:"revision"`
	ChangeID  int64     `json:"change_id,omitempty"`
	Title     string    `json:"title"`
	Origin    Origin    `json:"origin"`
	Authors   []string  `json:"authors"`
	Approvers []string  `json:"approvers"`
	Publisher string    `json:"publisher"`
	Teams     []string  `json:"teams"`
	Tally     Tally     `json:"tally"`
	At        time.Time `json:"at"`
	// MetadataOnly is set if no table row changed, so routers have nothing to load.
	MetadataOnly bool `json:"metadata_only"`

	// EmergencyReason is set if it was published without approval.
	EmergencyReason string `json:"emergency_reason,omitempty"`
	// Flagged is set on an emergency release until someone else signs it off.
	Flagged     bool   `json:"flagged"`
	SignedOffBy string `json:"signed_off_by,omitempty"`
}

// ItemVersion is what one release did to one item.
type ItemVersion struct {
	Release Release `json:"release"`
	Before  *Item   `json:"before"`
	After   *Item   `json:"after"`
}

// Drift is a row that was added, changed or deleted with SQL.
type Drift struct {
	Kind      Kind        `json:"kind"`
	ID        int64       `json:"id"`
	Published *Item       `json:"published"` // nil if the row was added
	Found     *Item       `json:"found"`     // nil if it was deleted
	Diff      []FieldDiff `json:"diff"`
}

// FieldCopies stands in a drift's diff for the number of rows that have the item's id.
const FieldCopies = "COUNT(*)"

// DriftOf describes, with secrets masked, the edit that leads from a published item to its row.
func (t *Table) DriftOf(edit Edit) Drift {
	edit = edit.Masked()
	drift := Drift{Kind: edit.Kind, ID: edit.ID, Published: edit.Before, Found: edit.After}
	drift.Diff = slices.DeleteFunc(edit.Diff(), func(diff FieldDiff) bool {
		column := t.Column(diff.Field)
		return column != nil && column.Upkeep != "" || metaFieldNamed(diff.Field) != nil
	})
	if before, after := edit.Before, edit.After; before != nil && after != nil && before.Copies != after.Copies {
		drift.Diff = append(drift.Diff, FieldDiff{FieldCopies, Integer(int64(before.Copies) + 1), Integer(int64(after.Copies) + 1)})
	}
	return drift
}

// Edit leads from the published item to the row that was found.
func (d Drift) Edit() Edit { return Edit{Kind: d.Kind, ID: d.ID, Before: d.Published, After: d.Found} }

// Ref names the drifted item.
func (d Drift) Ref() Ref { return Ref{Kind: d.Kind, ID: d.ID} }
