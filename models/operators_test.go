package models_test

import (
	"strings"
	"testing"

	"github.com/featreg/featreg/models"
)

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
