package models

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/featreg/featreg/internal/decimal"
)

// ValueType tells NULL from text from a number.
type ValueType uint8

// The types of [Value]. Their numbers are stored in history.
const (
	TypeNull ValueType = iota
	TypeText
	TypeNumber
)

// Value is the exact content of one column, as the database prints it. The zero Value is NULL.
type Value struct {
	Text string
	Type ValueType
}

// Text returns a text value.
func Text(text string) Value { return Value{Text: text, Type: TypeText} }

// Int returns a whole number as a value.
func Int(n int64) Value { return Value{Text: strconv.FormatInt(n, 10), Type: TypeNumber} }

// IsNull reports whether the value is NULL, which the empty string is not.
func (v Value) IsNull() bool { return v.Type == TypeNull }

// Int reads the value as a whole number.
func (v Value) Int() (int64, bool) {
	if v.Text == "" {
		return 0, false
	}
	n, err := strconv.ParseInt(v.Text, 10, 64)
	return n, err == nil
}

// Document returns the JSON object or array that the value holds, or "".
func (v Value) Document() JSON {
	start := JSON(strings.TrimLeft(v.Text, jsonBlanks))
	if !start.isContainer() || !utf8.ValidString(v.Text) {
		return ""
	}
	document, _ := ParseJSON(v.Text)
	return document
}

// Equal compares numbers by value and everything else byte for byte.
func (v Value) Equal(other Value) bool {
	if v.Text == other.Text {
		return v.IsNull() == other.IsNull()
	}
	return v.Type == TypeNumber && other.Type == TypeNumber && decimal.Parse(v.Text) == decimal.Parse(other.Text)
}

// equalAsJSON is Equal, except that a reformatted document is the same document.
func (v Value) equalAsJSON(other Value) bool {
	if v.Equal(other) {
		return true
	}
	document := v.Document()
	return document != "" && document.Equal(other.Document())
}

// base64Key marks bytes that are not text, which a JSON string cannot carry.
const base64Key = "base64"

// appendJSON writes the value. In a JSON column a document stands as itself, and
// anything else, such as broken JSON, as a string.
func (v Value) appendJSON(out []byte, inJSONColumn bool) []byte {
	switch {
	case v.IsNull():
		return append(out, jsonNull...)
	case v.Type == TypeNumber:
		return append(out, v.Text...)
	case inJSONColumn:
		if document := v.Document(); document != "" {
			return append(out, document.Compact()...)
		}
	case !utf8.ValidString(v.Text):
		encoded := base64.StdEncoding.EncodeToString([]byte(v.Text))
		return append(out, Object{{Key: base64Key, Value: Quote(encoded)}}.JSON()...)
	}
	return appendQuoted(out, v.Text)
}

// valueOf is the inverse of appendJSON.
func valueOf(j JSON, inJSONColumn bool) Value {
	switch {
	case j.IsNull():
		return Value{}
	case j.IsNumber():
		return Value{Text: string(j), Type: TypeNumber}
	case j.IsString():
		return Text(j.Text())
	case !inJSONColumn:
		if value, ok := bytesOf(j); ok {
			return value
		}
	}
	return Text(string(j.Compact()))
}

// bytesOf reads a value that is written as {"base64": "…"}.
func bytesOf(j JSON) (Value, bool) {
	object := j.Object()
	if len(object) != 1 || object[0].Key != base64Key {
		return Value{}, false
	}
	data, err := base64.StdEncoding.DecodeString(object[0].Value.Text())
	if err != nil {
		return Value{}, false
	}
	return Text(string(data)), true
}

// Cell is one column of a [Row].
type Cell struct {
	Column string
	Value  Value
}

// Row is a table row. A column that it lacks is one for the database to fill in.
type Row []Cell

// Lookup returns a column's value, and whether the row has that column.
func (r Row) Lookup(column string) (Value, bool) {
	for i := range r {
		if r[i].Column == column {
			return r[i].Value, true
		}
	}
	return Value{}, false
}

// Get returns a column's value, or NULL.
func (r Row) Get(column string) Value {
	value, _ := r.Lookup(column)
	return value
}

// With returns a copy of the row with one column set.
func (r Row) With(column string, value Value) Row {
	return slices.Clone(r).set(column, value)
}

// set is With for a row that nobody else holds: it may modify it.
func (r Row) set(column string, value Value) Row {
	for i := range r {
		if r[i].Column == column {
			r[i].Value = value
			return r
		}
	}
	return append(r, Cell{Column: column, Value: value})
}
