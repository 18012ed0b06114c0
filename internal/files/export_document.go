package files

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/featreg/featreg/models"
)

func (x *export) json() []byte {
	document := models.Object{{Key: stampKey, Value: x.stamp.object().JSON()}}
	for _, kind := range x.kinds {
		var items []models.JSON
		for object := range x.objects(kind) {
			items = append(items, object.JSON())
		}
		document = append(document, models.Member{Key: kind.Spec().Plural, Value: models.Array(items)})
	}
	var out bytes.Buffer
	_ = json.Indent(&out, []byte(document.JSON()), "", "  ") // built from valid JSON
	return append(out.Bytes(), '\n')
}

// yaml writes one field a line. A YAML encoder would need each number as a Go value, and round some.
func (x *export) yaml() []byte {
	out := appendYAMLMapping([]byte(stampKey+":\n  "), x.stamp.object(), "  ")
	for _, kind := range x.kinds {
		out = append(out, "\n"+kind.Spec().Plural+":"...)
		empty := len(out)
		for object := range x.objects(kind) {
			for i, member := range object {
				if !fitsYAML(member.Value) {
					object[i].Value = models.Quote(string(member.Value))
				}
			}
			out = appendYAMLMapping(append(out, "\n  - "...), object, "    ")
		}
		if len(out) == empty {
			out = append(out, " []\n"...)
		}
	}
	return out
}

// maxYAMLKeyBytes keeps a key, however it is escaped, within YAML's 1,024 characters.
const maxYAMLKeyBytes = 250

// fitsYAML reports whether YAML can hold a JSON value, which may repeat a key.
// One that it cannot hold is written as JSON text.
func fitsYAML(value models.JSON) bool {
	if value.IsArray() {
		return !slices.ContainsFunc(slices.Collect(value.Elements()), func(element models.JSON) bool { return !fitsYAML(element) })
	}
	seen := map[string]bool{}
	for _, member := range value.Object() {
		if seen[member.Key] || len(member.Key) > maxYAMLKeyBytes || !fitsYAML(member.Value) {
			return false
		}
		seen[member.Key] = true
	}
	return true
}

// appendYAMLMapping writes the first key where out ends, and the others at indent.
func appendYAMLMapping(out []byte, object models.Object, indent string) []byte {
	for i, member := range object {
		if i > 0 {
			out = append(out, indent...)
		}
		out = append(appendYAMLText(out, member.Key), ':')
		if inner := member.Value.Object(); len(inner) > 0 {
			out = appendYAMLMapping(append(out, "\n  "+indent...), inner, indent+"  ")
		} else {
			out = append(appendYAMLFlow(append(out, ' '), member.Value), '\n')
		}
	}
	return out
}

// appendYAMLFlow writes a value on one line.
func appendYAMLFlow(out []byte, value models.JSON) []byte {
	switch {
	case value.IsString():
		return appendYAMLText(out, value.Text())
	case !value.IsObject() && !value.IsArray():
		return append(out, value...)
	}
	out = append(out, value[0])
	for i, part := range slices.Collect(value.Elements()) {
		if value.IsObject() && i%2 == 1 {
			out = append(out, ": "...)
		} else if i > 0 {
			out = append(out, ", "...)
		}
		out = appendYAMLFlow(out, part)
	}
	return append(out, value[len(value)-1])
}

func appendYAMLText(out []byte, text string) []byte {
	if isPlainYAML(text) {
		return append(out, text...)
	}
	return strconv.AppendQuote(out, text) // Go's escapes are all YAML's too
}

// isPlainYAML reports whether every YAML reader, old ones included, takes bare text for itself.
func isPlainYAML(text string) bool {
	for i, r := range text {
		if !unicode.IsLetter(r) && r != '_' && (i == 0 || !unicode.IsDigit(r) && !strings.ContainsRune(" -./", r)) {
			return false
		}
	}
	if len(text) <= len("false") && slices.Contains([]string{"", "null", "true", "false", "yes", "no", "on", "off", "y", "n"}, strings.ToLower(text)) {
		return false
	}
	return !strings.HasSuffix(text, " ")
}
