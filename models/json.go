package models

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/featreg/featreg/internal/decimal"
)

// JSON is the text of one valid JSON value, or "" for none. It stays text because
// decoding it into Go values would reorder keys and round long numbers.
type JSON string

const jsonNull JSON = "null"

const jsonBlanks = " \t\r\n"

// ParseJSON checks that text is one JSON value.
func ParseJSON(text string) (JSON, error) {
	if !isValidJSON(text) {
		// Problems quote the error, and are told apart by their words, so it stays that of encoding/json.
		return "", json.Unmarshal([]byte(text), new(json.RawMessage))
	}
	return JSON(strings.Trim(text, jsonBlanks)), nil
}

// Quote returns text as a JSON string.
func Quote(text string) JSON { return JSON(appendQuoted(nil, text)) }

// Integer returns n as a JSON number.
func Integer(n int64) JSON { return JSON(strconv.FormatInt(n, 10)) }

// appendQuoted writes text as a JSON string. The feed's digests are taken over these bytes, so it cannot
// be jsontext.AppendQuote, which spells U+2028, U+2029 and invalid UTF-8 differently.
func appendQuoted(out []byte, text string) []byte {
	if !strings.ContainsFunc(text, needsEscape) {
		out = append(out, '"')
		out = append(out, text...)
		return append(out, '"')
	}
	buffer := bytes.NewBuffer(out)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}

func needsEscape(r rune) bool { return r < ' ' || r == '"' || r == '\\' || r == utf8.RuneError }

func (j JSON) startsWith(chars string) bool { return j != "" && strings.IndexByte(chars, j[0]) >= 0 }
func (j JSON) isContainer() bool            { return j.startsWith("{[") }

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
	text, _ := jsontext.AppendUnquote(nil, j) // it fails only at invalid UTF-8, for which it puts U+FFFD
	return string(text)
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
	value := jsontext.Value(j)
	_ = value.Compact() // j is valid
	return JSON(value)
}

// MarshalJSON writes j as it is.
func (j JSON) MarshalJSON() ([]byte, error) {
	if j == "" {
		return []byte(jsonNull), nil
	}
	return []byte(j), nil
}

// UnmarshalJSON keeps the text of any value.
func (j *JSON) UnmarshalJSON(data []byte) error {
	*j = JSON(data)
	return nil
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
//
// jsontext's Canonicalize would call different values equal. It rounds 127525757991925097 to a
// float64, and reorders the values of a repeated key, of which routers take the last.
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
		return JSON(decimal.Parse(string(j)).String())
	}
	return j
}

// Equal reports whether two texts spell the same value.
func (j JSON) Equal(other JSON) bool { return j == other || j.Canonical() == other.Canonical() }
