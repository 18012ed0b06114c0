package models_test

import (
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func sourceWith(config string) *models.Item {
	row := models.Row{{Column: models.ColSourceConfig, Value: models.Text(config)}}
	return &models.Item{Kind: models.Datasource, Row: row}
}

// maskedConfig is what a person is shown of a stored config.
func maskedConfig(config string) models.JSON {
	return sourceWith(config).Masked().Field(models.ColSourceConfig)
}

// saveOver gives a stored source a config, and returns what is then stored.
func saveOver(stored string, given models.JSON) (string, []models.Problem) {
	column := models.Column{Name: models.ColSourceConfig, Type: models.ColumnText}
	table := &models.Table{Kind: models.Datasource, Columns: []models.Column{column}}
	source := sourceWith(stored)
	saved, problems := table.Patch(source, source, models.Object{{Key: column.Name, Value: given}})
	return saved.Text(column.Name), problems
}

// assertMaskedAndKept checks that the secret hunter2 is not shown, and that saving what is shown keeps it.
func assertMaskedAndKept(t *testing.T, config string) {
	t.Helper()
	masked := maskedConfig(config)
	assert.NotContains(t, string(masked), "hunter2")
	saved, problems := saveOver(config, masked)
	assert.True(t, len(problems) == 0, "%s shows as %s, which is refused: %v", config, masked, problems)
	assert.Equal(t, saved, config)
}

func assertNotMasked(t *testing.T, config string) {
	t.Helper()
	source := sourceWith(config)
	assert.True(t, source.Masked() == source, "%s shows as %s", config, maskedConfig(config))
}

func TestSecretsAreMaskedAndSavingTheMaskKeepsThem(t *testing.T) {
	for _, config := range []string{
		`{"password":"hunter2"}`,
		`{"redis":{"Auth-Token":"hunter2"}}`,
		`{"credentials":{"user":"hunter2","keys":["hunter2"]}}`,
		`{"hosts":[{"name":"a","passwd":"hunter2"},{"name":"b","passwd":"hunter2b"}]}`,
		`{"url":"redis://app:hunter2@cache:6379/0"}`,
		`{"url":"jdbc:mysql://db/x?user=app&password=hunter2"}`,
		`{"dsn":"app:hunter2@tcp(db:3306)/x"}`,
		`{"pem":"-----BEGIN RSA PRIVATE KEY-----\nhunter2\n-----END RSA PRIVATE KEY-----"}`,
		`{"密码":"hunter2"}`,
		`{'clientId':'a','password':'hunter2'}`,
		`{"password":"hunter2",}`,
	} {
		assertMaskedAndKept(t, config)
	}
}

func TestOrdinarySettingsAreNotMasked(t *testing.T) {
	assertNotMasked(t, `{"tokenizer":"jieba","max_tokens":5,"keyPrefix":"u_","url":"http://host:80/a","password":""}`)
}

func TestAMaskNeverHandsASecretToAnotherHost(t *testing.T) {
	const stored = `{"hosts":[{"name":"a","pwd":"first"},{"name":"b","pwd":"second"}],"url":"redis://app:third@cache"}`
	saved, problems := saveOver(stored, `{"hosts":[{"name":"b","pwd":"********"}]}`)
	assert.Len(t, problems, 0)
	assert.Equal(t, saved, `{"hosts":[{"name":"b","pwd":"second"}]}`)

	saved, problems = saveOver(stored, `{"url":"redis://app:********@elsewhere"}`)
	assert.True(t, len(problems) > 0, "with another address it is saved as %s", saved)
}

func FuzzSavingAMaskedConfigChangesNothing(f *testing.F) {
	f.Add(`{"hosts":[{"name":"a","pwd":"first"},{"name":"b","pwd":2}],"url":"redis://app:third@cache"}`)
	f.Add(`{'password': 'a', token=b&c, "dsn": "app:d@tcp(db)/x",}`)
	f.Add("{\"clientId\":\"\xd6\xd0\",\"pwd\":\"a\"}")
	f.Add(`["-----BEGIN PRIVATE KEY-----\nabc"]`)
	f.Fuzz(func(t *testing.T, config string) {
		saved, problems := saveOver(config, maskedConfig(config))
		if len(problems) == 0 {
			assert.Equal(t, saved, config)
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
		host := models.Object{{Key: "password", Value: models.Quote(before + secret + after)}, {Key: after, Value: "1"}}
		inJSON := models.Object{{Key: before, Value: models.Array([]models.JSON{host.JSON()})}}.JSON()
		inText := before + " redis://app:" + secret + "@cache " + after
		for _, config := range []string{string(inJSON), inText} {
			assert.NotContains(t, sourceWith(config).Masked().Text(models.ColSourceConfig), secret)
		}
	})
}
