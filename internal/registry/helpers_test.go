package registry_test

import (
	"database/sql"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// rows runs a query beside featreg, as a router would, and returns its result as lines of a|b|c.
func rows(t *testing.T, db *testkit.Database, query string) string {
	t.Helper()
	result := assert.Must(db.SQL.QueryContext(t.Context(), query))(t)
	defer result.Close()
	cells := make([]any, len(assert.Must(result.Columns())(t)))
	var lines []string
	for result.Next() {
		for i := range cells {
			cells[i] = &sql.NullString{}
		}
		assert.NoError(t, result.Scan(cells...))
		var line []string
		for _, cell := range cells {
			if text := cell.(*sql.NullString); text.Valid {
				line = append(line, text.String)
			} else {
				line = append(line, "NULL")
			}
		}
		lines = append(lines, strings.Join(line, "|"))
	}
	assert.NoError(t, result.Err())
	return strings.Join(lines, "\n")
}

func propose(t *testing.T, s *site.Site, actor state.Actor, ops ...models.Op) (*models.ChangeDetail, error) {
	t.Helper()
	return s.Propose(t.Context(), actor, models.Proposal{Title: "A change", Ops: ops})
}

func item(t *testing.T, s *site.Site, kind models.Kind, id int64) *models.Item {
	t.Helper()
	return assert.Must(s.Item(t.Context(), s.Viewer, models.Ref{Kind: kind, ID: id}, state.Latest))(t)
}
