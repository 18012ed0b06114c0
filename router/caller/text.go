package caller

import (
	"slices"

	"github.com/featreg/featreg/router/internal/exact"
)

// AsText returns the table as JSON and Parquet can hold it: a value with bytes that are not UTF-8 is
// [Unconvertible], and its registration is named in the errors. The table itself stays as it is.
func (t *Table) AsText() *Table {
	text := t
	for i, column := range t.Columns {
		cleaned := column.asText()
		if cleaned == column {
			continue
		}
		if text == t {
			text = &Table{Columns: slices.Clone(t.Columns), Errors: slices.Clone(t.Errors), call: t.call}
		}
		text.Columns[i] = cleaned
		if column.Err == nil {
			text.Errors = append(text.Errors, cleaned.failure())
		}
	}
	return text
}

// asText returns the column itself if all its values are text, and else a copy without the others.
func (c *Column) asText() *Column {
	if c.values == nil {
		return c
	}
	positions := c.values.notText()
	loaded := onlyText(c.loaded)
	if len(positions) == 0 && len(loaded) == len(c.loaded) {
		return c
	}
	cleaned := *c
	cleaned.loaded = loaded
	cleaned.Outcomes = slices.Clone(c.Outcomes)
	for _, position := range positions {
		cleaned.Outcomes[position] = Unconvertible
	}
	if cleaned.Err == nil {
		cleaned.Err = exact.ErrNotText
	}
	return &cleaned
}

// onlyText returns those of a loader's values that are text, and whose keys are.
func onlyText(loaded map[string]any) map[string]any {
	if loaded == nil || isOwnText(loaded) {
		return loaded
	}
	kept := map[string]any{}
	for key, value := range loaded {
		if isOwnText(key) && isOwnText(value) {
			kept[key] = value
		}
	}
	return kept
}
