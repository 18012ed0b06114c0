// Package dql reads the query and the path of a graph feature. It knows enough of Dgraph's query
// language to see that a query only reads, and to put many copies of one into a single request.
// The rest of the grammar is Dgraph's to judge.
//
// The rules in package models use it, so it imports nothing of ours.
package dql

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Limits on a query.
const (
	MaxBytes = 8 << 10
	MaxDepth = 32 // of brackets within brackets
)

var namePattern = regexp.MustCompile(`^[\pL_][\pL\pN_.]*$`)

// Query is a query that only reads, and takes the id as a parameter.
type Query struct {
	tokens []token  // between the outer braces
	blocks []string // the names of those that are in the answer
	// header has the type of each parameter that the header names.
	header map[string]string
}

// Parse reads a feature's query. Its error is an [*Error].
func Parse(text string) (*Query, error) {
	if len(text) > MaxBytes {
		return nil, &Error{Reason: TooLong, Subject: strconv.Itoa(len(text))}
	}
	tokens, err := scan(text)
	if err != nil {
		return nil, err
	}
	header, body, ok := split(tokens)
	if !ok {
		return nil, &Error{Reason: NotOneQuery}
	}
	types, err := parseHeader(header)
	if err != nil {
		return nil, err
	}
	q := &Query{tokens: body, header: types}
	if err := q.findBlocks(); err != nil {
		return nil, err
	}
	if err := q.checkPlaces(); err != nil {
		return nil, err
	}
	q.findVariables()
	return q, nil
}

// split returns the tokens before the outer braces and those between them, if nothing follows them.
func split(tokens []token) (header, body []token, ok bool) {
	start := slices.IndexFunc(tokens, func(t token) bool { return t.text == "{" })
	end := slices.IndexFunc(tokens, func(t token) bool { return t.text == "}" && len(t.within) == 0 })
	if start < 0 || end != len(tokens)-1 {
		return nil, nil, false
	}
	return tokens[:start], tokens[start+1 : end], true
}

// textAt returns "" beyond either end.
func (q *Query) textAt(i int) string {
	if i < 0 || i >= len(q.tokens) {
		return ""
	}
	return q.tokens[i].text
}

// definesVariable reports whether a token is the x of "x as".
func (q *Query) definesVariable(i int) bool { return strings.EqualFold(q.textAt(i+1), "as") }

// startsBlock reports whether a token is a name at the top level that is no directive and no part of "x as".
func (q *Query) startsBlock(i int) bool {
	if len(q.tokens[i].within) > 1 || !namePattern.MatchString(q.tokens[i].text) {
		return false
	}
	return q.textAt(i-1) != "@" && !q.definesVariable(i) && !q.definesVariable(i-1)
}

// findBlocks admits only blocks that start from a function, which no mutation or schema query does.
func (q *Query) findBlocks() error {
	for i, t := range q.tokens {
		if !q.startsBlock(i) {
			continue
		}
		name := t.text
		if q.textAt(i+1) != "(" || name == "schema" || name == "shortest" {
			return &Error{Reason: NotABlock, Subject: name}
		}
		if slices.Contains(q.blocks, name) {
			return &Error{Reason: RepeatedBlock, Subject: name}
		}
		if name != "var" {
			q.blocks = append(q.blocks, name)
			q.tokens[i].local = true
		}
	}
	if len(q.blocks) == 0 {
		return &Error{Reason: NoBlock}
	}
	return nil
}

// findVariables tells variables from predicates of the same name by where they stand.
func (q *Query) findVariables() {
	var variables []string
	for i, t := range q.tokens {
		if q.definesVariable(i) {
			variables = append(variables, t.text)
			q.tokens[i].local = true
		}
	}
	takeVariables := []string{"uid", "val", "len"}
	for i, t := range q.tokens {
		isInPlaceOfVariable := slices.Contains(takeVariables, t.function()) || slices.Contains(t.within, "math")
		isFunction := q.textAt(i+1) == "("
		if isInPlaceOfVariable && !isFunction && slices.Contains(variables, t.text) {
			q.tokens[i].local = true
		}
	}
}

// WriteCopy writes the query's blocks with a prefix on each name of their own, and another parameter for the id.
// Any other parameter becomes its [Shared] variable.
func (q *Query) WriteCopy(out *strings.Builder, prefix, idParameter string) {
	for _, t := range q.tokens {
		if t.afterGap {
			out.WriteByte(' ')
		}
		if t.local {
			out.WriteString(prefix)
		}
		switch {
		case t.text == IDParameter:
			out.WriteString(idParameter)
		case t.isParameter():
			out.WriteString(Shared(t.text))
		default:
			out.WriteString(t.text)
		}
	}
}
