package models

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Action is what an operation does to its item.
type Action string

// The actions.
const (
	Put    Action = "put"
	Delete Action = "delete"
)

// Op is one operation of a change, as its author writes it.
type Op struct {
	Action Action `json:"op"`
	Kind   Kind   `json:"kind"`
	// ID is the item's id. To get the next free one, leave it out or give a
	// placeholder such as "$clicks", which other operations can use for that id.
	ID JSON `json:"id,omitempty"`
	// Value has an item's shape. Each field given replaces the old one whole.
	Value Object `json:"value,omitempty"`
	// Base is the revision that the author was looking at. If the item has changed
	// since, the operation is a conflict. 0 insists that the item is new.
	Base *int64 `json:"base_revision,omitempty"`
}

// PutOp returns an operation that sets some fields of an item.
func PutOp(ref Ref, value Object) Op {
	return Op{Action: Put, Kind: ref.Kind, ID: Integer(ref.ID), Value: value}
}

// DeleteOp returns an operation that deletes an item.
func DeleteOp(ref Ref) Op { return Op{Action: Delete, Kind: ref.Kind, ID: Integer(ref.ID)} }

// Placeholder returns the name in an id such as "$clicks".
func Placeholder(id JSON) (string, bool) {
	return id.Text(), id.IsString() && strings.HasPrefix(id.Text(), "$")
}

// OpPath locates an operation, or a field of its value, in a request.
func OpPath(index int, field string) string {
	path := "ops[" + strconv.Itoa(index) + "]"
	if field != "" {
		path += ".value." + field
	}
	return path
}

// NewItem returns an item that has only its id, for [Table.Patch] to fill in. The
// columns that routers read are spelt out, because a site's defaults for them may be traps.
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
	item, report := base.Clone(), Report{Ref: base.Ref()}
	if key, repeated := fields.repeatedKey(); repeated {
		report.Fail(CodeInvalid, key, Say("%s is given twice", key))
	}
	for _, field := range fields {
		if meta := metaFieldNamed(field.Key); meta != nil {
			if why := meta.set(&item.Meta, field.Value); !why.IsZero() {
				report.Fail(CodeInvalid, field.Key, why)
			}
		} else if column := t.Column(field.Key); column != nil {
			t.patchColumn(&report, item, shown, column, field.Value)
		} else if field.Key != FieldRevision {
			report.Fail(CodeUnknownField, field.Key, Say("there is no field %q; the fields are %s", field.Key, strings.Join(t.Fields(), ", ")))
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
	spec := t.Kind.Spec()
	value, why := t.parseValue(column, given)
	if !why.IsZero() {
		report.Fail(CodeInvalid, column.Name, why)
		return
	}
	value, typed, ok := unmask(column.Name, value, shown)
	item.setTyped(column.Name, typed)
	old, had := item.Row.Lookup(column.Name)
	mayCompare := had && len(typed) == 0
	asShown := column.Name == spec.Config && !utf8.ValidString(old.Text) && Quote(old.Text).Text() == value.Text // with U+FFFD
	switch {
	case !ok:
		report.Fail(CodeMaskWithoutValue, column.Name, Say("%s holds a masked secret that matches no stored one; give the real value", column.Name))
	case mayCompare && (asShown || t.Same(column, old, value)): // keep the stored bytes
	case column.Name == spec.Key:
		report.Fail(CodeInvalid, column.Name, Say("%s must equal the operation's id; to renumber an item, delete it and put a new one", column.Name))
	case column.Upkeep == Always, column.Upkeep == OnInsert && had:
		report.Fail(CodeInvalid, column.Name, Say("the database maintains %s itself; leave it out", column.Name))
	default:
		item.Row = item.Row.set(column.Name, value)
	}
}

// parseValue reads what a request gives for a column.
func (t *Table) parseValue(column *Column, given JSON) (Value, Message) {
	spec := t.Kind.Spec()
	switch {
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
	if value := valueOf(given, false); given.IsObject() && value.Text != string(given.Compact()) {
		return value, Message{} // base64
	}
	return Value{}, Say("%s must be text", column.Name)
}

// parseDocument takes JSON as itself, or its text in a string, which is how broken JSON travels.
func parseDocument(column *Column, given JSON) (Value, Message) {
	if !given.IsObject() && !given.IsArray() && !given.IsString() {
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
	if column.Type == ColumnDecimal || column.Type == ColumnFloat {
		if !number.IsNumber() {
			return Value{}, Say("%s must be a number", column.Name)
		}
	} else if !number.IsNumber() || strings.ContainsAny(text, ".eE") {
		return Value{}, Say("%s must be a whole number", column.Name)
	}
	return Value{Text: text, Type: TypeNumber}, Message{}
}
