package models_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func FuzzACursorSurvivesItsText(f *testing.F) {
	f.Add("12-00000000deadbeef")
	f.Add("9223372036854775807-cccccccccccccccc-c7")
	f.Fuzz(func(t *testing.T, text string) {
		cursor, ok := models.ParseCursor(text)
		if !ok {
			assert.Equal(t, cursor, models.Cursor{})
		}
		again, ok := models.ParseCursor(cursor.String())
		assert.True(t, ok, "%s cannot be read back", cursor)
		assert.Equal(t, again, cursor)
	})
}

func FuzzAValidTemplateHasBracesOnlyAroundItsNames(f *testing.F) {
	f.Add("{did}_{departCityId}_{did}")
	f.Add("{{uid}}{UID}")
	f.Fuzz(func(t *testing.T, text string) {
		template := models.Template(text)
		if !template.Check().IsZero() {
			return
		}
		rest := text
		for _, name := range template.Names() {
			rest = strings.ReplaceAll(rest, "{"+name+"}", " ")
		}
		assert.NotContains(t, rest, "{", "}")
		assert.True(t, utf8.RuneCountInString(text) <= models.MaxTemplateChars, "%q is too long, but passes", text)
	})
}
