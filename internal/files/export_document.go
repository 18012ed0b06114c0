package files

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/featreg/featreg/models"
)

// A bufio.Writer keeps its first error, so these writers check only the write of each item.

func (x *export) writeJSON(out *bufio.Writer) error {
	_, _ = out.WriteString("{\n  " + string(models.Quote(stampKey)) + ": ")
	if err := writeIndented(out, x.stamp.object(), "  "); err != nil {
		return err
	}
	for _, kind := range x.kinds {
		_, _ = out.WriteString(",\n  " + string(models.Quote(kind.Spec().Plural)) + ": [")
		before, end := "\n    ", "]"
		for object := range x.objects(kind) {
			_, _ = out.WriteString(before)
			if err := writeIndented(out, object, "    "); err != nil {
				return err
			}
			before, end = ",\n    ", "\n  ]"
		}
		_, _ = out.WriteString(end)
	}
	_, err := out.WriteString("\n}\n")
	return err
}

// writeIndented starts where out ends, and puts a margin before each further line.
func writeIndented(out *bufio.Writer, object models.Object, margin string) error {
	indented := bytes.NewBuffer(out.AvailableBuffer())
	if err := json.Indent(indented, []byte(object.JSON()), margin, "  "); err != nil {
		return fmt.Errorf("indent an item: %w", err)
	}
	_, err := out.Write(indented.Bytes())
	return err
}

// writeYAML writes one field a line. A YAML encoder would need each number as a Go value, and round some.
func (x *export) writeYAML(out *bufio.Writer) error {
	_, _ = out.Write(appendYAMLMapping([]byte(stampKey+":\n  "), x.stamp.object(), "  "))
	var text []byte
	for _, kind := range x.kinds {
		_, _ = out.WriteString("\n" + kind.Spec().Plural + ":")
		empty := true
		for object := range x.objects(kind) {
			for i, member := range object {
				if !fitsYAML(member.Value) {
					object[i].Value = models.Quote(string(member.Value))
				}
			}
			text = appendYAMLMapping(append(text[:0], "\n  - "...), object, "    ")
			if _, err := out.Write(text); err != nil {
				return err
			}
			empty = false
		}
		if empty {
			_, _ = out.WriteString(" []\n")
		}
	}
	return nil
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
