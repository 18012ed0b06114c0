// Package operators runs a registration's operators on the list that was read. Package models parses them.
package operators

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/internal/exact"
)

// row is one row of a list.
type row struct {
	text   string
	fields models.Object
	// cell is the field that the current operator looks at.
	cell cell
}

// Apply runs the operators on a JSON array, or on values joined with "|", and returns the same
// form. valueOf fills the names in a filter.
func Apply(operators models.Operators, list string, valueOf func(name string) string) (string, error) {
	if len(operators) == 0 || list == "" {
		return list, nil
	}
	rows, isJSON := split(list)
	if !utf8.ValidString(list) || (isJSON && !exact.IsJSONText(list)) { // different rows would compare as equal
		return "", exact.ErrNotText
	}
	if len(rows) > models.MaxRows {
		return "", models.Refuse(models.Invalid, "the list has more than %s rows", models.MaxRows)
	}
	for _, op := range operators {
		if err := selectField(rows, op.Field); err != nil {
			return "", err
		}
		rows = apply(op, rows, valueOf)
	}
	texts := make([]string, len(rows))
	for i, r := range rows {
		texts[i] = r.text
	}
	if isJSON {
		return "[" + strings.Join(texts, ",") + "]", nil
	}
	return strings.Join(texts, models.ListSeparator), nil
}

// split stops one row past the limit.
func split(list string) (rows []row, isJSON bool) {
	if array, err := models.ParseJSON(list); err == nil && array.IsArray() {
		return splitArray(array), true
	}
	for _, text := range strings.SplitN(list, models.ListSeparator, models.MaxRows+1) {
		rows = append(rows, row{text: text, fields: oneField(models.Quote(text))})
	}
	return rows, false
}

func splitArray(array models.JSON) []row {
	var rows []row
	for element := range array.Elements() {
		fields := element.Object()
		if fields == nil {
			fields = oneField(element)
		}
		rows = append(rows, row{text: string(element), fields: fields})
		if len(rows) > models.MaxRows {
			break
		}
	}
	return rows
}

// oneField gives a plain value the name by which operators know it.
func oneField(value models.JSON) models.Object {
	return models.Object{{Key: models.ListField, Value: value}}
}

// selectField sets each row's cell. A field that no row has is taken for a misspelling.
func selectField(rows []row, field string) error {
	if field == "" || len(rows) == 0 {
		return nil
	}
	found := false
	for i := range rows {
		value := rows[i].fields.Get(field)
		rows[i].cell = cellOf(value.Text())
		if value != "" {
			found = true
		}
	}
	if !found {
		return models.Refuse(models.Invalid, "the rows have no field %q", field)
	}
	return nil
}

func apply(op models.Operator, rows []row, valueOf func(name string) string) []row {
	switch op.Name {
	case "distinct":
		seen := make(map[string]bool, len(rows))
		return slices.DeleteFunc(rows, func(r row) bool {
			repeated := seen[r.cell.text]
			seen[r.cell.text] = true
			return repeated
		})
	case "filter":
		operand := cellOf(op.Operand.Fill(valueOf))
		return slices.DeleteFunc(rows, func(r row) bool { return !holds(op.Comparison, r.cell.compare(operand)) })
	case "sort":
		slices.SortStableFunc(rows, func(a, b row) int {
			if op.Descending {
				return b.cell.compare(a.cell)
			}
			return a.cell.compare(b.cell)
		})
		return rows
	default: // limit
		return rows[:min(len(rows), op.Count)]
	}
}

// holds reports whether the result of [cell.compare] satisfies a filter's comparison.
func holds(comparison string, order int) bool {
	switch comparison {
	case "!=":
		return order != 0
	case "<":
		return order < 0
	case "<=":
		return order <= 0
	case ">":
		return order > 0
	case ">=":
		return order >= 0
	default: // = and ==
		return order == 0
	}
}
