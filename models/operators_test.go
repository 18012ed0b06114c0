package models_test

import (
	"strings"
	"testing"

	"github.com/featreg/featreg/models"
)

func TestOperatorsReworkAList(t *testing.T) {
	for _, test := range []struct{ operators, list, want string }{
		{"sort value", "10|9|b|-1|a", "a|b|-1|9|10"},
		{"distinct value|sort value desc|limit 2", "1|3|3|2", "3|2"},
		{"filter value!={city}", "1|7|7.0|x", "1|x"},
		{`filter value = "a | \"b"`, `["a | \"b", "c"]`, `["a | \"b"]`},
		{"filter id > 127525757991925096", `[{"id":127525757991925096},{"id":"127525757991925097"}]`, `[{"id":"127525757991925097"}]`},
		{"sort s desc", `[{"n":1},{"n":2,"s":-5},{"n":3,"s":-5}]`, `[{"n":2,"s":-5},{"n":3,"s":-5},{"n":1}]`},
		{"filter s < 0 | sort s", `[{"s":1}]`, `[]`},
		{"sort scor", `[{"score":1}]`, `the rows have no field "scor"`},
		{"limit 1", strings.Repeat("|", models.MaxRows), "the list has more than 10000 rows"},
	} {
		operators, why := models.ParseOperators(test.operators)
		if !why.IsZero() {
			t.Fatal(why)
		}
		if got, why := operators.Apply(test.list, func(string) string { return "7" }); got+why.String() != test.want {
			t.Errorf("%s: got %s%s, want %s", test.operators, got, why, test.want)
		}
	}
}

func TestWhatIsNotAnOperatorIsRefused(t *testing.T) {
	for _, text := range []string{
		"shuffle x", "limit 0", "limit ten", "sort a up", "distinct", "filter a ~ 1", "filter a = b c", `filter a = "b`,
		"filter a = {b", "| limit 1", strings.Repeat("limit 1|", models.MaxOperators+1),
	} {
		if _, why := models.ParseOperators(text); why.IsZero() {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestATemplateIsFilledOnceAndShowsWhatItLacks(t *testing.T) {
	rule := models.KeyRule{Type: models.KeyTypeDID, Prefix: "c_", Template: "{did}_{city}_{uid}"}
	request := &models.KeyRequest{UID: "7", Context: map[string]string{"city": "{uid}"}}
	if got := rule.Build(rule.Input(request, "d")); got != "c_d_{uid}_7" {
		t.Errorf("built %s", got)
	}
	if got := rule.Build(models.SampleKey()); got != "c_42_{city}_{uid}" {
		t.Errorf("the preview is %s", got)
	}
}
