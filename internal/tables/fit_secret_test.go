package tables_test

import (
	"testing"

	"github.com/featreg/featreg/internal/tables"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func TestAColumnsRefusalTellsNothingOfASecretInIt(t *testing.T) {
	ascii := func(r rune) int {
		if r > 127 {
			return 0
		}
		return 1
	}
	for want, column := range map[string]models.Column{
		"longer than its column, varchar": {SQLType: "varchar", MaxChars: 10},
		"longer than its column, text":    {SQLType: "text", MaxBytes: 10},
		"character set, ascii":            {Charset: "ascii", RuneBytes: ascii},
	} {
		column.Name = models.ColSourceConfig
		column.Type = models.ColumnText
		table := &models.Table{Kind: models.Datasource, Columns: []models.Column{column}}
		refusalOf := func(password string) string {
			config := models.Cell{Column: column.Name, Value: models.Text(`{"password":"` + password + `"}`)}
			source := &models.Item{Kind: models.Datasource, Row: models.Row{config}}
			problems := tables.CheckFit(table, models.EditOf(nil, source))
			assert.Len(t, problems, 1)
			return problems[0].Message.String()
		}
		assert.Equal(t, refusalOf("密"), refusalOf("码 and more"))
		assert.Contains(t, refusalOf("密"), want)
	}
}
