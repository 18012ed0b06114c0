package tables

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/featreg/featreg/internal/decimal"
	"github.com/featreg/featreg/models"
)

// CheckFit returns why a table could not store exactly what an edit writes.
func CheckFit(table *models.Table, edit models.Edit) []models.Problem {
	if edit.After == nil {
		return nil
	}
	stored := edit.Stored()
	if stored != nil && edit.RetypesSecret() {
		// A typed secret is checked even if it is the stored one, or the checks would confirm a guess.
		isRetyped := func(cell models.Cell) bool { return edit.RetypesSecretIn(cell.Column) }
		stored = stored.Clone()
		stored.Row = slices.DeleteFunc(stored.Row, isRetyped)
	}
	report := models.Report{Ref: edit.Ref()}
	for _, cell := range table.Writes(stored, edit.After) {
		column := table.Column(cell.Column)
		why := fitValue(column, cell.Value)
		if why.IsZero() {
			continue
		}
		if edit.After.Masked().Row.Get(cell.Column) != edit.After.Row.Get(cell.Column) {
			why = explainWithoutQuoting(column, cell.Value)
		}
		report.Fail(models.CodeDoesNotFit, cell.Column, why)
	}
	if stored != nil {
		return report.Problems
	}
	for i := range table.Columns {
		column := &table.Columns[i]
		if _, given := edit.After.Row.Lookup(column.Name); !given && column.Required() {
			why := models.Say("%s is required: its column is NOT NULL and has no default", column.Name)
			report.Fail(models.CodeRequired, column.Name, why)
		}
	}
	return report.Problems
}

// explainWithoutQuoting says why a column refuses a value that holds a secret. Unlike
// fitValue it gives neither the value's length nor any of its characters.
func explainWithoutQuoting(c *models.Column, value models.Value) models.Message {
	relaxed := *c
	relaxed.MaxChars, relaxed.MaxBytes = 0, 0
	if fitValue(&relaxed, value).IsZero() {
		return models.Say("%s is longer than its column, %s, holds", c.Name, c.SQLType)
	}
	relaxed.RuneBytes = nil
	if why := fitValue(&relaxed, value); !why.IsZero() {
		return why
	}
	return models.Say("%s holds a character that its column's character set, %s, cannot store", c.Name, c.Charset)
}

// fitValue, like each of the functions below, returns why a column cannot hold a value exactly, or nothing.
func fitValue(c *models.Column, value models.Value) models.Message {
	if value.IsNull() {
		if c.Nullable {
			return models.Message{}
		}
		return models.Say("%s cannot be empty: its column is NOT NULL", c.Name)
	}
	switch c.Type {
	case models.ColumnInteger:
		return fitInteger(c, value.Text)
	case models.ColumnDecimal, models.ColumnFloat:
		return fitFraction(c, value.Text)
	case models.ColumnDate, models.ColumnDateTime:
		return fitTime(c, value.Text)
	case models.ColumnEnum:
		if !slices.Contains(c.Options, value.Text) {
			return models.Say("%s must be one of %s", c.Name, strings.Join(c.Options, ", "))
		}
	case models.ColumnJSON:
		return fitJSON(c, value.Text)
	case models.ColumnText:
		return fitText(c, value.Text)
	case models.ColumnBinary:
		return fitSize(c, len(value.Text))
	case models.ColumnOther:
	}
	return models.Message{}
}

func fitInteger(c *models.Column, text string) models.Message {
	var lowest int64
	var highest uint64 = math.MaxUint64 >> (64 - c.Bits)
	var err error
	if c.Unsigned {
		_, err = strconv.ParseUint(text, 10, c.Bits)
	} else {
		_, err = strconv.ParseInt(text, 10, c.Bits)
		highest /= 2
		lowest = -int64(highest) - 1
	}
	if err != nil {
		return models.Say("%s is %s, but its column, %s, holds whole numbers from %s to %s",
			c.Name, text, c.SQLType, lowest, highest)
	}
	return models.Message{}
}

