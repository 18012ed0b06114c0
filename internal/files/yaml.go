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
	if r.readYAMLInPieces(name, text) {
		return
	}
	// The library builds a whole document before we see any of it, so its size is judged first.
	marks := countYAMLMarks(text)
	if marks > maxValues/2 {
		r.exceed(tooManyValues())
		return
	}
	if !r.hold(0, marks*yamlMarkBytes) {
		return
	}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); !r.stopped(); {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			r.fail(models.Place{File: name}, whyNotYAML(text, err))
			return
		}
		if root := document.Content[0]; root.ShortTag() != "!!null" {
			src := r.newSource(name)
			r.readDocument(src, &yamlNode{r, src, root})
		}
	}
}

// countYAMLMarks counts the characters that can bring in a key and a value.
func countYAMLMarks(text string) (count int) {
	for _, mark := range []string{":", ",", "[", "{", "?", "- ", "-\t", "-\n", "-\r"} {
		count += strings.Count(text, mark)
	}
	return count
}

func whyNotYAML(text string, err error) models.Message {
	why := clip(strings.TrimPrefix(err.Error(), "yaml: "))
	switch {
	case strings.Contains(text, "\n\t"):
		return models.Say("this is not valid YAML: %s; indent with spaces, not tabs", why)
	case strings.Contains(text, ":\u00a0"):
		return models.Say("this is not valid YAML: %s; a colon is followed by a no-break space", why)
	case strings.HasPrefix(text, "```"):
		return models.Say("this is not valid YAML: %s; remove the Markdown fence around it", why)
	}
	return models.Say("this is not valid YAML: %s", why)
}

func tooDeep() models.Message {
	return models.Say("values are nested more than %s levels deep", models.MaxConfigDepth)
}

// yamlNode reads YAML as JSON that keeps each number's digits.
type yamlNode struct {
	reader *reader
	source *source
	node   *yaml.Node
}

func (n *yamlNode) line() int { return n.node.Line }

func (n *yamlNode) fail(at *yaml.Node, why models.Message) {
	n.reader.fail(n.source.place(at.Line), why)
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
			if !yield(&yamlNode{n.reader, n.source, element}) {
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
			if !yield(unaliased(pairs[i]).Value, &yamlNode{n.reader, n.source, pairs[i+1]}) {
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
		key, value := unaliased(mapping.Content[i]), unaliased(mapping.Content[i+1])
		switch {
		case !n.reader.spend(1, len(key.Value)):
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
			pairs, has[key.Value] = append(pairs, key, mapping.Content[i+1]), true
		}
	}
	for _, other := range others {
		if unaliased(other).Kind != yaml.MappingNode {
			n.fail(other, models.Say("<< must name a mapping"))
			return nil, false
		}
		inherited, ok := n.pairs(unaliased(other), depth+1)
		if !ok || !n.reader.spend(1+len(inherited), 0) {
			return nil, false
		}
		for i := 0; i < len(inherited); i += 2 {
			if key := unaliased(inherited[i]); !has[key.Value] {
				pairs, has[key.Value] = append(pairs, key, inherited[i+1]), true
			}
		}
	}
	return pairs, true
}

func (n *yamlNode) json() models.JSON { return n.convert(n.node, 0) }

func (n *yamlNode) convert(at *yaml.Node, depth int) models.JSON {
	at = unaliased(at)
	switch {
	case !n.reader.spend(1, len(at.Value)):
		return ""
	case depth > maxDepth:
		n.fail(at, tooDeep())
		return ""
	case at.Style&yaml.TaggedStyle != 0 && at.Tag != "!!str":
		n.fail(at, models.Say("the YAML tag %s has no meaning here; put a value that starts with ! in quotes", clip(at.Tag)))
		return ""
	case at.Kind == yaml.MappingNode:
		return n.convertMapping(at, depth)
	case at.Kind == yaml.SequenceNode:
		elements := make([]models.JSON, len(at.Content))
		for i, element := range at.Content {
			if elements[i] = n.convert(element, depth+1); elements[i] == "" {
				return ""
			}
		}
		return n.within(at, models.Array(elements))
	}
	return scalarJSON(at)
}

func (n *yamlNode) convertMapping(mapping *yaml.Node, depth int) models.JSON {
	pairs, ok := n.pairs(mapping, depth)
	if !ok {
		return ""
	}
	object := make(models.Object, len(pairs)/2)
	seen := make(map[string]bool, min(len(object), 8))
	for i := range object {
		key := unaliased(pairs[2*i])
		if seen[key.Value] {
			n.fail(key, models.Say("%s is given twice", clip(key.Value)))
			return ""
		}
		seen[key.Value] = true
		if object[i] = (models.Member{Key: key.Value, Value: n.convert(pairs[2*i+1], depth+1)}); object[i].Value == "" {
			return ""
		}
	}
	return n.within(mapping, object.JSON())
}

// within stops a value that aliases have blown up, long before the import's own limit would.
func (n *yamlNode) within(at *yaml.Node, value models.JSON) models.JSON {
	if len(value) > models.MaxConfigBytes {
		n.fail(at, models.Say("a value can take up to %s bytes, with its YAML aliases written out", models.MaxConfigBytes))
		return ""
	}
	return value
}

// scalarJSON takes as a number only what JSON would. 007, 0x1F and 1_000 stay
// text, so that nothing is silently read in another base.
func scalarJSON(scalar *yaml.Node) models.JSON {
	switch {
	case scalar.Style != 0:
	case scalar.Tag == "!!null":
		return "null"
	case scalar.Tag == "!!bool":
		return models.JSON(strings.ToLower(scalar.Value))
	case models.JSON(scalar.Value).IsNumber():
		if number, err := models.ParseJSON(scalar.Value); err == nil {
			return number
		}
	}
	return models.Quote(scalar.Value)
}
