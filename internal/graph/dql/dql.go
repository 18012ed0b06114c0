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

// IDParameter is where a query gets the id that is being read.
const IDParameter = "$id"

var (
	namePattern = regexp.MustCompile(`^[\pL_][\pL\pN_.]*$`)
	// headerPattern matches the tokens before the first brace, each followed by a blank.
	headerPattern = regexp.MustCompile(`^(?:query (?:[\pL\pN_.]+ )?(?:\( \$id : string (?:! )?\) )?)?$`)
)

// Query is a query that only reads, and takes the id as its one parameter.
type Query struct {
	tokens []token  // between the outer braces
	blocks []string // the names of those that are in the answer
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
	body, ok := bodyOf(tokens)
	if !ok {
		return nil, &Error{Reason: NotOneQuery}
	}
	q := &Query{tokens: body}
	if err := q.findBlocks(); err != nil {
		return nil, err
	}
	if err := q.checkParameters(); err != nil {
		return nil, err
	}
	q.findVariables()
	return q, nil
}

// bodyOf returns the tokens between the outer braces, if only a query's header stands outside them.
func bodyOf(tokens []token) ([]token, bool) {
	start := slices.IndexFunc(tokens, func(t token) bool { return t.text == "{" })
	end := slices.IndexFunc(tokens, func(t token) bool { return t.text == "}" && len(t.within) == 0 })
	if start < 0 || end != len(tokens)-1 {
		return nil, false
	}
	var header strings.Builder
	for _, t := range tokens[:start] {
		header.WriteString(t.text + " ")
	}
	return tokens[start+1 : end], headerPattern.MatchString(header.String())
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

func (q *Query) checkParameters() error {
	usesID := false
	for _, t := range q.tokens {
		if !strings.HasPrefix(t.text, "$") {
			continue
		}
		if t.text != IDParameter {
			return &Error{Reason: OtherParameter, Subject: t.text}
		}
		// There Dgraph would read the caller's id as a pattern, or as a list of any nodes.
		if function := t.function(); function == "regexp" || function == "uid" {
			return &Error{Reason: IDInWrongPlace, Subject: function}
		}
		usesID = true
	}
	if !usesID {
		return &Error{Reason: IDUnused}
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
func (q *Query) WriteCopy(out *strings.Builder, prefix, idParameter string) {
	for _, t := range q.tokens {
		if t.afterGap {
			out.WriteByte(' ')
		}
		if t.local {
			out.WriteString(prefix)
		}
		if t.text == IDParameter {
			out.WriteString(idParameter)
		} else {
			out.WriteString(t.text)
		}
	}
}
