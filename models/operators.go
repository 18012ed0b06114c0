package models

import (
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
	maxRowFields      = 32
)

const (
	// ListSeparator joins the values of a list that has one field.
	ListSeparator = "|"
	// ListField is what operators call that field.
	ListField = "value"
)

// Operators rework a list between reading and converting it. They are written as in
// "distinct cityId | filter cityId != {departCityId} | sort score desc | limit 10". The router runs them.
type Operators []Operator

// Operator is one step of [Operators].
type Operator struct {
	Name string // distinct, filter, sort or limit
	// Field is the one that it uses of each row. A limit has none.
	Field string

	Comparison string   // of a filter, such as "!="
	Operand    Template // of a filter
	Descending bool     // of a sort
	Count      int      // of a limit
}

var (
	// operatorWord matches a quoted string, a comparison, a bare word, or any other character.
	operatorWord = regexp.MustCompile(`"(?:\\.|[^"\\])*"|[<>!=]=?|[^\s|<>!="]+|\S`)
	comparisons  = []string{"=", "==", "!=", "<", "<=", ">", ">="}
)

// ParseOperators reads the operators of a registration, or says why it cannot.
func ParseOperators(text string) (Operators, Message) {
	if why := CheckText(KeyOperators, text, MaxOperatorsChars); !why.IsZero() {
		return nil, why
	}
	var operators Operators
	rest := operatorWord.FindAllString(text, -1)
	for len(rest) > 0 {
		var words []string
		words, rest = cutAtPipe(rest)
		op, ok := parseOperator(words)
		if !ok {
			return nil, Say(
				"%q is not an operator; write distinct FIELD, filter FIELD != VALUE, sort FIELD desc or limit COUNT",
				strings.Join(words, " "))
		}
		if why := op.Operand.Check(); !why.IsZero() {
			return nil, why
		}
		operators = append(operators, op)
	}
	if len(operators) > MaxOperators {
		return nil, Say("there are %s operators, and the limit is %s", len(operators), MaxOperators)
	}
	return operators, Message{}
}

func cutAtPipe(words []string) (before, after []string) {
	pipe := slices.Index(words, "|")
	if pipe < 0 {
		return words, nil
	}
	return words[:pipe], words[pipe+1:]
}

func parseOperator(words []string) (Operator, bool) {
	hasOpenQuote := slices.Contains(words, `"`)
	if len(words) < 2 || hasOpenQuote {
		return Operator{}, false
	}
	op := Operator{Name: words[0], Field: unquote(words[1])}
	rest := words[2:]
	switch op.Name {
	case "distinct":
		return op, len(rest) == 0
	case "filter":
		if len(rest) != 2 {
			return op, false
		}
		op.Comparison = rest[0]
		op.Operand = Template(unquote(rest[1]))
		return op, slices.Contains(comparisons, op.Comparison)
	case "sort":
		direction := strings.Join(rest, " ")
		op.Descending = direction == "desc"
		return op, op.Descending || direction == "asc" || direction == ""
	case "limit":
		count, err := strconv.Atoi(op.Field)
		return Operator{Name: op.Name, Count: count}, err == nil && count > 0 && len(rest) == 0
	}
	return op, false
}

func unquote(word string) string {
	if quoted, _ := ParseJSON(word); quoted.IsString() {
		return quoted.Text()
	}
	return word
}

// Fields lists the fields of a row that the operators use.
func (o Operators) Fields() []string {
	var fields []string
	for _, op := range o {
		if op.Field != "" {
			fields = appendNew(fields, op.Field)
		}
	}
	return fields
}

// Names lists what the operators take from the request.
func (o Operators) Names() []string {
	var names []string
	for _, op := range o {
		names = appendNew(names, op.Operand.Names()...)
	}
	return names
}
