package graph

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// selection is a block of a query, or a predicate in one.
type selection struct {
	name, variable string
	// arguments has a function's name and then its arguments, or one value, by a name such as "func" or "first".
	arguments map[string][]string
	// facets is what stands in @facets: a facet's name, or a function and its arguments.
	facets   []string
	children []selection
}

var dqlToken = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|<[^>]+>|[$~@]?[\w.]+|[^\s,]`)

// parser knows blocks, variables, arguments and @facets. It keeps its first error, and then reads nothing more.
type parser struct {
	tokens    []string
	variables map[string]string
	err       error
}

func parseQuery(text string, variables map[string]string) ([]selection, error) {
	_, body, _ := strings.Cut(text, "{")
	p := parser{tokens: dqlToken.FindAllString(body, -1), variables: variables}
	blocks := p.selections()
	return blocks, p.err
}

func (p *parser) next() string {
	if len(p.tokens) == 0 && p.err == nil {
		p.err = errors.New("unclosed action")
	}
	if p.err != nil {
		return ""
	}
	token := p.tokens[0]
	p.tokens = p.tokens[1:]
	return token
}

// skip reads the next token if it is this one.
func (p *parser) skip(token string) bool {
	if p.err != nil || len(p.tokens) == 0 || p.tokens[0] != token {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *parser) selections() []selection {
	var all []selection
	for p.err == nil && !p.skip("}") {
		s := selection{name: p.next(), arguments: map[string][]string{}}
		if p.skip("as") {
			s.variable = s.name
			s.name = p.next()
		}
		if p.skip("(") {
			for p.err == nil && !p.skip(")") {
				name := p.next()
				p.expect(":")
				s.arguments[name] = p.call()
			}
		}
		if p.skip("@facets") {
			p.expect("(")
			s.facets = p.call()
			p.expect(")")
		}
		if p.skip("{") {
			s.children = p.selections()
		}
		all = append(all, s)
	}
	return all
}

func (p *parser) expect(token string) {
	if !p.skip(token) && p.err == nil {
		p.err = fmt.Errorf("the double expects %q, and does not know %.40q", token, strings.Join(p.tokens, " "))
	}
}

// call reads one value, or a function and its arguments. A list's elements are arguments too.
func (p *parser) call() []string {
	words := []string{p.value()}
	if !p.skip("(") {
		return words
	}
	for p.err == nil && !p.skip(")") {
		if !p.skip("[") && !p.skip("]") {
			words = append(words, p.value())
		}
	}
	return words
}

func (p *parser) value() string {
	token := p.next()
	if given, ok := p.variables[token]; ok {
		return given
	}
	if strings.HasPrefix(token, `"`) {
		text, err := strconv.Unquote(token)
		if err != nil {
			p.err = fmt.Errorf("could not unquote %s: %w", token, err)
		}
		return text
	}
	return strings.Trim(token, "<>")
}
