package models_test

import (
	"strings"
	"testing"

	"github.com/featreg/featreg/models"
)

func sourceWith(config string) *models.Item {
	return &models.Item{Kind: models.Datasource, Row: models.Row{{Column: models.ColSourceConfig, Value: models.Text(config)}}}
}

func sourceTable() *models.Table {
	return &models.Table{Kind: models.Datasource, Columns: []models.Column{{Name: models.ColSourceConfig, Type: models.ColumnText}}}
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
		stored := sourceWith(config)
		masked := stored.Masked().Field(models.ColSourceConfig)
		if strings.Contains(string(masked), "hunter2") {
			t.Errorf("%s shows as %s", config, masked)
		}
		saved, problems := sourceTable().Patch(stored, stored, models.Object{{Key: models.ColSourceConfig, Value: masked}})
		if got := saved.Text(models.ColSourceConfig); got != config || len(problems) > 0 {
			t.Errorf("%s was saved as %s, with %v", config, got, problems)
		}
	}
}

func TestOrdinarySettingsAreNotMasked(t *testing.T) {
	source := sourceWith(`{"tokenizer":"jieba","max_tokens":5,"keyPrefix":"u_","url":"http://host:80/a","password":""}`)
	if masked := source.Masked(); masked != source {
		t.Errorf("it shows as %s", masked.Text(models.ColSourceConfig))
	}
}

func TestAMaskNeverHandsASecretToAnotherHost(t *testing.T) {
	stored := sourceWith(`{"hosts":[{"name":"a","pwd":"first"},{"name":"b","pwd":"second"}],"url":"redis://app:third@cache"}`)
	save := func(config models.JSON) (string, bool) {
		saved, problems := sourceTable().Patch(stored, stored, models.Object{{Key: models.ColSourceConfig, Value: config}})
		return saved.Text(models.ColSourceConfig), len(problems) == 0
	}
	if got, ok := save(`{"hosts":[{"name":"b","pwd":"********"}]}`); !ok || got != `{"hosts":[{"name":"b","pwd":"second"}]}` {
		t.Errorf("without the first host it is %s", got)
	}
	if got, ok := save(`{"url":"redis://app:********@elsewhere"}`); ok {
		t.Errorf("with another address it is %s", got)
	}
}
