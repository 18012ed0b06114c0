package ui_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/ui"
)

var tags = regexp.MustCompile(`<[^>]*>`)

// shown returns a component's HTML without its tags.
func shown(t *testing.T, component templ.Component) string {
	t.Helper()
	var html strings.Builder
	if err := component.Render(t.Context(), &html); err != nil {
		t.Fatal(err)
	}
	return tags.ReplaceAllString(html.String(), "")
}

func TestNoCharacterOfAValueCanHide(t *testing.T) {
	for value, want := range map[models.Value]string{
		{}:                        "NULL",
		models.Text(""):           "empty",
		models.Text(" u 1_  "):    "␣u 1_␣␣",
		models.Text("u\u200b_\n"): `u\u200b_\n`,
		models.Text("用户\u3000"):   `用户\u3000`,
		models.Text("a\xffb"):     `a\xffb`,
		models.Text("<b>"):        "&lt;b&gt;",
	} {
		if got := shown(t, ui.Value(value)); got != want {
			t.Errorf("%q is shown as %q, want %q", value.Text, got, want)
		}
	}
}

func TestAnUnnamedItemIsLabelledByTheSitesOwnColumn(t *testing.T) {
	for columns, want := range map[models.JSON]string{
		`{"feature_config":{"field":"clk"},"scene":"feed"}`:                        "clk",
		`{"feature_config":{"field":"clk"},"remark":"old","feature_desc":"7天点击"}`:  "7天点击",
		`{"feature_config":{"field":"clk"},"feature_desc":"7天点击","name":"clicks"}`: "clicks",
	} {
		if got := ui.ItemLabel(models.ItemOf(models.Feature, columns.Object())); got != want {
			t.Errorf("%s is labelled %q, want %q", columns, got, want)
		}
	}
}
