package registry_test

import (
	"database/sql"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// rows runs a query beside featreg, as a router would, and returns its result as lines of a|b|c.
func rows(t *testing.T, db *testkit.Database, query string) string {
	t.Helper()
	result := must(db.SQL.QueryContext(t.Context(), query))(t)
	defer result.Close()
	cells := make([]any, len(must(result.Columns())(t)))
	var lines []string
	for result.Next() {
		for i := range cells {
			cells[i] = &sql.NullString{}
		}
		site.Check(t, result.Scan(cells...))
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
	site.Check(t, result.Err())
	return strings.Join(lines, "\n")
}

// must(f())(t) is f's result, or the end of the test.
func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		site.Check(t, err)
		return value
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got:\n%v\nwant:\n%v", got, want)
	}
}

// refusal(f())(t, code, words...) insists that f was refused, with those words.
func refusal[T any](_ T, err error) func(*testing.T, models.ErrorCode, ...string) {
	return func(t *testing.T, code models.ErrorCode, words ...string) {
		t.Helper()
		if models.CodeOf(err) != code {
			t.Fatalf("got %q (%v), want %q", models.CodeOf(err), err, code)
		}
		for _, word := range words {
			if !strings.Contains(err.Error(), word) {
				t.Fatalf("%q does not say %q", err, word)
			}
		}
	}
}

func propose(t *testing.T, s *site.Site, actor state.Actor, ops ...models.Op) (*models.ChangeDetail, error) {
	t.Helper()
	return s.Propose(t.Context(), actor, models.Proposal{Title: "A change", Ops: ops})
}

func item(t *testing.T, s *site.Site, kind models.Kind, id int64) *models.Item {
	t.Helper()
	return must(s.Item(t.Context(), s.Viewer, models.Ref{Kind: kind, ID: id}, state.Latest))(t)
}
