package models_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/featreg/featreg/models"
)

func FuzzSavingAMaskedConfigChangesNothing(f *testing.F) {
	f.Add(`{"hosts":[{"name":"a","pwd":"first"},{"name":"b","pwd":2}],"url":"redis://app:third@cache"}`)
	f.Add(`{'password': 'a', token=b&c, "dsn": "app:d@tcp(db)/x",}`)
	f.Add("{\"clientId\":\"\xd6\xd0\",\"pwd\":\"a\"}")
	f.Add(`["-----BEGIN PRIVATE KEY-----\nabc"]`)
	f.Fuzz(func(t *testing.T, config string) {
		stored := sourceWith(config)
		masked := stored.Masked().Field(models.ColSourceConfig)
		saved, problems := sourceTable().Patch(stored, stored, models.Object{{Key: models.ColSourceConfig, Value: masked}})
		if got := saved.Text(models.ColSourceConfig); len(problems) == 0 && got != config {
			t.Errorf("%q shows as %s, and is saved as %q", config, masked, got)
		}
	})
}

func FuzzASecretIsMaskedWhateverSurroundsIt(f *testing.F) {
	f.Add("see ", " and more")
	f.Add(`{"a":[1,`, `]}`)
	f.Fuzz(func(t *testing.T, before, after string) {
		const secret = "hunter2"
		if strings.Contains(before+after, "hunter") {
			return
		}
		nested := models.Object{{Key: before, Value: models.Array([]models.JSON{
			models.Object{{Key: "password", Value: models.Quote(before + secret + after)}, {Key: after, Value: "1"}}.JSON(),
		})}}
		for _, config := range []string{string(nested.JSON()), before + " redis://app:" + secret + "@cache " + after} {
			if masked := sourceWith(config).Masked().Text(models.ColSourceConfig); strings.Contains(masked, secret) {
				t.Errorf("%q shows as %q", config, masked)
			}
		}
	})
}

func FuzzACursorSurvivesItsText(f *testing.F) {
	f.Add("12-00000000deadbeef")
	f.Add("9223372036854775807-cccccccccccccccc-c7")
	f.Fuzz(func(t *testing.T, text string) {
		cursor, ok := models.ParseCursor(text)
		if again, okAgain := models.ParseCursor(cursor.String()); !okAgain || again != cursor || !ok && cursor != (models.Cursor{}) {
			t.Errorf("%q is %v, and then %v", text, cursor, again)
		}
	})
}

func FuzzAValidTemplateHasBracesOnlyAroundItsNames(f *testing.F) {
	f.Add("{did}_{departCityId}_{did}")
	f.Add("{{uid}}{UID}")
	f.Fuzz(func(t *testing.T, text string) {
		template, rest := models.Template(text), text
		for _, name := range template.Names() {
			rest = strings.ReplaceAll(rest, "{"+name+"}", " ")
		}
		if template.Check().IsZero() && (strings.ContainsAny(rest, "{}") || utf8.RuneCountInString(text) > models.MaxTemplateChars) {
			t.Errorf("%q passes, with the names %q", text, template.Names())
		}
	})
}
