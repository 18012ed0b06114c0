package models_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func TestMasksOfTheFirstReleaseAreFilledAndWhatIsBesideThemIsSaved(t *testing.T) {
	for name, test := range map[string]struct{ stored, given, want string }{
		"a rotated token": {
			stored: `{"header":"Authorization: Bearer old"}`,
			given:  `{"header":"Authorization: ******** new"}`,
			want:   `{"header":"Authorization: Bearer new"}`,
		},
		"another cookie": {
			stored: `{"header":"Cookie: sid=1"}`,
			given:  `{"header":"Cookie: ********; lang=zh"}`,
			want:   `{"header":"Cookie: sid=1; lang=zh"}`,
		},
		"a value that is now secret as a whole": {
			stored: `{"creds":"user=al;password=pw"}`,
			given:  `{"creds":"user=bob;password=********"}`,
			want:   `{"creds":"user=bob;password=pw"}`,
		},
		"a mask inside a longer secret": {
			stored: `{"args":"--password a;token=b"}`,
			given:  `{"args":"--password a;token=********"}`,
			want:   `{"args":"--password a;token=b"}`,
		},
		"two masks in what is now one secret": {
			stored: `{"options":"password=-----BEGIN PRIVATE KEY-----abc"}`,
			given:  `{"options":"password=******** PRIVATE KEY-----********"}`,
			want:   `{"options":"password=-----BEGIN PRIVATE KEY-----abc"}`,
		},
		"nested brackets": {
			stored: `{"inner":"credentials={a:{b:1},c:2}"}`,
			given:  `{"inner":"credentials={********},c:2}"}`,
			want:   `{"inner":"credentials={a:{b:1},c:2}"}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			saved, problems := saveOver(test.stored, models.JSON(test.given))
			assert.Len(t, problems, 0)
			assert.Equal(t, saved, test.want)
		})
	}
}

func TestAMaskThatCannotBeFilledIsRefused(t *testing.T) {
	for name, test := range map[string]struct{ stored, given string }{
		"a renamed label": {
			stored: `{"env":[{"name":"REDIS_PASS","value":"pw"}]}`,
			given:  `{"env":[{"name":"REDIS_KEY","value":"********"}]}`,
		},
		"a pair that grew": {stored: `{"h":["X-Api-Key","pw"]}`, given: `{"h":["X-Api-Key","********","x"]}`},
		"a renamed key":    {stored: `{"password":"pw"}`, given: `{"word":"********"}`},
		"an address that no longer looks like one": {
			stored: `{"target":"root:pw@db1:3306/x"}`,
			given:  `{"target":"root:********@db2"}`,
		},
		"a mask in a part of a secret": {stored: `{"creds":"pw"}`, given: `{"creds":"user=bob;password=********"}`},
		"another host inside the password": {
			stored: `{"url":"redis://app:pw@cache"}`,
			given:  `{"url":"redis://app:********@elsewhere/?@cache"}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			saved, problems := saveOver(test.stored, models.JSON(test.given))
			assert.True(t, len(problems) > 0, "it is saved as %s", saved)
		})
	}
}

func TestAsterisksBesideAKeptSecretAreText(t *testing.T) {
	saved, problems := saveOver(`{"password":"pw"}`, `{"password":"********","note":"******** read this"}`)
	assert.Len(t, problems, 0)
	assert.Equal(t, saved, `{"password":"pw","note":"******** read this"}`)
}

// saveColumn gives one text column of a stored item a value, and returns what is then stored.
func saveColumn(t *testing.T, kind models.Kind, column, stored, given string) string {
	t.Helper()
	table := &models.Table{Kind: kind, Columns: []models.Column{{Name: column, Type: models.ColumnText}}}
	item := &models.Item{Kind: kind, Row: models.Row{{Column: column, Value: models.Text(stored)}}}
	saved, problems := table.Patch(item, item, models.Object{{Key: column, Value: models.Quote(given)}})
	assert.Len(t, problems, 0)
	return saved.Text(column)
}

func TestOneMaskKeepsASecretColumnThatHoldsAnArray(t *testing.T) {
	assert.Equal(t, saveColumn(t, models.Datasource, "passwords", `["a", "b"]`, models.Mask), `["a", "b"]`)
}

func TestSettingsThatRoutersParseAreNotTakenForAssignments(t *testing.T) {
	for config, kind := range map[string]models.Kind{
		`{"keyTemplate":"user_auth:{uid}"}`:                          models.Registration,
		`{"keyTemplate":"token:{uid}"}`:                              models.Registration,
		`{"operators":"filter user_auth = 1"}`:                       models.Registration,
		`{"field":"vip_pass:level"}`:                                 models.Feature,
		`{"query":"{ u(func: eq(id, $id)) { battle_pass: tier } }"}`: models.Feature,
	} {
		column := kind.Spec().Config
		item := &models.Item{Kind: kind, Row: models.Row{{Column: column, Value: models.Text(config)}}}
		assert.Equal(t, item.Masked().Text(column), config)
	}
}

func TestAKeyTemplateThatTheFirstReleaseMaskedIsFilled(t *testing.T) {
	const stored = `{"keyTemplate":"token:{uid}"}`
	column := models.Registration.Spec().Config
	assert.Equal(t, saveColumn(t, models.Registration, column, stored, `{"keyTemplate":"token:{********}"}`), stored)
}

func TestNoTextCrashesMaskingOrSaving(t *testing.T) {
	pieces := append(strings.Fields(`" ' \ \" { } [ ] : = ： @ :// , ; & “ ” * ******** ********(changed) a 1 密码
		password token Authorization Cookie Bearer --password name value <password> </ @tcp( -----END`),
		" ", "\n", "\xff", "-----BEGIN PRIVATE KEY-----")
	texts := rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 12).Draw(t, "pieces"), "")
	})
	inConfig := func(text string) string { return `{"url":` + string(models.Quote(text)) + `}` }
	for seed := range 3000 {
		text, other := texts.Example(2*seed), texts.Example(2*seed+1)
		for _, stored := range []string{text, inConfig(text)} {
			shown := sourceWith(stored).Masked().Text(models.ColSourceConfig)
			saveOver(stored, models.Quote(shown+other))
			saveOver(stored, models.JSON(inConfig(other)))
		}
		stored := inConfig(strings.ToValidUTF8(text, "?"))
		saved, problems := saveOver(stored, sourceWith(stored).Masked().Field(models.ColSourceConfig))
		assert.True(t, saved == stored && len(problems) == 0, "%s is saved as %s, with %v", stored, saved, problems)
	}
}
