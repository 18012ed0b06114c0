package files

import (
	"encoding/json"
	"errors"
	"iter"
	"strings"

	"github.com/featreg/featreg/models"
)

func (r *reader) readJSON(name, text string) {
	sec := r.newSection(name)
	if strings.TrimSpace(text) == "" {
		return
	}
	r.reserve(strings.Count(text, ":") * valueBytes) // each member of an object has a colon
	if r.exceeded != nil {
		return
	}
	document, err := models.ParseJSON(text)
	if err != nil && hasMarkdownFence(text) {
		r.skip(sec.place(0), fenced())
		return
	}
	if err != nil {
		place := sec.place(0)
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			place.Line = 1 + strings.Count(text[:max(syntax.Offset-1, 0)], "\n")
		}
		r.fail(place, models.Say("this is not valid JSON: %s", err))
		return
	}
	leading, _, _ := strings.Cut(text, string(document[:1]))
	r.readDocument(sec, &jsonNode{value: document, start: 1 + strings.Count(leading, "\n")})
}

// jsonNode is valid JSON with the line on which it starts.
type jsonNode struct {
	value models.JSON
	start int
}

func (n *jsonNode) line() int         { return n.start }
func (n *jsonNode) json() models.JSON { return n.value }

// parts yields an array's elements, or an object's keys and values in turn, each with its line.
func (n *jsonNode) parts(yield func(models.JSON, int) bool) {
	rest := string(n.value[1:])
	line := n.start
	for part := range n.value.Elements() {
		gap := strings.IndexByte(rest, part[0]) // only blanks, a comma or a colon come before it
		line += strings.Count(rest[:gap], "\n")
		if !yield(part, line) {
			return
		}
		line += strings.Count(string(part), "\n")
		rest = rest[gap+len(part):]
	}
}

func (n *jsonNode) members() iter.Seq2[string, node] {
	if !n.value.IsObject() {
		return nil
	}
	return func(yield func(string, node) bool) {
		var key models.JSON
		for part, line := range n.parts {
			if key == "" {
				key = part
				continue
			}
			if !yield(key.Text(), &jsonNode{value: part, start: line}) {
				return
			}
			key = ""
		}
	}
}

func (n *jsonNode) elements() iter.Seq[node] {
	if !n.value.IsArray() {
		return nil
	}
	return func(yield func(node) bool) {
		for part, line := range n.parts {
			if !yield(&jsonNode{value: part, start: line}) {
				return
			}
		}
	}
}
