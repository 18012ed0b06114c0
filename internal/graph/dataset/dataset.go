// Package dataset holds what counting and loading must agree on: which files of a folder are data, what
// the names of folders and columns mean, and what an id may be.
package dataset

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// MaxIDBytes limits the id of a user or a product, and the name of an action.
const MaxIDBytes = 1024

// CheckID says what is wrong with an id, in words that follow the name of its column.
func CheckID[Text string | []byte](id Text) error {
	if len(id) == 0 {
		return errors.New("is empty")
	}
	if len(id) <= MaxIDBytes && isPrintableASCII(id) {
		return nil
	}
	text := string(id)
	if !utf8.ValidString(text) {
		return errors.New("is not UTF-8 text")
	}
	if len(text) > MaxIDBytes || strings.ContainsFunc(text, unicode.IsControl) {
		return fmt.Errorf("must be up to %d bytes without control characters, not %.60q", MaxIDBytes, text)
	}
	return nil
}

func isPrintableASCII[Text string | []byte](text Text) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

// FoldName gives the names of columns one spelling: "User ID", "user_id" and "userId" all become "userid".
func FoldName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(name))
}
