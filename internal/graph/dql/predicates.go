package dql

import (
	"slices"
	"strings"
)

// Predicates returns those that the query reads, sorted. A reverse edge such as ~purchased is one of its own,
// as it is for Dgraph's ACLs.
func (q *Query) Predicates() []string {
	var names []string
	for i, t := range q.tokens {
		name := strings.Trim(t.text, "<>")
		start := i
		if q.textAt(i-1) == "~" {
			name = "~" + name
			start--
		}
		isName := namePattern.MatchString(t.text) || len(t.text) > 1 && t.text[0] == '<'
		if isName && !t.local && name != "uid" && q.standsForPredicate(start, i) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// standsForPredicate judges a name by the tokens before its start and after its end.
func (q *Query) standsForPredicate(start, end int) bool {
	t := q.tokens[end]
	before, after := q.textAt(start-1), q.textAt(end+1)
	switch {
	case len(t.within) < 2, slices.Contains(t.within, "facets"), slices.Contains(t.within, "math"):
		return false
	case after == ":", strings.EqualFold(t.text, "as"), q.followsAt(start):
		return false
	case t.function() == "{": // a field of a block, which may have arguments
		functions := []string{"count", "val", "min", "max", "sum", "avg", "math", "expand", "checkpwd"}
		return after != "(" || !slices.Contains(functions, strings.ToLower(t.text))
	case after == "(":
		return false
	case before == ":":
		return q.textAt(start-2) == "orderasc" || q.textAt(start-2) == "orderdesc"
	default: // a function's first argument
		takeOtherNames := []string{"uid", "val", "len", "type", "expand"}
		return before == "(" && !slices.Contains(takeOtherNames, t.function())
	}
}

// followsAt reports whether a token is a directive, or one of the languages in name@zh:en.
func (q *Query) followsAt(i int) bool {
	for q.textAt(i-1) == ":" {
		i -= 2
	}
	return q.textAt(i-1) == "@"
}
