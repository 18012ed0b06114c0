package browse

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/featreg/featreg/models"
)

// pastedLines returns the elements of a JSON array, or else the lines of the text.
func pastedLines(text string) []string {
	document, _ := models.ParseJSON(strings.TrimFunc(text, isBlank))
	if !document.IsArray() {
		return splitAt(text, func(r rune) bool { return r == '\n' || r == '\r' })
	}
	var lines []string
	for element := range document.Elements() {
		line := strings.TrimSpace(element.Text())
		if line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// cellsOf splits a line at commas, semicolons and tabs, Chinese ones included, and drops what a list in
// a program or a document puts round its elements.
func cellsOf(line string) []string {
	var cells []string
	for _, cell := range splitAt(line, func(r rune) bool { return strings.ContainsRune(",，、;；\t", r) }) {
		cell = strings.TrimFunc(cell, func(r rune) bool { return isBlank(r) || strings.ContainsRune("[]\"'`“”‘’", r) })
		for _, bullet := range []string{"- ", "* ", "• "} {
			cell = strings.TrimPrefix(cell, bullet)
		}
		if cell != "" {
			cells = append(cells, cell)
		}
	}
	return cells
}

func wordsOf(cell string) []string { return strings.FieldsFunc(cell, isBlank) }

// splitAt returns the parts between separators, without the blanks at their ends. None is empty.
func splitAt(text string, isSeparator func(rune) bool) []string {
	var parts []string
	for part := range strings.FieldsFuncSeq(text, isSeparator) {
		if part = strings.TrimFunc(part, isBlank); part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

// isBlank also takes the invisible characters that come along from files and chats, such as a byte order mark.
func isBlank(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }

// formattedID matches an id as a spreadsheet may show it: 500,231 or 500231.00.
var formattedID = regexp.MustCompile(`^(\d+|\d{1,3}(,\d{3})+)(\.0+)?$`)

func pastedID(text string) (int64, bool) {
	if id, isID := models.ParseID(text); isID {
		return id, true
	}
	match := formattedID.FindStringSubmatch(text)
	if match == nil {
		return 0, false
	}
	return models.ParseID(strings.ReplaceAll(match[1], ",", ""))
}
