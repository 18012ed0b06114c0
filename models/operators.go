package models

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Limits that bound what operators cost.
const (
	MaxOperators      = 8
	MaxOperatorsChars = 1000
	MaxRows           = 10_000 // in one list
	MaxRowFields      = 32
)

const (
	// ListSeparator joins the values of a list that has one field.
	ListSeparator = "|"
	// ListField is what operators call that field.
	ListField = "value"
)

// Operators rework a list between reading and converting it. They are written as in
// "distinct cityId | filter cityId != {departCityId} | sort score desc | limit 10".
type Operators []operator

type operator struct {
	name, field string
	holds       func(order int) bool // filter
	operand     Template             // filter
	descending  bool                 // sort
	count       int                  // limit
}

var (
	operatorWord = regexp.MustCompile(`"(?:\\.|[^"\\])*"|[<>!=]=?|[^\s|<>!="]+|\S`)
	comparisons  = map[string]func(order int) bool{
		"=": func(o int) bool { return o == 0 }, "==": func(o int) bool { return o == 0 }, "!=": func(o int) bool { return o != 0 },
		"<": func(o int) bool { return o < 0 }, "<=": func(o int) bool { return o <= 0 },
		">": func(o int) bool { return o > 0 }, ">=": func(o int) bool { return o >= 0 },
	}
)

// ParseOperators reads the operators of a registration, or says why it cannot.
func ParseOperators(text string) (Operators, Message) {
	if why := CheckText(KeyOperators, text, MaxOperatorsChars); !why.IsZero() {
		return nil, why
	}
	var operators Operators
	for words := operatorWord.FindAllString(text, -1); len(words) > 0; {
		end := slices.Index(words, "|")
		if end < 0 {
			end = len(words)
		}
		op, ok := parseOperator(words[:end])
		if !ok {
			return nil, Say("%q is not an operator; write distinct FIELD, filter FIELD != VALUE, sort FIELD desc or limit COUNT", strings.Join(words[:end], " "))
		}
		if why := op.operand.Check(); !why.IsZero() {
			return nil, why
		}
		operators, words = append(operators, op), words[min(end+1, len(words)):]
	}
	if len(operators) > MaxOperators {
		return nil, Say("there are %s operators, and the limit is %s", len(operators), MaxOperators)
	}
	return operators, Message{}
}

func parseOperator(words []string) (operator, bool) {
	if len(words) < 2 || slices.Contains(words, `"`) {
		return operator{}, false
	}
	op, rest := operator{name: words[0], field: unquote(words[1])}, words[2:]
	switch op.name {
	case "distinct":
		return op, len(rest) == 0
	case "filter":
		if len(rest) == 2 {
			op.holds, op.operand = comparisons[rest[0]], Template(unquote(rest[1]))
		}
		return op, op.holds != nil
	case "sort":
		direction := strings.Join(rest, " ")
		op.descending = direction == "desc"
		return op, op.descending || direction == "asc" || direction == ""
	case "limit":
		count, err := strconv.Atoi(op.field)
		return operator{name: op.name, count: count}, err == nil && count > 0 && len(rest) == 0
	}
	return op, false
}

func unquote(word string) string {
	if quoted, _ := ParseJSON(word); quoted.IsString() {
		return quoted.Text()
	}
	return word
}

// Fields lists the fields of a row that the operators look at.
func (o Operators) Fields() []string {
	var fields []string
	for _, op := range o {
		if op.field != "" {
			fields = appendNew(fields, op.field)
		}
	}
	return fields
}

// Names lists what the operators take from the request.
func (o Operators) Names() []string {
	var names []string
	for _, op := range o {
		names = appendNew(names, op.operand.Names()...)
	}
	return names
}

// listRow is one row of a list, with the field that the current operator looks at.
type listRow struct {
	text   string
	fields Object
	cell   listCell
}

// Apply runs the operators on a JSON array, or on values joined with "|", and returns
// the same form. value fills the names in a filter.
func (o Operators) Apply(list string, value func(name string) string) (string, Message) {
	if len(o) == 0 || list == "" {
		return list, Message{}
	}
	rows, isJSON := splitList(list)
	if len(rows) > MaxRows {
		return "", Say("the list has more than %s rows", MaxRows)
	}
	for _, op := range o {
		if op.field != "" && !pickField(rows, op.field) {
			return "", Say("the rows have no field %q", op.field)
		}
		rows = op.apply(rows, value)
	}
	texts := make([]string, len(rows))
	for i, row := range rows {
		texts[i] = row.text
	}
	if isJSON {
		return "[" + strings.Join(texts, ",") + "]", Message{}
	}
	return strings.Join(texts, ListSeparator), Message{}
}

// splitList stops one row past the limit.
func splitList(list string) (rows []listRow, isJSON bool) {
	if array, _ := ParseJSON(list); array.IsArray() {
		for element := range array.Elements() {
			row := listRow{text: string(element), fields: element.Object()}
			if row.fields == nil {
				row.fields = Object{{ListField, element}}
			}
			if rows = append(rows, row); len(rows) > MaxRows {
				break
			}
		}
		return rows, true
	}
	for _, text := range strings.SplitN(list, ListSeparator, MaxRows+1) {
		rows = append(rows, listRow{text: text, fields: Object{{ListField, Quote(text)}}})
	}
	return rows, false
}

// pickField fails if there are rows and none has the field, which is a misspelling.
func pickField(rows []listRow, field string) bool {
	found := len(rows) == 0
	for i := range rows {
		value := rows[i].fields.Get(field)
		rows[i].cell, found = listCellOf(value.Text()), found || value != ""
	}
	return found
}

func (op operator) apply(rows []listRow, value func(name string) string) []listRow {
	switch op.name {
	case "distinct":
		seen := make(map[string]bool, len(rows))
		return slices.DeleteFunc(rows, func(row listRow) bool {
			repeated := seen[row.cell.text]
			seen[row.cell.text] = true
			return repeated
		})
	case "filter":
		operand := listCellOf(op.operand.fill(value))
		return slices.DeleteFunc(rows, func(row listRow) bool { return !op.holds(row.cell.compare(operand)) })
	case "sort":
		slices.SortStableFunc(rows, func(a, b listRow) int {
			if op.descending {
				a, b = b, a
			}
			return a.cell.compare(b.cell)
		})
		return rows
	}
	return rows[:min(len(rows), op.count)]
}

// listCell orders text before numbers, so that a row without a score comes last in a ranking.
type listCell struct {
	text   string
	number float64 // NaN for text
	whole  int64   // tells apart long ids that round to one float
}

func listCellOf(text string) listCell {
	cell := listCell{text: text, number: math.NaN()}
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		cell.number = number
	}
	if cell.whole, _ = strconv.ParseInt(text, 10, 64); cell.whole == 0 && math.Abs(cell.number) < math.MaxInt64 {
		cell.whole = int64(cell.number)
	}
	return cell
}

func (c listCell) compare(other listCell) int {
	if math.IsNaN(c.number) && math.IsNaN(other.number) {
		return strings.Compare(c.text, other.text)
	}
	return cmp.Or(cmp.Compare(c.number, other.number), cmp.Compare(c.whole, other.whole))
}
