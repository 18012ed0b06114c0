package files

import (
	"bufio"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/featreg/featreg/models"
)

// writeYAML writes one field a line. A YAML encoder would need each number as a Go value, and round some.
func (x *export) writeYAML(out *bufio.Writer) error {
	fmt.Fprintf(out, "%s:\n  %s", noteKey, appendYAMLMapping(nil, x.note.object(), "  "))
	for _, kind := range x.kinds {
		fmt.Fprintf(out, "\n%s:", kind.Spec().Plural)
		if err := x.writeYAMLList(out, kind); err != nil {
			return fmt.Errorf("write the %s: %w", kind.Spec().Plural, err)
		}
	}
	return nil
}

func (x *export) writeYAMLList(out *bufio.Writer, kind models.Kind) error {
	var text []byte
	empty := true
	for object := range x.objects(kind) {
		for i, member := range object {
			if !fitsYAML(member.Value) {
				object[i].Value = models.Quote(string(member.Value))
			}
		}
		text = append(text[:0], "\n  - "...)
		text = appendYAMLMapping(text, object, "    ")
		if _, err := out.Write(text); err != nil {
			return err
		}
		empty = false
	}
	if empty {
		fmt.Fprint(out, " []\n")
	}
	return nil
}

// maxYAMLKeyBytes keeps a key, however it is escaped, within YAML's 1,024 characters.
const maxYAMLKeyBytes = 250

// fitsYAML reports whether YAML can hold a JSON value. It cannot hold a repeated or very long key,
// so a value with one is written as JSON text.
func fitsYAML(value models.JSON) bool {
	if value.IsArray() {
		for element := range value.Elements() {
			if !fitsYAML(element) {
				return false
			}
		}
		return true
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
		out = appendYAMLText(out, member.Key)
		if inner := member.Value.Object(); len(inner) > 0 {
			innerIndent := indent + "  "
			out = append(out, ":\n"+innerIndent...)
			out = appendYAMLMapping(out, inner, innerIndent)
			continue
		}
		out = append(out, ": "...)
		out = appendYAMLFlow(out, member.Value)
		out = append(out, '\n')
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

// yamlKeywords are the bare words that some version of YAML reads as null, true or false.
var yamlKeywords = []string{"null", "true", "false", "yes", "no", "on", "off", "y", "n"}

// isPlainYAML reports whether every YAML reader, old ones included, reads the text as itself without quotes.
func isPlainYAML(text string) bool {
	for i, r := range text {
		canStart := unicode.IsLetter(r) || r == '_'
		canFollow := i > 0 && (unicode.IsDigit(r) || strings.ContainsRune(" -./", r))
		if !canStart && !canFollow {
			return false
		}
	}
	isKeyword := len(text) <= len("false") && slices.Contains(yamlKeywords, strings.ToLower(text))
	return text != "" && !isKeyword && !strings.HasSuffix(text, " ")
}
