package models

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
		whole := FieldDiff{Field: field, Before: e.Before.Field(field), After: e.After.Field(field)}
		if field == e.Kind.Spec().Config {
			diffs = append(diffs, whole.byKey()...)
		} else {
			diffs = append(diffs, whole)
		}
	}
	return diffs
}

// byKey splits the difference between two objects into one for each key. If a side is not an
// object, or no key differs, it stays whole.
func (d FieldDiff) byKey() []FieldDiff {
	isObjectOrAbsent := func(side JSON) bool { return side == "" || side.IsObject() }
	if !isObjectOrAbsent(d.Before) || !isObjectOrAbsent(d.After) {
		return []FieldDiff{d}
	}
	diffs := diffObjects(d.Field+".", d.Before.Object(), d.After.Object())
	if len(diffs) == 0 {
		return []FieldDiff{d}
	}
	return diffs
}

func diffObjects(prefix string, before, after Object) []FieldDiff {
	var diffs []FieldDiff
	oldValues := before.byKey()
	for _, member := range after {
		if old := oldValues[member.Key]; !old.Equal(member.Value) {
			diffs = append(diffs, FieldDiff{Field: prefix + member.Key, Before: old, After: member.Value})
		}
	}
	newValues := after.byKey()
	for _, member := range before {
		if newValues[member.Key] == "" {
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
		if !had || e.RetypesSecretIn(cell.Column) || !e.Kind.sameCell(cell.Column, old, cell.Value) {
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
