package files

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// totalsLabel starts the row in which people count or add up a sheet's columns.
var totalsLabel = regexp.MustCompile(`^(?i:(grand |sub-?)?totals?|sum|合计|总计|小计)\s*([:：].*)?$`)

// isTotals reports whether a row has such a label, and then only numbers. Its counts could pass for ids and fields.
func (r row) isTotals() bool {
	first := slices.IndexFunc(r.cells, func(c cell) bool { return !c.isBlank() })
	hasLetters := func(c cell) bool { return strings.ContainsFunc(c.text, unicode.IsLetter) }
	if first < 0 || slices.ContainsFunc(r.cells[first+1:], hasLetters) {
		return false
	}
	return totalsLabel.MatchString(strings.TrimSpace(r.cells[first].text))
}
