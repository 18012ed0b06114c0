package models

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/featreg/featreg/internal/decimal"
)

// CheckFit returns why the table could not store exactly what an edit writes.
func (t *Table) CheckFit(edit Edit) []Problem {
	report := Report{Ref: edit.Ref()}
	stored := edit.Stored()
	if edit.After == nil {
		return nil
	}
	if stored != nil && edit.RetypesSecret() { // such a column is checked even if it holds the same
		stored = stored.Clone()
		stored.Row = slices.DeleteFunc(stored.Row, func(cell Cell) bool { return edit.RetypesSecretIn(cell.Column) })
	}
	for _, cell := range t.Writes(stored, edit.After) {
		if why := t.Column(cell.Column).Refuses(cell.Value); !why.IsZero() {
			report.Fail(CodeDoesNotFit, cell.Column, why)
		}
	}
	for i := range t.Columns {
		column := &t.Columns[i]
		if _, given := edit.After.Row.Lookup(column.Name); stored == nil && !given && column.Required() {
			report.Fail(CodeRequired, column.Name, Say("%s is required: its column is NOT NULL and has no default", column.Name))
		}
	}
	return report.Problems
}

// Refuses returns why the column cannot hold a value exactly, or the zero Message.
func (c *Column) Refuses(value Value) Message {
	if value.IsNull() {
		if c.Nullable {
			return Message{}
		}
		return Say("%s cannot be empty: its column is NOT NULL", c.Name)
	}
	switch c.Type {
	case ColumnInteger:
		return c.refusesInteger(value.Text)
	case ColumnDecimal, ColumnFloat:
		return c.refusesFraction(value.Text)
	case ColumnDate, ColumnDateTime:
		return c.refusesTime(value.Text)
	case ColumnEnum:
		if !slices.Contains(c.Options, value.Text) {
			return Say("%s must be one of %s", c.Name, strings.Join(c.Options, ", "))
		}
	case ColumnJSON:
		return c.refusesJSON(value.Text)
	case ColumnText:
		return c.refusesText(value.Text)
	case ColumnBinary:
		return c.refusesSize(len(value.Text))
	case ColumnOther:
	}
	return Message{}
}

func (c *Column) refusesInteger(text string) Message {
	if c.Unsigned {
		if _, err := strconv.ParseUint(text, 10, c.Bits); err != nil {
			return c.outOfRange(text, "0", strconv.FormatUint(math.MaxUint64>>(64-c.Bits), 10))
		}
	} else if _, err := strconv.ParseInt(text, 10, c.Bits); err != nil {
		highest := int64(math.MaxInt64 >> (64 - c.Bits))
		return c.outOfRange(text, strconv.FormatInt(-highest-1, 10), strconv.FormatInt(highest, 10))
	}
	return Message{}
}

func (c *Column) outOfRange(text, lowest, highest string) Message {
	return Say("%s is %s, but its column, %s, holds whole numbers from %s to %s", c.Name, text, c.SQLType, lowest, highest)
}

// floatDigits is how many digits MySQL prints of a FLOAT.
const floatDigits = 6

func (c *Column) refusesFraction(text string) Message {
	number := decimal.Parse(text)
	fits := !number.Negative || !c.Unsigned
	if c.Digits > 0 {
		fits = fits && -number.Exponent <= c.Scale && len(number.Digits)+number.Exponent <= c.Digits-c.Scale
	}
	if c.Type == ColumnFloat {
		fits = fits && fitsFloat(text, c.Bits) && (c.Bits == 64 || len(number.Digits) <= floatDigits)
	}
	if !fits {
		return Say("%s is %s, which its column, %s, cannot hold exactly", c.Name, text, c.SQLType)
	}
	return Message{}
}

func fitsFloat(text string, bits int) bool {
	float, err := strconv.ParseFloat(text, bits)
	return err == nil && decimal.Parse(strconv.FormatFloat(float, 'e', -1, bits)) == decimal.Parse(text)
}

func (c *Column) refusesTime(text string) Message {
	layout := time.DateOnly
	if c.Type == ColumnDateTime {
		layout = strings.TrimSuffix(time.DateTime+"."+strings.Repeat("0", c.Scale), ".")
	}
	if len(text) == len(layout) && strings.HasPrefix(text, "0000-00-00") {
		return Message{} // old rows hold MySQL's zero date, and a revert must bring it back
	}
	if parsed, err := time.Parse(layout, text); err != nil || parsed.Format(layout) != text {
		return Say("%s must be written like %s", c.Name, layout)
	}
	return Message{}
}

func (c *Column) refusesJSON(text string) Message {
	document, err := ParseJSON(text)
	if err != nil {
		return Say("%s is not valid JSON: %s", c.Name, err)
	}
	if c.RoundsNumbers && holdsRoundedNumber(document) {
		return Say("%s holds a number that its JSON column would round; write it as a string", c.Name)
	}
	return c.refusesText(text)
}

// holdsRoundedNumber reports whether a number anywhere in a value is neither a 64-bit integer nor a double.
func holdsRoundedNumber(value JSON) bool {
	if value.IsNumber() {
		_, signedErr := strconv.ParseInt(string(value), 10, 64)
		_, unsignedErr := strconv.ParseUint(string(value), 10, 64)
		return signedErr != nil && unsignedErr != nil && !fitsFloat(string(value), 64)
	}
	for element := range value.Elements() {
		if holdsRoundedNumber(element) {
			return true
		}
	}
	return false
}

func (c *Column) refusesText(text string) Message {
	if !utf8.ValidString(text) {
		return Say("%s holds bytes that are not text", c.Name)
	}
	if c.TrimsBlanks && strings.HasSuffix(text, " ") {
		return Say("%s ends in a blank, which its column, %s, would drop", c.Name, c.SQLType)
	}
	if chars := int64(utf8.RuneCountInString(text)); c.MaxChars > 0 && chars > c.MaxChars {
		return Say("%s has %s characters, but its column, %s, holds %s", c.Name, chars, c.SQLType, c.MaxChars)
	}
	if c.RuneBytes == nil {
		return c.refusesSize(len(text))
	}
	size := 0
	for _, r := range text {
		width := c.RuneBytes(r)
		if width == 0 {
			return Say("%s holds %q, which its column's character set, %s, cannot store", c.Name, string(r), c.Charset)
		}
		size += width
	}
	return c.refusesSize(size)
}

func (c *Column) refusesSize(size int) Message {
	if c.MaxBytes > 0 && int64(size) > c.MaxBytes {
		return Say("%s takes %s bytes, but its column, %s, holds %s", c.Name, size, c.SQLType, c.MaxBytes)
	}
	return Message{}
}
