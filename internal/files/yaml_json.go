package files

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/featreg/featreg/models"
)

func (n *yamlNode) json() models.JSON { return n.convert(n.node, 0) }

// convert returns a node as JSON, or "" after reporting why it cannot.
func (n *yamlNode) convert(at *yaml.Node, depth int) models.JSON {
	at = unaliased(at)
	n.reader.keep(1, len(at.Value))
	switch {
	case n.reader.exceeded != nil:
		return ""
	case depth > maxDepth:
		n.fail(at, tooDeep())
		return ""
	case at.Style&yaml.TaggedStyle != 0 && at.Tag != "!!str":
		why := models.Say("the YAML tag %s has no meaning here; put a value that starts with ! in quotes", clip(at.Tag))
		n.fail(at, why)
		return ""
	case at.Kind == yaml.MappingNode:
		return n.convertMapping(at, depth)
	case at.Kind == yaml.SequenceNode:
		return n.convertList(at, depth)
	}
	return scalarJSON(at)
}

func (n *yamlNode) convertList(list *yaml.Node, depth int) models.JSON {
	elements := make([]models.JSON, len(list.Content))
	for i, element := range list.Content {
		elements[i] = n.convert(element, depth+1)
		if elements[i] == "" {
			return ""
		}
	}
	return n.withinLimit(list, models.Array(elements))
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
		value := n.convert(pairs[2*i+1], depth+1)
		if value == "" {
			return ""
		}
		object[i] = models.Member{Key: key.Value, Value: value}
	}
	return n.withinLimit(mapping, object.JSON())
}

// withinLimit stops a value that aliases have blown up, long before the import's own limit would.
func (n *yamlNode) withinLimit(at *yaml.Node, value models.JSON) models.JSON {
	if len(value) > models.MaxConfigBytes {
		why := models.Say("a value can take up to %s bytes, with its YAML aliases written out", models.MaxConfigBytes)
		n.fail(at, why)
		return ""
	}
	return value
}

// scalarJSON takes as a number only what JSON would. 007, 0x1F and 1_000 stay
// text, so that nothing is silently read in another base.
func scalarJSON(scalar *yaml.Node) models.JSON {
	switch {
	case scalar.Style != 0: // in quotes, or a block of text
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
