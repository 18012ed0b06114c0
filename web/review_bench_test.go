package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/web"
)

// BenchmarkReviewPages answers whole requests with 100,000 features and as many
// registrations, changes of 5,000 operations, 1,000 people and 500 open changes.
func BenchmarkReviewPages(b *testing.B) {
	api := rest.New(b)
	s := pages.Serve(b, api.Site, web.Options{OpenAPI: api.Document})
	s.Published(site.Many(100_000)...)
	prefixes := func(from int64, prefix string) (ops []models.Op) {
		for i := range int64(5000) {
			id := site.FirstRegistration + from + i
			ops = append(ops, site.Put(models.Registration, id, `{"key_prefix": "`+prefix+`"}`))
		}
		return ops
	}
	conflicting := paths.Change(s.Proposed(prefixes(5000, "mine_")...).ID)
	s.Published(prefixes(5000, "theirs_")...)
	first := s.Proposed(prefixes(0, "first_")...)
	edited, err := s.Amend(b.Context(), s.Owner, first.ID, models.Amendment{Version: 1, Ops: prefixes(0, "second_")})
	assert.NoError(b, err)
	large := paths.Change(edited.ID)
	move := site.Put(models.Datasource, site.FirstSource, `{"source_config": {"clientId": "moved"}}`)
	small := paths.Change(s.Proposed(move).ID)
	for i := range int64(500) {
		s.Proposed(site.Put(models.Feature, site.FirstFeature+i, `{"owner": "someone"}`))
	}
	for i := range 1000 {
		s.Person(fmt.Sprint("person-", i), models.Grant(fmt.Sprint("owner@team-", i%10)))
	}
	session, err := s.StartSession(b.Context(), s.Admin)
	assert.NoError(b, err)

	for _, page := range []struct{ name, path string }{
		{"changes", "/changes"},
		{"changes/to review", "/changes?status=to_review"},
		{"changes/search", "/changes?status=all&q=change&team=team-3"},
		{"change/small", small},
		{"change/small, impact on 10,000", small + "/impact?cursor=5000"},
		{"change/large", large},
		{"change/large, diff", large + "/diff?page=50"},
		{"change/large, diff filtered", large + "/diff?does=key&q=doub"},
		{"change/large, since", large + "/diff?since=1"},
		{"change/large, checks", large + "/checks"},
		{"change/large, impact", large + "/impact"},
		{"change/large, edit", large + "/edit"},
		{"change/large, conflicts", conflicting + "/conflicts"},
		{"change/whole catalog", "/changes/1"},
		{"releases", "/releases"},
		{"release/large", "/releases/2"},
		{"release/whole catalog", "/releases/1?page=2000"},
		{"release/whole catalog, filtered", "/releases/1?q=click_7d"},
		{"compare/large", "/compare?from=1&to=2"},
		{"compare/whole catalog", "/compare?from=0&to=2"},
		{"admin/people", paths.People},
		{"admin/person", paths.User("owner", false)},
		{"admin/services", paths.Services},
		{"admin/teams", paths.Teams},
		{"admin/team", paths.Team("team-3")},
		{"admin/tokens", paths.Tokens},
		{"admin/map_func", paths.MapFuncs},
		{"admin/audit", paths.Audit + "?action=change"},
		{"account", paths.Account},
		{"reference", paths.APIReference},
		{"reference/changes", paths.APIReference + "/changes"},
		{"reference/types", paths.APITypes},
	} {
		answer := func(b *testing.B) {
			request := httptest.NewRequestWithContext(b.Context(), http.MethodGet, page.path, http.NoBody)
			request.Header.Set("Cookie", web.SessionCookie+"="+session.Secret)
			response := httptest.NewRecorder()
			s.Echo.ServeHTTP(response, request)
			if response.Code != http.StatusOK {
				b.Fatalf("%s answered %d", page.path, response.Code)
			}
		}
		b.Run(page.name, func(b *testing.B) {
			answer(b) // reads the edits from the database, which then stay in memory while they are in use
			for b.Loop() {
				answer(b)
			}
		})
	}
}
