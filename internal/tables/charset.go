package tables

import (
	"database/sql"
	"fmt"
	"maps"
	"unicode/utf8"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
)

// charsets holds the [models.Column.RuneBytes] of each character set that has been read, by MySQL's name for it.
type charsets map[string]func(rune) int

func (c charsets) clone() charsets { return maps.Clone(c) }

// firstAstral is the first character beyond Unicode's basic plane.
const firstAstral = 0x10000

// load asks the server which characters a charset holds, since only its own tables say
// what it would replace with "?". One emoji stands for all characters beyond the basic plane.
func (c charsets) load(tx *gorm.DB, name string) (func(rune) int, error) {
	if name == "" || name == "utf8mb4" {
		return nil, nil // the column is not text, or holds every character
	}
	if known, ok := c[name]; ok {
		return known, nil
	}
	sample := []rune{'😀'}
	for r := rune(1); r < firstAstral; r++ {
		if utf8.ValidRune(r) {
			sample = append(sample, r)
		}
	}
	convert := "CONVERT(? USING " + database.Quote(name) + ")"
	query := "SELECT CONVERT(" + convert + " USING utf8mb4), LENGTH(" + convert + "), LENGTH(" + convert + ")"
	var survivors []rune
	var narrow, wide int
	err := database.Each(tx, query, []any{string(sample), "a", "中"}, func(row []sql.RawBytes) error {
		survivors = []rune(string(row[0]))
		// Each length is one digit.
		narrow = int(row[1][0] - '0')
		wide = int(row[2][0] - '0')
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the character set %s: %w", name, err)
	}
	widths := make([]uint8, firstAstral+1)
	widths[0] = uint8(narrow)
	for i, r := range survivors[:min(len(survivors), len(sample))] {
		if r == sample[i] {
			widths[min(r, firstAstral)] = uint8(runeWidth(r, narrow, wide))
		}
	}
	c[name] = func(r rune) int { return int(widths[min(r, firstAstral)]) }
	return c[name], nil
}

// runeWidth estimates a character's size from the sizes of a Latin and a Chinese one.
// If it is too low, strict mode still refuses the value when it is written.
func runeWidth(r rune, narrow, wide int) int {
	switch {
	case r < utf8.RuneSelf:
		return narrow
	case r >= firstAstral:
		return utf8.UTFMax
	}
	return max(narrow, min(wide, utf8.RuneLen(r)))
}
