package web_test

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

const (
	plantedSecret = "planted-secret"
	// plantedMarkup becomes an element wherever it is not escaped: in text, an attribute, a title or a text area.
	plantedMarkup = `'"></title></textarea><planted>`
)

// plant puts markup in every text that users can write, and a secret in every config, in
// published items, their history, drift, and an edited change with a conflict, which it returns.
func plant(t *testing.T, s *pages.Server) *models.ChangeDetail {
	ctx, text := t.Context(), models.Quote(plantedMarkup)
	everything := func(round int) []models.Op {
		meta := fmt.Sprintf(`"name": %[1]s, "description": %[1]s, "owner": %[1]s, "tags": [%[1]s]`, text)
		rest := fmt.Sprintf(`%[1]s: %[1]s, "password": "%[2]s-%[3]d", "url": "redis://user:%[2]s-%[3]d@store.invalid"`, text, plantedSecret, round)
		return []models.Op{
			site.Put(models.Datasource, 12, fmt.Sprintf(`{%s, "source_config": {"clientId": "<planted>%d", %s}}`, meta, round, rest)),
			site.Put(models.Feature, 100231, fmt.Sprintf(`{%s, "feature_config": {"field": %s, %s}}`, meta, text, rest)),
			site.Put(models.Registration, 500231, fmt.Sprintf(
				`{%s, "key_prefix": %[2]s, "key_suffix": "_%[3]d", "map_func": %[2]s, "register_config": {%[4]s}}`, meta, text, round, rest)),
		}
	}
	propose := func(round int) *models.ChangeDetail {
		change, err := s.Propose(ctx, s.Owner, models.Proposal{Title: plantedMarkup, Description: plantedMarkup, Ops: everything(round)})
		assert.NoError(t, err)
		return change
	}
	s.Shipped(propose(1))
	open := propose(2)
	_, amendErr := s.Amend(ctx, s.Owner, open.ID, models.Amendment{Version: 1, Ops: everything(3)})
	_, commentErr := s.Comment(ctx, s.Reviewer, open.ID, plantedMarkup)
	_, publishErr := s.Publish(ctx, s.Admin, propose(4).ID, models.Publication{Emergency: true, Reason: plantedMarkup})
	_, userErr := s.UpdateUser(ctx, s.Admin, "bystander", models.UserUpdate{DisplayName: new(plantedMarkup)})
	_, tokenErr := s.AddToken(ctx, s.Admin, models.NewToken{Label: plantedMarkup})
	_, teamErr := s.SaveTeam(ctx, s.Admin, models.Team{Name: models.DefaultTeam, Description: plantedMarkup, Policy: models.DefaultPolicy()})
	_, draftErr := s.Propose(ctx, s.Admin, models.Proposal{Title: plantedMarkup, Draft: true, Ops: everything(5)})
	mapFuncErr := s.SaveMapFunc(ctx, s.Admin, models.MapFunc{Name: plantedMarkup, Description: plantedMarkup})
	s.DB.Exec(t, "UPDATE t_feature_datasource SET source_config = ?", `{"clientId": "<planted>", "password": "`+plantedSecret+`-6"}`)
	_, driftErr := s.Drift(ctx, s.Admin)
	assert.NoError(t, cmp.Or(amendErr, commentErr, publishErr, userErr, tokenErr, teamErr, draftErr, mapFuncErr, driftErr))

	if !strings.Contains(s.View().Catalog.Unmasked(models.Ref{Kind: models.Feature, ID: 100231}).Text(models.ColFeatureConfig), plantedSecret) {
		t.Fatal("the secret was not planted")
	}
	return open
}

// shapeOf is the same for addresses that differ only in the values of their parameters.
func shapeOf(address *url.URL) string {
	return fmt.Sprint(address.Path, slices.Sorted(maps.Keys(address.Query())))
}

func TestNoPageShowsASecretOrRunsUsersMarkup(t *testing.T) {
	s := withEveryPage(t)
	change, admin := plant(t, s), s.As(s.Admin)
	inspect := func(page *pages.Page) {
		t.Helper()
		if page.Status >= http.StatusInternalServerError || strings.Contains(page.Body, plantedSecret) {
			t.Errorf("%s (%d) fails or shows the secret", page.Path, page.Status)
		}
		if strings.HasPrefix(page.Header.Get("Content-Type"), "text/html") && strings.Contains(page.Body, "<planted") {
			t.Errorf("%s has the markup unescaped", page.Path)
		}
	}

	var echoed []string
	for _, name := range []string{"q", "key", "author", "actor", "name", "title", "comment", "description", "reason", "label", "next"} {
		echoed = append(echoed, name, plantedMarkup)
	}
	var queue []string
	for _, route := range pageRoutes(s) {
		if address := addressOf(route, change.ID); route.Method == http.MethodGet {
			queue = append(queue, address, paths.With(address, echoed...))
		}
	}
	seen, showing := map[string]bool{}, 0
	for ; len(queue) > 0; queue = queue[1:] {
		address, err := url.Parse(queue[0])
		assert.NoError(t, err)
		if seen[shapeOf(address)] {
			continue
		}
		seen[shapeOf(address)] = true
		page := admin.Get(address.RequestURI())
		inspect(page)
		if strings.Contains(page.Text("main"), plantedMarkup) {
			showing++
		}
		for _, link := range page.Document.Find(`main a[href^="/"]`).EachIter() {
			if len(address.Query()) <= 1 { // or filters would combine without end
				queue = append(queue, link.AttrOr("href", ""))
			}
		}
	}
	if showing < 20 {
		t.Errorf("only %d of %d pages show the markup as text", showing, len(seen))
	}

	for _, route := range pageRoutes(s) {
		if route.Method == http.MethodPost && route.Path != paths.SignOut {
			inspect(admin.Post(addressOf(route, change.ID), echoed...))
		}
	}
}
