package models

import "slices"

// Rebase makes the same edit to the item as it is now. Where both sides changed one
// field or JSON key, the edit's value wins. Tags are merged one by one. Current is nil if the item is gone.
func (e Edit) Rebase(current *Item) Edit {
	rebased := Edit{Kind: e.Kind, ID: e.ID, Before: current, After: e.After}
	if e.After == nil || current == nil {
		return rebased
	}
	rebased.After = current.Clone()
	rebased.After.Typed = e.After.Typed
	for _, name := range e.changedFields() {
		if name == FieldTags {
			rebased.After.Meta.Tags = e.mergeTags(current)
		} else if field := metaFieldNamed(name); field != nil {
			field.set(&rebased.After.Meta, field.get(&e.After.Meta))
		} else if value, given := e.After.Row.Lookup(name); given {
			rebased.After.Row = rebased.After.Row.set(name, e.mergeCell(name, value, current))
		}
	}
	return rebased
}

// mergeTags keeps the tags that either side added, unless they would be more than an item can have.
func (e Edit) mergeTags(current *Item) []string {
	if e.Before == nil {
		return e.After.Meta.Tags
	}
	merged := MergeLists(e.Before.Meta.Tags, e.After.Meta.Tags, current.Meta.Tags)
	if len(merged) > MaxTags {
		return e.After.Meta.Tags
	}
	return merged
}

// mergeCell returns a column's value after a rebase. In the JSON column, the keys that the
// edit left alone keep their current values.
func (e Edit) mergeCell(column string, edited Value, current *Item) Value {
	if column != e.Kind.Spec().Config || e.Before == nil {
		return edited
	}
	if e.Kind == FeatureSet {
		return membersValue(MergeLists(e.Before.Members(), e.After.Members(), current.Members()))
	}
	base := e.Before.Config()
	mine := e.After.Config()
	theirs := current.Config()
	if base == nil || mine == nil || theirs == nil || base.JSON().Equal(theirs.JSON()) {
		return edited
	}

	changed := e.changedKeys(base, mine)
	var merged Object
	for _, member := range theirs {
		if value, isChanged := changed[member.Key]; isChanged {
			member.Value = value
		}
		if member.Value != "" {
			merged = append(merged, member)
		}
	}
	theirValues := theirs.byKey()
	for _, member := range mine {
		if theirValues[member.Key] == "" && changed[member.Key] != "" {
			merged = append(merged, Member{Key: member.Key, Value: changed[member.Key]})
		}
	}
	return Text(string(merged.JSON()))
}

// changedKeys gives the new value of each key that the edit changes in its JSON column, or "" if it removes it.
func (e Edit) changedKeys(before, after Object) map[string]JSON {
	changed := map[string]JSON{}
	for _, diff := range diffObjects("", before, after) {
		changed[diff.Field] = diff.After
	}
	newValues := after.byKey()
	for _, field := range e.retypedFields() {
		if field.Column == e.Kind.Spec().Config {
			changed[field.Key] = newValues[field.Key]
		}
	}
	return changed
}

// Restore returns the item that brings back an old version, given the current one,
// which may be nil. Columns added since stay as they are, and dropped ones stay dropped.
func (t *Table) Restore(old, current *Item) *Item {
	if old == nil {
		return nil
	}
	restored := &Item{Kind: old.Kind, ID: old.ID, Meta: old.Meta}
	if current != nil {
		restored.Row = slices.Clone(current.Row)
		restored.Revision = current.Revision
		restored.Copies = current.Copies
	}
	for _, cell := range t.Writes(current, old) {
		// An item has NULL in a column that was added while its row was missing. If the column
		// refuses NULL, the insert leaves it to its default.
		column := t.Column(cell.Column)
		takesDefault := current == nil && cell.Value.IsNull() && !column.Nullable && column.HasDefault
		if !takesDefault {
			restored.Row = restored.Row.set(cell.Column, cell.Value)
		}
	}
	return restored
}
