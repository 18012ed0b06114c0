package models

import (
	"bytes"
	"cmp"
	"encoding/json"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// JSON is the text of one valid JSON value, or "" for none. It stays text because
// decoding it into Go values would reorder keys and round long numbers.
type JSON string

const jsonNull JSON = "null"

const jsonBlanks = " \t\r\n"

// ParseJSON checks that text is one JSON value.
func ParseJSON(text string) (JSON, error) {
	if data := []byte(text); !json.Valid(data) {
		return "", json.Unmarshal(data, new(json.RawMessage))
	}
	return JSON(strings.Trim(text, jsonBlanks)), nil
}

// Quote returns text as a JSON string.
func Quote(text string) JSON { return JSON(appendQuoted(nil, text)) }

// Integer returns n as a JSON number.
func Integer(n int64) JSON { return JSON(strconv.FormatInt(n, 10)) }

func appendQuoted(out []byte, text string) []byte {
	if isPlain(text) {
		return append(append(append(out, '"'), text...), '"')
	}
	buffer := bytes.NewBuffer(out)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}

// isPlain reports whether text can stand between quotes as it is.
func isPlain(text string) bool {
	for _, r := range text {
		if r < ' ' || r == '"' || r == '\\' || r == '\uFFFD' {
			return false
		}
	}
	return true
}

func (j JSON) startsWith(chars string) bool { return j != "" && strings.IndexByte(chars, j[0]) >= 0 }

// IsObject reports whether j is an object.
func (j JSON) IsObject() bool { return j.startsWith("{") }

// IsArray reports whether j is an array.
func (j JSON) IsArray() bool { return j.startsWith("[") }

// IsString reports whether j is a string.
func (j JSON) IsString() bool { return j.startsWith(`"`) }

// IsNumber reports whether j is a number.
func (j JSON) IsNumber() bool { return j.startsWith("-0123456789") }

// IsNull reports whether j is null or absent.
func (j JSON) IsNull() bool { return j == "" || j == jsonNull }

// Text returns a string's content, "" for null, and the JSON text of anything else.
func (j JSON) Text() string {
	switch {
	case j.IsNull():
		return ""
	case !j.IsString():
		return string(j)
	case !strings.Contains(string(j), `\`):
		return string(j[1 : len(j)-1])
	}
	var text string
	_ = json.Unmarshal([]byte(j), &text) // j is valid
	return text
}

// Int reads a whole number, written as a number or as a string.
func (j JSON) Int() (int64, bool) {
	n, err := strconv.ParseInt(j.Text(), 10, 64)
	return n, err == nil
}

// Bool reads true or false, written as itself or as a string.
func (j JSON) Bool() (value, ok bool) {
	text := j.Text()
	return text == "true", text == "true" || text == "false"
}

// Compact returns j without the blanks between its tokens.
func (j JSON) Compact() JSON {
	if !strings.ContainsAny(string(j), jsonBlanks) {
		return j
	}
	var buffer bytes.Buffer
	_ = json.Compact(&buffer, []byte(j)) // j is valid
	return JSON(buffer.String())
}

// MarshalJSON writes j as it is.
func (j JSON) MarshalJSON() ([]byte, error) { return []byte(cmp.Or(j, jsonNull)), nil }

// UnmarshalJSON keeps the text of any value.
func (j *JSON) UnmarshalJSON(data []byte) error {
	*j = JSON(data)
	return nil
}

// punctuation yields the position of each bracket, comma and colon outside strings,
// with the number of brackets around it, its own included.
func (j JSON) punctuation() iter.Seq2[int, int] {
	return func(yield func(at, depth int) bool) {
		depth, inString := 0, false
		for i := 0; i < len(j); i++ {
			switch c := j[i]; {
			case c == '\\':
				i++
			case c == '"':
				inString = !inString
			case inString:
			case c == '{', c == '[', c == ',', c == ':', c == '}', c == ']':
				if c == '{' || c == '[' {
					depth++
				}
				if !yield(i, depth) {
					return
				}
				if c == '}' || c == ']' {
					depth--
				}
			}
		}
	}
}

// Depth is how deeply arrays and objects nest in j.
func (j JSON) Depth() int {
	deepest := 0
	for _, depth := range j.punctuation() {
		deepest = max(deepest, depth)
	}
	return deepest
}

// Elements yields an array's elements, or an object's keys and values in turn.
func (j JSON) Elements() iter.Seq[JSON] {
	return func(yield func(JSON) bool) {
		start := 1
		for at, depth := range j.punctuation() {
			if depth > 1 || at == 0 {
				continue
			}
			part := JSON(strings.Trim(string(j[start:at]), jsonBlanks))
			if start = at + 1; part != "" && !yield(part) {
				return
			}
		}
	}
}

// Array joins elements into a JSON array.
func Array(elements []JSON) JSON {
	out := []byte{'['}
	for i, element := range elements {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, element...)
	}
	return JSON(append(out, ']'))
}

// Canonical returns one spelling for all the ways to write the same value: keys
// sorted, no blanks, strings and numbers normalised. It is for comparing, not storing.
func (j JSON) Canonical() JSON {
	switch {
	case j.IsObject():
		object := j.Object()
		for i := range object {
			object[i].Value = object[i].Value.Canonical()
		}
		slices.SortStableFunc(object, func(a, b Member) int { return strings.Compare(a.Key, b.Key) })
		return object.JSON()
	case j.IsArray():
		var elements []JSON
		for element := range j.Elements() {
			elements = append(elements, element.Canonical())
		}
		return Array(elements)
	case j.IsString():
		return Quote(j.Text())
	case j.IsNumber():
		return JSON(parseDecimal(string(j)).String())
	}
	return j
}

// Equal reports whether two texts spell the same value.
func (j JSON) Equal(other JSON) bool { return j == other || j.Canonical() == other.Canonical() }

// walk yields j and every value inside it.
func (j JSON) walk(visit func(JSON)) {
	visit(j)
	if j.IsObject() || j.IsArray() {
		for element := range j.Elements() {
			element.walk(visit)
		}
	}
}

// decimal is a number of any precision: digits × 10^exponent, with no zero at either end of digits.
type decimal struct {
	negative bool
	digits   string
	exponent int
}

// parseDecimal reads a number in JSON's or SQL's notation.
func parseDecimal(text string) decimal {
	text, negative := strings.CutPrefix(strings.ToLower(text), "-")
	mantissa, power, _ := strings.Cut(text, "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	exponent, _ := strconv.ParseInt(cmp.Or(power, "0"), 10, 32) // out of range gives the nearest
	digits := strings.TrimLeft(whole+fraction, "0")
	significant := strings.TrimRight(digits, "0")
	if significant == "" {
		return decimal{}
	}
	return decimal{negative, significant, int(exponent) - len(fraction) + len(digits) - len(significant)}
}

func (d decimal) String() string {
	if d.digits == "" {
		return "0"
	}
	text := d.digits + "e" + strconv.Itoa(d.exponent)
	if d.negative {
		return "-" + text
	}
	return text
}
