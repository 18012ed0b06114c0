// Package exact finds what JSON and Parquet cannot carry unaltered. Their libraries would put U+FFFD in its place.
package exact

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/featreg/featreg/models"
)

// ErrNotText is why such a value is left out.
var ErrNotText = errors.New("a value is not UTF-8 text")

// IsJSONText reports whether the strings in valid JSON are all Unicode. Besides bytes that are not UTF-8, an escape
// can spell half of a surrogate pair.
func IsJSONText(json string) bool {
	if !strings.Contains(json, `\ud`) && !strings.Contains(json, `\uD`) {
		return utf8.ValidString(json)
	}
	return jsontext.Value(json).IsValid(jsontext.AllowDuplicateNames(true))
}

// Unquotes reports whether [models.JSON.Text] gives a value's content unaltered. It leaves all but a string
// with escapes as it is, whatever its bytes.
func Unquotes(value models.JSON) bool {
	return !value.IsString() || !strings.Contains(string(value), `\`) || IsJSONText(string(value))
}

// Text is [models.JSON.Text], but fails with [ErrNotText] where that would alter the content.
func Text(value models.JSON) (string, error) {
	if !Unquotes(value) {
		return "", ErrNotText
	}
	return value.Text(), nil
}