// floatDigits is how many digits MySQL prints of a FLOAT.
const floatDigits = 6

func fitFraction(c *models.Column, text string) models.Message {
	if !holdsFraction(c, text) {
		return models.Say("%s is %s, which its column, %s, cannot hold exactly", c.Name, text, c.SQLType)
	}
	return models.Message{}
}

func holdsFraction(c *models.Column, text string) bool {
	number := decimal.Parse(text)
	beforePoint := len(number.Digits) + number.Exponent
	afterPoint := -number.Exponent
	switch {
	case number.Negative && c.Unsigned:
		return false
	case c.Digits > 0 && (afterPoint > c.Scale || beforePoint > c.Digits-c.Scale):
		return false
	case c.Type == models.ColumnFloat:
		isPrintedWhole := c.Bits == 64 || len(number.Digits) <= floatDigits
		return isPrintedWhole && isExactFloat(text, c.Bits)
	}
	return true
}

func isExactFloat(text string, bits int) bool {
	float, err := strconv.ParseFloat(text, bits)
	return err == nil && decimal.Parse(strconv.FormatFloat(float, 'e', -1, bits)) == decimal.Parse(text)
}

func fitTime(c *models.Column, text string) models.Message {
	layout := time.DateOnly
	if c.Type == models.ColumnDateTime {
		layout = strings.TrimSuffix(time.DateTime+"."+strings.Repeat("0", c.Scale), ".")
	}
	if len(text) == len(layout) && strings.HasPrefix(text, "0000-00-00") {
		return models.Message{} // old rows hold MySQL's zero date, and a revert must bring it back
	}
	if parsed, err := time.Parse(layout, text); err != nil || parsed.Format(layout) != text {
		return models.Say("%s must be written like %s", c.Name, layout)
	}
	return models.Message{}
}

func fitJSON(c *models.Column, text string) models.Message {
	document, err := models.ParseJSON(text)
	if err != nil {
		return models.Say("%s is not valid JSON: %s", c.Name, err)
	}
	if c.RoundsNumbers && holdsRoundedNumber(document) {
		return models.Say("%s holds a number that its JSON column would round; write it as a string", c.Name)
	}
	return fitText(c, text)
}

// holdsRoundedNumber reports whether a number anywhere in a value is neither a 64-bit integer nor a double.
func holdsRoundedNumber(value models.JSON) bool {
	if value.IsNumber() {
		_, signedErr := strconv.ParseInt(string(value), 10, 64)
		_, unsignedErr := strconv.ParseUint(string(value), 10, 64)
		return signedErr != nil && unsignedErr != nil && !isExactFloat(string(value), 64)
	}
	for element := range value.Elements() {
		if holdsRoundedNumber(element) {
			return true
		}
	}
	return false
}

func fitText(c *models.Column, text string) models.Message {
	if !utf8.ValidString(text) {
		return models.Say("%s holds bytes that are not text", c.Name)
	}
	if c.TrimsBlanks && strings.HasSuffix(text, " ") {
		return models.Say("%s ends in a blank, which its column, %s, would drop", c.Name, c.SQLType)
	}
	if chars := int64(utf8.RuneCountInString(text)); c.MaxChars > 0 && chars > c.MaxChars {
		return models.Say("%s has %s characters, but its column, %s, holds %s", c.Name, chars, c.SQLType, c.MaxChars)
	}
	if c.RuneBytes == nil {
		return fitSize(c, len(text))
	}
	size := 0
	for _, r := range text {
		width := c.RuneBytes(r)
		if width == 0 {
			return models.Say("%s holds %q, which its column's character set, %s, cannot store",
				c.Name, string(r), c.Charset)
		}
		size += width
	}
	return fitSize(c, size)
}

func fitSize(c *models.Column, size int) models.Message {
	if c.MaxBytes > 0 && int64(size) > c.MaxBytes {
		return models.Say("%s takes %s bytes, but its column, %s, holds %s", c.Name, size, c.SQLType, c.MaxBytes)
	}
	return models.Message{}
}
