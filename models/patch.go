package models

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// NewItem returns an item that has only its id, for [Table.Patch] to fill in. The columns
// that routers read get neutral values, because a site's defaults for them could change what is read.
func (t *Table) NewItem(id int64, meta Meta) *Item {
	spec := t.Kind.Spec()
	item := &Item{Kind: t.Kind, ID: id, Meta: meta, Row: make(Row, 0, len(t.Columns))}
	for _, name := range spec.Columns {
		switch {
		case name == spec.Key:
			item.Row = item.Row.set(name, Int(id))
		case name == ColRegisterType:
			item.Row = item.Row.set(name, Int(TribeFeature))
		case name == ColKeyPrefix, name == ColKeySuffix:
			item.Row = item.Row.set(name, Text(""))
		case name == ColMembers:
			item.Row = item.Row.set(name, membersValue(nil))
		case t.Column(name).Nullable:
			item.Row = item.Row.set(name, Value{})
		case name == spec.Config:
			item.Row = item.Row.set(name, Text("{}"))
		}
	}
	return item
}

// Patch returns base with the given fields replaced, and what is wrong with their
// names and types. A mask stands for the secret in the same place in shown, which is
// the version of the item that the author was shown.
func (t *Table) Patch(base, shown *Item, fields Object) (*Item, []Problem) {
	item := base.Clone()
	report := Report{Ref: base.Ref()}
	if key, repeated := fields.repeatedKey(); repeated {
		report.Fail(CodeInvalid, key, Say("%s is given twice", key))
	}
	for _, field := range fields {
		if meta := metaFieldNamed(field.Key); meta != nil {
			if why := meta.set(&item.Meta, field.Value); !why.IsZero() {
				report.Fail(CodeInvalid, field.Key, why)
			}
			continue
		}
		if column := t.Column(field.Key); column != nil {
			t.patchColumn(&report, item, shown, column, field.Value)
			continue
		}
		if field.Key != FieldRevision {
			why := Say("there is no field %q; the fields are %s", field.Key, strings.Join(t.Fields(), ", "))
			report.Fail(CodeUnknownField, field.Key, why)
			break // one is enough to act on, and a request may hold a million
		}
	}
	item.detach(base)
	return item, report.Problems
}

// Fields lists what a change can set on the table's items: columns, then metadata.
func (t *Table) Fields() []string {
	var names []string
	for _, column := range t.Columns {
		if column.Upkeep == "" {
			names = append(names, column.Name)
		}
	}
	return append(names, MetaFields()...)
}

func (t *Table) patchColumn(report *Report, item, shown *Item, column *Column, given JSON) {
	name := column.Name
	value, why := t.parseValue(column, given)
	if !why.IsZero() {
		report.Fail(CodeInvalid, name, why)
		return
	}
	value, typed, why := unmask(name, value, shown)
	item.setTyped(name, typed)
	if !why.IsZero() {
		report.Fail(CodeMaskWithoutValue, name, why)
		return
	}
	// A typed secret is never compared with the stored one; see [Typing].
	old, had := item.Row.Lookup(name)
	if had && len(typed) == 0 && t.isUnchanged(column, old, value) {
		return // the stored bytes stay
	}
	switch {
	case name == t.Kind.Spec().Key:
		why := Say("%s must equal the operation's id; to renumber an item, delete it and put a new one", name)
		report.Fail(CodeInvalid, name, why)
	case column.Upkeep == Always, column.Upkeep == OnInsert && had:
		report.Fail(CodeInvalid, name, Say("the database maintains %s itself; leave it out", name))
	default:
		item.Row = item.Row.set(name, value)
	}
}

// isUnchanged reports whether a request gives a column the value that it has. A config that is
// not UTF-8 is shown with U+FFFD for its bad bytes, and comes back so.
func (t *Table) isUnchanged(column *Column, stored, given Value) bool {
	isGarbledConfig := column.Name == t.Kind.Spec().Config && !utf8.ValidString(stored.Text)
	if isGarbledConfig && Quote(stored.Text).Text() == given.Text {
		return true
	}
	return t.Same(column, stored, given)
}

// parseValue reads what a request gives for a column.
func (t *Table) parseValue(column *Column, given JSON) (Value, Message) {
	spec := t.Kind.Spec()
	switch {
	case t.Kind == FeatureSet && column.Name == ColMembers:
		return parseMembers(given)
	case given.IsNull():
		return Value{}, Message{}
	case len(given) > MaxConfigBytes:
		return Value{}, Say("%s takes %s bytes, and the limit is %s", column.Name, len(given), MaxConfigBytes)
	case column.Name == spec.Config || column.Type == ColumnJSON:
		return parseDocument(column, given)
	case column.IsNumeric() || slices.Contains(spec.Integers, column.Name):
		return parseNumber(column, given)
	case given.IsString():
		return Text(given.Text()), Message{}
	}
	if value, ok := bytesOf(given); ok {
		return value, Message{}
	}
	return Value{}, Say("%s must be text", column.Name)
}

// parseDocument reads a JSON column. It is given as itself or, if it may be broken, as its text in a string.
func parseDocument(column *Column, given JSON) (Value, Message) {
	if !given.isContainer() && !given.IsString() {
		return Value{}, Say("%s must be a JSON object", column.Name)
	}
	value := valueOf(given, true)
	if JSON(value.Text).Depth() > MaxConfigDepth {
		return Value{}, Say("%s is nested more than %s levels deep", column.Name, MaxConfigDepth)
	}
	return value, Message{}
}

func parseNumber(column *Column, given JSON) (Value, Message) {
	text := Narrow(strings.TrimSpace(given.Text()))
	if n, ok := ParseID(text); ok {
		return Int(n), Message{}
	}
	number, _ := ParseJSON(text)
	takesFractions := column.Type == ColumnDecimal || column.Type == ColumnFloat
	isWhole := number.IsNumber() && !strings.ContainsAny(text, ".eE")
	switch {
	case takesFractions && !number.IsNumber():
		return Value{}, Say("%s must be a number", column.Name)
	case !takesFractions && !isWhole:
		return Value{}, Say("%s must be a whole number", column.Name)
	}
	return Value{Text: text, Type: TypeNumber}, Message{}
}
