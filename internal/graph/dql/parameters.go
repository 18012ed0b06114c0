package dql

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// IDParameter is where a query gets the id that is being read.
const IDParameter = "$id"

const stringType = "string"

// These match the tokens before the first brace, each followed by a blank.
var (
	headerPattern = regexp.MustCompile(
		`^(?:query (?:[\pL\pN_.]+ )?(?:\( \$\w+ : \w+ (?:! )?(?:, \$\w+ : \w+ (?:! )?)*\) )?)?$`)
	headerParameter = regexp.MustCompile(`(\$\w+) : (\w+) `)
	headerDefault   = regexp.MustCompile(`^query .*(\$\w+) : \w+ = `)
)

// parseHeader returns the type of each parameter that a query's header names. It need not name any.
func parseHeader(tokens []token) (map[string]string, error) {
	var header strings.Builder
	for _, t := range tokens {
		header.WriteString(t.text + " ")
	}
	if match := headerDefault.FindStringSubmatch(header.String()); match != nil {
		return nil, &Error{Reason: DefaultInHeader, Subject: match[1]}
	}
	if !headerPattern.MatchString(header.String()) {
		return nil, &Error{Reason: NotOneQuery}
	}
	types := map[string]string{}
	for _, match := range headerParameter.FindAllStringSubmatch(header.String(), -1) {
		types[match[1]] = match[2]
	}
	return types, nil
}

func (t token) isParameter() bool { return strings.HasPrefix(t.text, "$") }

func (q *Query) uses(parameter string) bool {
	return slices.ContainsFunc(q.tokens, func(t token) bool { return t.text == parameter })
}

// checkPlaces checks what holds for parameters of any type.
func (q *Query) checkPlaces() error {
	for _, t := range q.tokens {
		// There Dgraph would read the caller's value as a pattern, or as a list of any nodes.
		if function := t.function(); t.isParameter() && (function == "regexp" || function == "uid") {
			return &Error{Reason: WrongPlace, Subject: t.text, Function: function}
		}
	}
	if !q.uses(IDParameter) {
		return &Error{Reason: IDUnused}
	}
	return nil
}

// CheckParameters refuses a query unless it uses just the declared parameters beside the id.
// declared has the type of each, by its name with the $.
func (q *Query) CheckParameters(declared map[string]string) error {
	types := map[string]string{IDParameter: stringType}
	maps.Copy(types, declared)
	for i, t := range q.tokens {
		if !t.isParameter() {
			continue
		}
		if types[t.text] == "" {
			return &Error{Reason: Undeclared, Subject: t.text}
		}
		// Text has no bounds, so it must not choose a predicate, an order or the size of a page.
		if before := q.textAt(i - 1); declared[t.text] == stringType && before != "," && before != "[" {
			return &Error{Reason: TextNotAValue, Subject: t.text}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(q.header)) {
		if types[name] == "" {
			return &Error{Reason: Undeclared, Subject: name}
		}
		if types[name] != q.header[name] {
			return &Error{Reason: OtherType, Subject: name, Type: types[name]}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		if !q.uses(name) {
			return &Error{Reason: Unused, Subject: name}
		}
	}
	return nil
}

// Shared returns the variable that stands for a declared parameter in all copies of a query.
// No copy's id has such a name.
func Shared(parameter string) string { return "$p_" + strings.TrimPrefix(parameter, "$") }
