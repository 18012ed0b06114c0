package files

import (
	"errors"
	"io"
	"iter"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/featreg/featreg/models"
)

func (r *reader) readYAML(name, text string) {
	done := r.readYAMLInPieces(name, text)
	if done {
		return
	}
	// The library builds a whole document before we see any of it, so its size is estimated first.
	marks := countYAMLMarks(text)
	if marks > maxValues/2 {
		r.exceed(tooManyValues())
		return
	}
	r.reserve(marks * yamlMarkBytes)
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for !r.stopped() {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return
		}
		if err != nil {
			r.skip(models.Place{File: name}, whyNotYAML(text, err))
			return
		}
		if root := document.Content[0]; root.ShortTag() != "!!null" {
			sec := r.newSection(name)
			r.readDocument(sec, &yamlNode{reader: r, section: sec, node: root})
		}
	}
}

// countYAMLMarks counts the marks, such as a colon, that can each add a key and a value to a document.
// So it bounds the size of the document's tree without parsing it.
func countYAMLMarks(text string) (count int) {
	for _, mark := range []string{":", ",", "[", "{", "?", "- ", "-\t", "-\n", "-\r"} {
		count += strings.Count(text, mark)
	}
	return count
}

func whyNotYAML(text string, err error) models.Message {
	why := clip(strings.TrimPrefix(err.Error(), "yaml: "))
	switch {
	case hasMarkdownFence(text):
		return fenced()
	case strings.Contains(text, "\n\t"):
		return models.Say("this is not valid YAML: %s; indent with spaces, not tabs", why)
	case strings.Contains(text, ":\u00a0"):
		return models.Say("this is not valid YAML: %s; a colon is followed by a no-break space", why)
	}
	return models.Say("this is not valid YAML: %s", why)
}

func tooDeep() models.Message {
	return models.Say("values are nested more than %s levels deep", models.MaxConfigDepth)
}

// yamlNode reads YAML as JSON that keeps each number's digits.
type yamlNode struct {
	reader  *reader
	section *section
	node    *yaml.Node
}

func (n *yamlNode) line() int { return n.node.Line }

func (n *yamlNode) child(inner *yaml.Node) *yamlNode {
	return &yamlNode{reader: n.reader, section: n.section, node: inner}
}

func (n *yamlNode) fail(at *yaml.Node, why models.Message) {
	n.reader.fail(n.section.place(at.Line), why)
}

func unaliased(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func (n *yamlNode) elements() iter.Seq[node] {
	list := unaliased(n.node)
	if list.Kind != yaml.SequenceNode {
		return nil
	}
	return func(yield func(node) bool) {
		for _, element := range list.Content {
			if !yield(n.child(element)) {
				return
			}
		}
	}
}

func (n *yamlNode) members() iter.Seq2[string, node] {
	mapping := unaliased(n.node)
	if mapping.Kind != yaml.MappingNode {
		return nil
	}
	return func(yield func(string, node) bool) {
		pairs, _ := n.pairs(mapping, 0)
		for i := 0; i < len(pairs); i += 2 {
			if !yield(unaliased(pairs[i]).Value, n.child(pairs[i+1])) {
				return
			}
		}
	}
}

const mergeTag = "!!merge"

// pairs returns a mapping's keys and values in turn, with those that "<<" merges in.
func (n *yamlNode) pairs(mapping *yaml.Node, depth int) ([]*yaml.Node, bool) {
	if depth > maxDepth { // also ends an alias that holds itself
		n.fail(mapping, tooDeep())
		return nil, false
	}
	var merged []*yaml.Node
	for i := 0; i < len(mapping.Content); i += 2 {
		key := unaliased(mapping.Content[i])
		value := unaliased(mapping.Content[i+1])
		n.reader.keep(1, len(key.Value))
		switch {
		case n.reader.exceeded != nil:
			return nil, false
		case key.Kind != yaml.ScalarNode:
			n.fail(key, models.Say("a key must be text; put a value that starts with { in quotes"))
			return nil, false
		case key.Tag == mergeTag && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.Tag == mergeTag:
			merged = append(merged, value)
		}
	}
	if merged == nil {
		return mapping.Content, true
	}
	return n.merge(mapping, merged, depth)
}

// merge adds to a mapping's own keys those of others that it lacks, the earlier winning.
func (n *yamlNode) merge(mapping *yaml.Node, others []*yaml.Node, depth int) ([]*yaml.Node, bool) {
	var pairs []*yaml.Node
	has := map[string]bool{}
	for i := 0; i < len(mapping.Content); i += 2 {
		if key := unaliased(mapping.Content[i]); key.Tag != mergeTag {
			pairs = append(pairs, key, mapping.Content[i+1])
			has[key.Value] = true
		}
	}
	for _, other := range others {
		if unaliased(other).Kind != yaml.MappingNode {
			n.fail(other, models.Say("<< must name a mapping"))
			return nil, false
		}
		inherited, ok := n.pairs(unaliased(other), depth+1)
		if !ok {
			return nil, false
		}
		n.reader.keep(1+len(inherited), 0)
		if n.reader.exceeded != nil {
			return nil, false
		}
		for i := 0; i < len(inherited); i += 2 {
			if key := unaliased(inherited[i]); !has[key.Value] {
				pairs = append(pairs, key, inherited[i+1])
				has[key.Value] = true
			}
		}
	}
	return pairs, true
}
