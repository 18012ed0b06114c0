package i18n_test

import (
	"testing"

	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/models"
)

func TestTheChosenLanguageWinsOverTheBrowsers(t *testing.T) {
	for _, test := range []struct{ chosen, accept, want string }{
		{"", "", "en"},
		{"", "zh-CN,zh;q=0.9,en;q=0.8", "zh"},
		{"", "fr,en;q=0.2,zh-TW;q=0.5", "zh"},
		{"en", "zh-CN", "en"},
		{"tlh", ";;;", "en"},
	} {
		if got := i18n.Match(test.chosen, test.accept).Code; got != test.want {
			t.Errorf("Match(%q, %q) = %s, want %s", test.chosen, test.accept, got, test.want)
		}
	}
}

func TestWordsFollowTheCountAndTheLanguage(t *testing.T) {
	english := t.Context()
	chinese := i18n.WithLocale(t.Context(), i18n.Chinese())
	missing := models.Say("it refers to %s, which does not exist", models.Ref{Kind: models.Datasource, ID: 42})
	for _, test := range []struct{ got, want string }{
		{i18n.N(english, 1, "%s result", "%s results"), "1 result"},
		{i18n.N(english, 1234567, "%s result", "%s results"), "1,234,567 results"},
		{i18n.N(chinese, 1, "%s result", "%s results"), "共 1 条"},
		{i18n.Translate(chinese, missing), "引用的数据源 42 不存在"},
		{i18n.Word(english, "From", "e-mail"), "From"},
		{i18n.Word(chinese, "From", "e-mail"), "发件人"},
		{i18n.Word(chinese, "From", "date"), "开始日期"},
	} {
		if test.got != test.want {
			t.Errorf("got %q, want %q", test.got, test.want)
		}
	}
}

func TestMeasurementsHaveFixedDecimals(t *testing.T) {
	for _, test := range []struct{ got, want string }{
		{i18n.Percent(0), "0.00%"},
		{i18n.Percent(0.12346), "12.35%"},
		{i18n.Percent(0.00001), "0.00%"},
		{i18n.Percent(1), "100.00%"},
		{i18n.Milliseconds(0), "0.00 ms"},
		{i18n.Milliseconds(1234567), "1234.57 ms"},
		{i18n.Decimal(0.25, 3), "0.250"},
	} {
		if test.got != test.want {
			t.Errorf("got %q, want %q", test.got, test.want)
		}
	}
}
