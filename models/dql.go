package models

import (
	"regexp"
	"slices"
	"strings"
)

// Limits on a graph feature's query.
const (
	MaxDQLBytes = 8 << 10
	MaxDQLDepth = 32 // of brackets within brackets
)

// GraphID is the variable in which a graph feature's query gets the id.
const GraphID = "$id"

// GraphQuery is a DQL query that only reads. featreg knows enough of DQL to put many copies of
// one into a single request. The rest of the grammar is Dgraph's to judge.
type GraphQuery struct {
	tokens []dqlToken // between the outer braces
	blocks []string   // those that are in the answer
}

type dqlToken struct {
	// gap stands for the blanks and comments before it.
	gap, text string
	// within names the calls that it stands in, the outermost first.
	within []string
	// local is set for the name of a block or a variable, which differs in each copy.
	local bool
}

var (
	dqlGap = regexp.MustCompile(`^(?:\s|#[^\r\n]*)*`)
	// A string, a predicate in angle brackets, a word, or any one character.
	dqlWord   = regexp.MustCompile(`^(?:"(?:[^"\\\r\n]|\\.)*"|<[^\s<>"{}|^\\()#$]+>|\$?[\pL\pN_.]+|.)`)
	dqlRegexp = regexp.MustCompile(`^/(?:[^/\\\r\n]|\\.)*/`)
	dqlName   = regexp.MustCompile(`^[\pL_][\pL\pN_.]*$`)
	dqlHeader = regexp.MustCompile(`^(?:query (?:[\pL\pN_.]+ )?(?:\( \$id : string (?:! )?\) )?)?$`)
)

// ParseGraphQuery reads a feature's query, or says why it cannot be one.
func ParseGraphQuery(text string) (*GraphQuery, Message) {
	if len(text) > MaxDQLBytes {
		return nil, Say("the query takes %s bytes, and the limit is %s", len(text), MaxDQLBytes)
	}
	tokens, why := scanDQL(text)
	if !why.IsZero() {
		return nil, why
	}
	var header strings.Builder
	for ; len(tokens) > 0 && tokens[0].text != "{"; tokens = tokens[1:] {
		header.WriteString(tokens[0].text + " ")
	}
	closes := func(t dqlToken) bool { return t.text == "}" && len(t.within) == 0 }
	if !dqlHeader.MatchString(header.String()) || len(tokens) == 0 || slices.IndexFunc(tokens, closes) != len(tokens)-1 {
		return nil, Say("write one query that only reads, as { … } or as query name($id: string) { … }")
	}
	q := &GraphQuery{tokens: tokens[1 : len(tokens)-1]}
	if why = q.findBlocks(); why.IsZero() {
		why = q.checkID()
	}
	if !why.IsZero() {
		return nil, why
	}
	q.findVariables()
	return q, Message{}
}

// scanDQL splits a query into tokens, and checks that its quotes and brackets pair up.
func scanDQL(text string) (tokens []dqlToken, why Message) {
	const openers, closers = "{([", "})]"
	var within, expected []string
	for previous := ""; ; previous = tokens[len(tokens)-1].text {
		gap := dqlGap.FindString(text)
		if text = text[len(gap):]; text == "" {
			break
		}
		token := dqlToken{gap: " "[:min(len(gap), 1)], text: dqlWord.FindString(text), within: within}
		if pattern := dqlRegexp.FindString(text); pattern != "" && token.call() == "regexp" {
			token.text = pattern
		}
		text = text[len(token.text):]
		switch opener := strings.Index(openers, token.text); {
		case opener >= 0 && len(within) == MaxDQLDepth:
			return nil, Say("the query is nested more than %s deep", MaxDQLDepth)
		case opener >= 0:
			call := token.text
			if call == "(" {
				call = strings.ToLower(previous)
			}
			within, expected = append(slices.Clip(within), call), append(expected, closers[opener:opener+1])
		case len(expected) > 0 && token.text == expected[len(expected)-1]:
			within, expected = within[:len(within)-1], expected[:len(expected)-1]
			token.within = within
		case token.text == `"` || strings.Contains(closers, token.text):
			return nil, Say("the query has a %s without its partner", token.text)
		}
		tokens = append(tokens, token)
	}
	if len(expected) > 0 {
		return nil, Say("the query lacks a closing %s", expected[len(expected)-1])
	}
	return tokens, Message{}
}

// call names the innermost call that the token stands in.
func (t dqlToken) call() string {
	if len(t.within) == 0 {
		return ""
	}
	return t.within[len(t.within)-1]
}

// textAt returns "" beyond either end.
func (q *GraphQuery) textAt(i int) string {
	if i < 0 || i >= len(q.tokens) {
		return ""
	}
	return q.tokens[i].text
}

func (q *GraphQuery) defines(i int) bool { return strings.EqualFold(q.textAt(i+1), "as") }

// findBlocks admits only blocks that start from a function, which no mutation or schema query does.
func (q *GraphQuery) findBlocks() Message {
	for i, token := range q.tokens {
		name := token.text
		switch {
		case len(token.within) > 1, !dqlName.MatchString(name), q.textAt(i-1) == "@", q.defines(i), q.defines(i - 1):
		case q.textAt(i+1) != "(", name == "schema", name == "shortest":
			return Say("%q cannot start a block of a feature's query; write name(func: …) { … }", name)
		case slices.Contains(q.blocks, name):
			return Say("the query has two blocks named %q", name)
		case name != "var":
			q.blocks, q.tokens[i].local = append(q.blocks, name), true
		}
	}
	if len(q.blocks) == 0 {
		return Say("the query needs a block with a name other than var")
	}
	return Message{}
}

func (q *GraphQuery) checkID() Message {
	used := false
	for _, token := range q.tokens {
		switch {
		case token.text[0] != '$':
		case token.text != GraphID:
			return Say("the query uses %s, but its only parameter is $id", token.text)
		case token.call() == "regexp", token.call() == "uid":
			// There Dgraph would read the caller's id as a pattern, or as a list of any nodes.
			return Say("$id cannot be given to %s; look it up, as in eq(user_id, $id)", token.call())
		default:
			used = true
		}
	}
	if !used {
		return Say("the query must use $id, without quotes around it")
	}
	return Message{}
}

// findVariables tells variables from predicates of the same name by where they stand.
func (q *GraphQuery) findVariables() {
	var defined []string
	for i, token := range q.tokens {
		if q.defines(i) {
			defined, q.tokens[i].local = append(defined, token.text), true
		}
	}
	for i, token := range q.tokens {
		reads := slices.Contains([]string{"uid", "val", "len"}, token.call()) || slices.Contains(token.within, "math")
		if reads && q.textAt(i+1) != "(" && slices.Contains(defined, token.text) {
			q.tokens[i].local = true
		}
	}
}

// CheckPath returns why a path leads to nothing in the query's answer, or the zero Message.
func (q *GraphQuery) CheckPath(path GraphPath) Message {
	if slices.Contains(q.blocks, path[0]) {
		return Message{}
	}
	return Say("the path starts with %q, but the query's blocks are %s", path[0], strings.Join(q.blocks, ", "))
}

// WriteCopy writes the query's blocks with a prefix on each name of their own, and another variable for the id.
func (q *GraphQuery) WriteCopy(out *strings.Builder, prefix, idVariable string) {
	for _, token := range q.tokens {
		out.WriteString(token.gap)
		if token.local {
			out.WriteString(prefix)
		}
		if token.text == GraphID {
			token.text = idVariable
		}
		out.WriteString(token.text)
	}
}
