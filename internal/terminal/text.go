// Package terminal lays out text for people at a command line: tables, colours
// and a progress line. Users' text passes through [Safe] and so stays text.
package terminal

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// Safe spells out the characters that a terminal would obey or hide: escapes,
// line breaks, and marks that reorder text.
func Safe(text string) string {
	if !strings.ContainsFunc(text, isUnsafe) {
		return strings.ToValidUTF8(text, "\uFFFD")
	}
	var safe strings.Builder
	for _, r := range text {
		if isUnsafe(r) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// SafeLines is Safe for a text whose line breaks are meant.
func SafeLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Safe(strings.TrimSuffix(line, "\r"))
	}
	return strings.Join(lines, "\n")
}

// zeroWidthJoiner holds many emoji together.
const zeroWidthJoiner = '\u200d'

func isUnsafe(r rune) bool { return !unicode.IsGraphic(r) && r != zeroWidthJoiner }

// Width is how many columns text takes. A Chinese character takes two.
func Width(text string) int {
	columns := 0
	for _, r := range text {
		columns += runeWidth(r)
	}
	return columns
}

func runeWidth(r rune) int {
	if r < utf8.RuneSelf { // most text, and looking it up would be most of the work
		return 1
	}
	switch kind := width.LookupRune(r).Kind(); {
	case r == zeroWidthJoiner, unicode.In(r, unicode.Mn, unicode.Me):
		return 0
	case kind == width.EastAsianWide, kind == width.EastAsianFullwidth:
		return 2
	}
	return 1
}

// Pad adds blanks until text takes some columns.
func Pad(text string, columns int) string {
	return text + strings.Repeat(" ", max(columns-Width(text), 0))
}

// shorten cuts text that takes more than some columns, and marks the cut.
func shorten(text string, columns int) string {
	if Width(text) <= columns {
		return text
	}
	for at, r := range text {
		columns -= runeWidth(r)
		if columns < 1 { // the mark takes one
			return text[:at] + "…"
		}
	}
	return text
}
