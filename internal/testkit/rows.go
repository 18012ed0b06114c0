package testkit

import (
	"database/sql"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
)

// Rows runs a query beside featreg, as a router would. It returns a line for each row, as in 1|text|NULL.
func (d *Database) Rows(t testing.TB, query string) string {
	t.Helper()
	rows, err := d.SQL.QueryContext(t.Context(), query)
	assert.NoError(t, err)
	defer rows.Close()
	var lines []string
	for rows.Next() {
		lines = append(lines, lineOf(t, rows))
	}
	assert.NoError(t, rows.Err())
	return strings.Join(lines, "\n")
}

func lineOf(t testing.TB, rows *sql.Rows) string {
	t.Helper()
	columns, err := rows.Columns()
	assert.NoError(t, err)
	cells := make([]sql.NullString, len(columns))
	targets := make([]any, len(columns))
	for i := range cells {
		targets[i] = &cells[i]
	}
	assert.NoError(t, rows.Scan(targets...))
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = "NULL"
		if cell.Valid {
			texts[i] = cell.String
		}
	}
	return strings.Join(texts, "|")
}
