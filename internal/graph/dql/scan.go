package dql

import (
	"regexp"
	"slices"
	"strings"
)

const (
	openingBrackets = "{(["
	closingBrackets = "})]"
)

var (
	gapPattern = regexp.MustCompile(`^(?:\s|#[^\r\n]*)*`)
	// A string, a predicate in angle brackets, a word, or any one character.
	tokenPattern  = regexp.MustCompile(`^(?:"(?:[^"\\\r\n]|\\.)*"|<[^\s<>"{}|^\\()#$]+>|\$?[\pL\pN_.]+|.)`)
	regexpPattern = regexp.MustCompile(`^/(?:[^/\\\r\n]|\\.)*/`)
)

type token struct {
	text string
	// afterGap is set if blanks or comments come before it.
	afterGap bool
	// within names what it stands in, the outermost first: a function for parentheses, or else the bracket.
	within []string
	// local is set for the name of a block or a variable, which differs in each copy of the query.
	local bool
}

// function names the innermost function or bracket that the token stands in.
func (t token) function() string {
	if len(t.within) == 0 {
		return ""
	}
	return t.within[len(t.within)-1]
}

// scan splits a query into tokens, and checks that its quotes and brackets pair up.
func scan(text string) ([]token, error) {
	var (
		tokens   []token
		open     brackets
		previous string
	)
	for {
		gap := gapPattern.FindString(text)
		text = text[len(gap):]
		if text == "" {
			break
		}
		next := token{text: tokenPattern.FindString(text), afterGap: gap != "", within: open.names}
		if pattern := regexpPattern.FindString(text); pattern != "" && next.function() == "regexp" {
			next.text = pattern
		}
		text = text[len(next.text):]

		switch {
		case strings.Contains(openingBrackets, next.text):
			if len(open.names) == MaxDepth {
				return nil, &Error{Reason: TooDeep}
			}
			open.push(next.text, previous)
		case next.text == open.closer():
			open.pop()
			next.within = open.names
		case next.text == `"` || strings.Contains(closingBrackets, next.text):
			return nil, &Error{Reason: Unpaired, Subject: next.text}
		}
		tokens = append(tokens, next)
		previous = next.text
	}
	if closer := open.closer(); closer != "" {
		return nil, &Error{Reason: Unclosed, Subject: closer}
	}
	return tokens, nil
}

// brackets are those that are open, the outermost first.
type brackets struct {
	names   []string // as in [token.within]
	closers []string
}

func (b *brackets) push(bracket, wordBefore string) {
	name := bracket
	if bracket == "(" {
		name = strings.ToLower(wordBefore)
	}
	b.names = append(slices.Clip(b.names), name) // a copy, since earlier tokens hold the old list
	kind := strings.Index(openingBrackets, bracket)
	b.closers = append(b.closers, closingBrackets[kind:kind+1])
}

func (b *brackets) pop() {
	b.names = b.names[:len(b.names)-1]
	b.closers = b.closers[:len(b.closers)-1]
}

// closer returns the bracket that closes the innermost one, or "" if none is open.
func (b *brackets) closer() string {
	if len(b.closers) == 0 {
		return ""
	}
	return b.closers[len(b.closers)-1]
}
