package web_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

const (
	forReview = "button[value=review]"
	toDraft   = "button[value=draft]"
	refresh   = "button[data-refresh]"
)

const (
	goodPassword = "a long enough password"
	mainButton   = "main button.primary"
)

// withClicks serves a site on which [site.Clicks] is published.
func withClicks(t *testing.T) *pages.Server {
	s := pages.New(t)
	s.Published(site.Clicks()...)
	return s
}

func newPrefix(prefix string) models.Op {
	return site.Put(models.Registration, 500231, `{"key_prefix": `+string(models.Quote(prefix))+`}`)
}

// changeAt returns the change whose page has an address.
func changeAt(t *testing.T, s *pages.Server, path string) *models.ChangeDetail {
	t.Helper()
	id, err := strconv.ParseInt(strings.TrimPrefix(path, "/changes/"), 10, 64)
	if err != nil {
		t.Fatalf("%s is not a change's page", path)
	}
	change, err := s.Change(t.Context(), s.Viewer, id)
	assert.NoError(t, err)
	return change
}

// expectOps checks what the change that a form led to does, an operation a line.
func expectOps(t *testing.T, s *pages.Server, path string, want ...string) *models.ChangeDetail {
	t.Helper()
	change := changeAt(t, s, path)
	var got []string
	for _, edit := range change.Edits {
		line := string(edit.Kind) + " " + strconv.FormatInt(edit.ID, 10)
		if edit.After == nil {
			line += " deleted"
		} else {
			line += " " + string(edit.Op().Value.JSON().Canonical())
		}
		got = append(got, line)
	}
	for i, line := range want {
		if head, value, isPut := strings.Cut(line, "{"); isPut {
			want[i] = head + string(models.JSON("{"+value).Canonical())
		}
	}
	if got, want := strings.Join(got, "\n"), strings.Join(want, "\n"); got != want {
		t.Errorf("the change does\n%s\nwant\n%s", got, want)
	}
	return change
}

func publishedItem(t *testing.T, s *pages.Server, kind models.Kind, id int64) *models.Item {
	t.Helper()
	item, err := s.Item(t.Context(), s.Viewer, models.Ref{Kind: kind, ID: id}, state.Latest)
	assert.NoError(t, err)
	return item
}

func givePassword(t *testing.T, s *pages.Server, actor state.Actor) {
	t.Helper()
	_, err := s.UpdateUser(t.Context(), state.Operator(), actor.Name, models.UserUpdate{Password: new(goodPassword)})
	assert.NoError(t, err)
}
