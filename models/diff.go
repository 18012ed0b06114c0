package models

import "slices"

// FieldDiff is one field that an edit changes. A side is "" where the field is absent.
type FieldDiff struct {
	// Field is a column or a metadata field, or "column.key" inside the JSON column.
	Field  string `json:"field"`
	Before JSON   `json:"before,omitempty"`
	After  JSON   `json:"after,omitempty"`
}

// Diff compares the edit's two sides by field, and their JSON column by key.
func (e Edit) Diff() []FieldDiff {
	var diffs []FieldDiff
	for _, field := range e.changedFields() {
		before, after := e.Before.Field(field), e.After.Field(field)
		byKey := diffObjects(field+".", before.Object(), after.Object())
		if len(byKey) > 0 && field == e.Kind.Spec().Config && (before == "" || before.IsObject()) && (after == "" || after.IsObject()) {
			diffs = append(diffs, byKey...)
		} else {
			diffs = append(diffs, FieldDiff{field, before, after})
		}
	}
	return diffs
}

func diffObjects(prefix string, before, after Object) []FieldDiff {
	var diffs []FieldDiff
	old, now := before.byKey(), after.byKey()
	for _, member := range after {
		if !old[member.Key].Equal(member.Value) {
			diffs = append(diffs, FieldDiff{prefix + member.Key, old[member.Key], member.Value})
		}
	}
	for _, member := range before {
		if now[member.Key] == "" {
			diffs = append(diffs, FieldDiff{Field: prefix + member.Key, Before: member.Value})
		}
	}
	return diffs
}

// changedFields lists the columns and metadata fields that differ. Empty metadata
// of a new or deleted item is not worth listing.
func (e Edit) changedFields() []string {
	before, after := e.Before, e.After
	if before == nil {
		before = &Item{}
	}
	if after == nil {
		after = &Item{}
	}
	var fields []string
	for _, cell := range after.Row {
		old, had := before.Row.Lookup(cell.Column)
		if !had || e.retypes(cell.Column) || !e.Kind.sameCell(cell.Column, old, cell.Value) {
			fields = append(fields, cell.Column)
		}
	}
	for _, cell := range before.Row {
		if _, has := after.Row.Lookup(cell.Column); !has {
			fields = append(fields, cell.Column)
		}
	}
	for _, field := range metaFields {
		if field.get(&before.Meta) != field.get(&after.Meta) {
			fields = append(fields, field.name)
		}
	}
	return fields
}

// Rebase makes the same edit to the item as it is now. Where both sides changed one
// field or JSON key, the edit's value wins. Current is nil if the item is gone.
func (e Edit) Rebase(current *Item) Edit {
	rebased := Edit{Kind: e.Kind, ID: e.ID, Before: current, After: e.After}
	if e.After == nil || current == nil {
		return rebased
	}
	rebased.After = current.Clone()
	rebased.After.Typed = e.After.Typed
	for _, name := range e.changedFields() {
		if field := metaFieldNamed(name); field != nil {
			field.set(&rebased.After.Meta, field.get(&e.After.Meta))
		} else if value, given := e.After.Row.Lookup(name); given {
			rebased.After.Row = rebased.After.Row.set(name, e.mergeCell(name, value, current))
		}
	}
	return rebased
}

func (e Edit) mergeCell(column string, mine Value, current *Item) Value {
	if column != e.Kind.Spec().Config || e.Before == nil {
		return mine
	}
	base, edited, theirs := e.Before.Config(), e.After.Config(), current.Config()
	if base == nil || edited == nil || theirs == nil || base.JSON().Equal(theirs.JSON()) {
		return mine
	}
	changed := map[string]JSON{}
	for _, diff := range diffObjects("", base, edited) {
		changed[diff.Field] = diff.After
	}
	myValues := edited.byKey()
	for _, field := range e.retypedFields() {
		if field.Column == column {
			changed[field.Key] = myValues[field.Key]
		}
	}
	theirValues := theirs.byKey()
	merged := slices.Concat(theirs, slices.DeleteFunc(edited, func(m Member) bool {
		return theirValues[m.Key] != "" || changed[m.Key] == ""
	}))
	for i, member := range merged {
		if value, isMine := changed[member.Key]; isMine {
			merged[i].Value = value
		}
	}
	return Text(string(slices.DeleteFunc(merged, func(m Member) bool { return m.Value == "" }).JSON()))
}

// Restore returns the item that brings back an old version, given the current one,
// which may be nil. Columns added since stay as they are, and dropped ones stay dropped.
func (t *Table) Restore(old, current *Item) *Item {
	if old == nil {
		return nil
	}
	restored := &Item{Kind: old.Kind, ID: old.ID, Meta: old.Meta}
	if current != nil {
		restored.Row, restored.Revision, restored.Copies = slices.Clone(current.Row), current.Revision, current.Copies
	}
	for _, cell := range t.Writes(current, old) {
		// An item has NULL in a column that was added while its row was missing. The default stands in.
		if column := t.Column(cell.Column); current != nil || !cell.Value.IsNull() || column.Nullable || !column.HasDefault {
			restored.Row = restored.Row.set(cell.Column, cell.Value)
		}
	}
	return restored
}
