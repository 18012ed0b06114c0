package web_test

import (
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

// plant puts markup in every text that users can write, and a secret in every config: in published items,
// their history, drift, and an edited change with a conflict. It returns that change.
func plant(t *testing.T, s *pages.Server) *models.ChangeDetail {
	ctx := t.Context()
	propose := func(round int) *models.ChangeDetail {
		proposal := models.Proposal{Title: plantedMarkup, Description: plantedMarkup, Ops: plantedOps(round)}
		return assert.Must(s.Propose(ctx, s.Owner, proposal))(t)
	}
	s.Shipped(propose(1))
	open := propose(2)
	assert.Must(s.Amend(ctx, s.Owner, open.ID, models.Amendment{Version: 1, Ops: plantedOps(3)}))(t)
	assert.Must(s.Comment(ctx, s.Reviewer, open.ID, plantedMarkup))(t)
	assert.Must(s.Publish(ctx, s.Admin, propose(4).ID, models.Publication{Emergency: true, Reason: plantedMarkup}))(t)
	assert.Must(s.UpdateUser(ctx, s.Admin, "bystander", models.UserUpdate{DisplayName: new(plantedMarkup)}))(t)
	assert.Must(s.AddToken(ctx, s.Admin, models.NewToken{Label: plantedMarkup}))(t)
	team := models.Team{Name: models.DefaultTeam, Description: plantedMarkup, Policy: models.DefaultPolicy()}
	assert.Must(s.SaveTeam(ctx, s.Admin, team))(t)
	assert.Must(s.Propose(ctx, s.Admin, models.Proposal{Title: plantedMarkup, Draft: true, Ops: plantedOps(5)}))(t)
	assert.NoError(t, s.SaveMapFunc(ctx, s.Admin, models.MapFunc{Name: plantedMarkup, Description: plantedMarkup}))
	const byHand = `{"clientId": "<planted>", "password": "` + plantedSecret + `-6"}`
	s.DB.Exec(t, "UPDATE t_feature_datasource SET source_config = ?", byHand)
	assert.Must(s.Drift(ctx, s.Admin))(t)

	stored := s.View().Catalog.Unmasked(models.Ref{Kind: models.Feature, ID: 100231})
	assert.Contains(t, stored.Text(models.ColFeatureConfig), plantedSecret)
	return open
}

// plantedOps edit an item of each kind, with other values in each round.
func plantedOps(round int) []models.Op {
	text := models.Quote(plantedMarkup)
	secret := fmt.Sprint(plantedSecret, "-", round)
	meta := fmt.Sprintf(`"name": %[1]s, "description": %[1]s, "owner": %[1]s, "tags": [%[1]s]`, text)
	settings := fmt.Sprintf(`%[1]s: %[1]s, "password": "%[2]s", "url": "redis://user:%[2]s@store.invalid"`,
		text, secret)
	source := fmt.Sprintf(`{%s, "source_config": {"clientId": "<planted>%d", %s}}`, meta, round, settings)
	feature := fmt.Sprintf(`{%s, "feature_config": {"field": %s, %s}}`, meta, text, settings)
	registration := fmt.Sprintf(`{%s, "key_prefix": %s, "key_suffix": "_%d", "map_func": %s, "register_config": {%s}}`,
		meta, text, round, text, settings)
	return []models.Op{
		site.Put(models.Datasource, 12, source),
		site.Put(models.Feature, 100231, feature),
		site.Put(models.Registration, 500231, registration),
	}
}

// shapeOf is the same for addresses that differ only in the values of their parameters.
func shapeOf(address *url.URL) string {
	return fmt.Sprint(address.Path, slices.Sorted(maps.Keys(address.Query())))
}

func TestNoPageShowsASecretOrRunsUsersMarkup(t *testing.T) {
	s := withEveryPage(t)
	change := plant(t, s)
	admin := s.As(s.Admin)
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
	names := []string{
		"q", "key", "author", "actor", "name", "title", "comment", "description", "reason", "label", "next",
	}
	for _, name := range names {
		echoed = append(echoed, name, plantedMarkup)
	}
	var queue []string
	for _, route := range pageRoutes(s) {
		if route.Method == http.MethodGet {
			address := addressOf(route, change.ID)
			queue = append(queue, address, paths.With(address, echoed...))
		}
	}
	seen := map[string]bool{}
	showing := 0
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
