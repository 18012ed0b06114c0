package models

import "slices"

// Edit is one item before and after. Changes, releases and comparisons are all lists of edits.
type Edit struct {
	Kind   Kind  `json:"kind"`
	ID     int64 `json:"id"`
	Before *Item `json:"before"` // nil if the edit creates the item
	After  *Item `json:"after"`  // nil if it deletes it
	// Drift is set if the table did not match Before, and the edit knowingly settles that.
	Drift *Found `json:"drift,omitempty"`
}

// Found is what a table held in place of the published item.
type Found struct {
	Item *Item `json:"item"` // nil if the row was gone
}

// EditOf pairs two versions of an item. One of them may be nil.
func EditOf(before, after *Item) Edit {
	item := after
	if item == nil {
		item = before
	}
	return Edit{Kind: item.Kind, ID: item.ID, Before: before, After: after}
}

// Ref names the edited item.
func (e Edit) Ref() Ref { return Ref{Kind: e.Kind, ID: e.ID} }

// Stored is the row that the edit expects to find in the table.
func (e Edit) Stored() *Item {
	if e.Drift != nil {
		return e.Drift.Item
	}
	return e.Before
}

// Item returns the latest version that the edit knows, for naming it.
func (e Edit) Item() *Item {
	switch {
	case e.After != nil:
		return e.After
	case e.Before != nil:
		return e.Before
	}
	return e.Stored()
}

// Masked hides the edit's secrets, while still showing which of them it changes.
func (e Edit) Masked() Edit {
	masked := e
	masked.Before = e.Before.Masked()
	masked.After = e.After.maskedAgainst(e.Before)
	if e.Drift != nil {
		masked.Drift = &Found{Item: e.Drift.Item.maskedAgainst(e.After)} // marks the secrets that it writes over
	}
	return masked
}

// MaskEdits returns a masked copy of each edit.
func MaskEdits(edits []Edit) []Edit {
	masked := make([]Edit, len(edits))
	for i, edit := range edits {
		masked[i] = edit.Masked()
	}
	return masked
}

// Teams lists the teams whose item this is, before and after.
func (e Edit) Teams() []string {
	if e.Before != nil && e.After != nil && e.Before.Meta.Team != e.After.Meta.Team {
		return []string{e.Before.Meta.Team, e.After.Meta.Team}
	}
	return []string{e.Item().Meta.Team}
}

// ReachesRouters reports whether any router would see the edit, in a row or in a feature set.
func (e Edit) ReachesRouters() bool {
	if e.Kind == FeatureSet {
		return e.ChangesRead()
	}
	return e.TouchesRow()
}

// TouchesRow reports whether the edit changes a row of the three tables.
func (e Edit) TouchesRow() bool {
	if !e.Kind.HasTable() {
		return false
	}
	if e.Before == nil || e.After == nil {
		return true
	}
	return !slices.Equal(e.Before.Row, e.After.Row) || e.RetypesSecret()
}

// ChangesRead reports whether the edit touches a column that routers read, and not
// only metadata or the site's own columns. Of a feature set they read the name and the members.
func (e Edit) ChangesRead() bool {
	if e.Before == nil || e.After == nil {
		return e.Before != e.After
	}
	for _, column := range e.Kind.Spec().Columns {
		if !e.Kind.sameCell(column, e.Before.Row.Get(column), e.After.Row.Get(column)) {
			return true
		}
	}
	return e.renamesSet() || e.RetypesSecretIn(e.Kind.Spec().Config)
}

// ChangesKey reports whether a registration will build other ids than it did, or callers must
// ask for a feature set by another name.
func (e Edit) ChangesKey() bool {
	if e.Kind == FeatureSet {
		return e.renamesSet()
	}
	return e.Kind == Registration && e.Before != nil && e.After != nil && e.Before.KeyRule() != e.After.KeyRule()
}

// Risky reports whether the edit deletes an item, or alters what one reads. Teams can ask for more approvals
// for those. Choosing a feature set's members is not risky, but renaming it is.
func (e Edit) Risky() bool {
	return e.After == nil || e.ChangesKey() || e.Kind.HasTable() && e.AltersRead()
}

// Op returns the operation that makes the edit.
func (e Edit) Op() Op {
	op := DeleteOp(e.Ref())
	if e.After != nil {
		var value Object
		for _, field := range e.changedFields() {
			if after := e.After.Field(field); after != "" {
				value = append(value, Member{Key: field, Value: after})
			}
		}
		op = PutOp(e.Ref(), value)
	}
	op.Base = new(int64)
	if e.Before != nil {
		*op.Base = e.Before.Revision
	}
	return op
}

// Tally counts edits by what they do.
type Tally struct {
	Added   int `json:"added"`
	Changed int `json:"changed"`
	Deleted int `json:"deleted"`
}

// TallyOf counts edits.
func TallyOf(edits []Edit) Tally {
	var tally Tally
	for _, edit := range edits {
		switch {
		case edit.After == nil:
			tally.Deleted++
		case edit.Before == nil:
			tally.Added++
		default:
			tally.Changed++
		}
	}
	return tally
}

// Total is the number of edits.
func (t Tally) Total() int { return t.Added + t.Changed + t.Deleted }

// Conflict is an item that is no longer as a change's author saw it.
type Conflict struct {
	Kind Kind  `json:"kind"`
	ID   int64 `json:"id"`
	// Drifted is set if the table was edited with SQL, and not by a release.
	Drifted  bool  `json:"drifted"`
	Base     *Item `json:"base"`     // what the author saw
	Current  *Item `json:"current"`  // what is there now
	Proposed *Item `json:"proposed"` // what the change wants
}

// ConflictOf describes, with secrets masked, an edit that met current instead of what it expected.
func ConflictOf(edit Edit, current *Item, drifted bool) Conflict {
	return Conflict{
		Kind:     edit.Kind,
		ID:       edit.ID,
		Drifted:  drifted,
		Base:     edit.Before.Masked(),
		Current:  current.maskedAgainst(edit.Before),
		Proposed: edit.After.maskedAgainst(edit.Before),
	}
}

// Ref names the item in conflict.
func (c Conflict) Ref() Ref { return Ref{Kind: c.Kind, ID: c.ID} }
