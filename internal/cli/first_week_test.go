package cli_test

import (
	"encoding/json"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/items"
)

func TestALegacySiteIsNamedOwnedAndMendedInTwoReviewedChanges(t *testing.T) {
	legacy, _ := site.Legacy(t)
	s := rest.Serve(t, legacy, api.Options{})
	owner, reviewer := callerOf(t, s, s.Owner), callerOf(t, s, s.Reviewer)
	ship := func(change string) {
		reviewer.exits(0, "approve", change)
		owner.exits(0, "publish", change)
	}

	organise := []string{"organise", "--teams-by", "range", "--give", "100000-199999=rec", "--rest", "core"}
	plan := decoded[models.OrganisePlan](owner.exits(2, append(organise, "--dry-run", "--json")...))
	owner.exits(1, "organise", "--seen", string(plan.Seen)).says("has changed since you looked")
	owner.exits(0, append(organise, "--seen", string(plan.Seen))...).says("Change 1 is in review")
	ship("1")
	owner.exits(0, "mend").says(`"Field" where "field" is meant`, "Change 2 is in review")
	ship("2")

	published := s.View().Catalog
	for _, kind := range models.Kinds() {
		for entry := range published.All(kind) {
			assert.Equal(t, published.Called(kind, entry.Item.Meta.Name), []int64{entry.ID})
			assert.True(t, entry.Item.Meta.Team != models.DefaultTeam, "%d has no team", entry.ID)
		}
	}
	assert.Equal(t, published.ProblemCount(), 7) // these take a person's judgement
	owner.exits(0, "show", "feature", "city").says(`{"field":"city"}`, `"常驻城市"`, `team "rec"`)
	owner.exits(0, "show", "datasource", "user-profile").says(`team "rec"`)
	owner.exits(0, "organise").says("No items to organise.")
	owner.exits(0, "mend").says("None of the problems")
}

func TestTheCommandLineDeletesFreezesAndSetsPolicy(t *testing.T) {
	s, owner, _ := withClicks(t)
	admin := callerOf(t, s, s.Admin)

	owner.exits(1, "delete", "feature", "clicks_7d").says("these registrations use it")
	owner.exits(0, "delete", "feature", "clicks_7d", "--cascade").says("- registration 500231", "2 to delete")
	owner.exits(0, "impact", "2").says("registration 500231")
	owner.exits(0, "amend", "2", "--drop", "feature:clicks_7d").says("1 to delete")
	owner.exits(0, "comment", "2", "Still wanted?")
	owner.exits(0, "edit", "feature", "clicks_7d", "--set", "tags=a,b", "--set", "deprecated=true").says(`["a","b"]`)
	owner.exits(0, "history", "feature", "clicks_7d").says("release 1")
	owner.exits(2, "compare", "0", "1").says("+3 ~0 -0")

	admin.exits(0, "team", "set", "Ads", "--approvals", "2", "--id-range", "700-799")
	admin.exits(0, "team", "set", "ads", "--only-told")
	owner.exits(0, "team").says("ads 2 2 no no yes 700-799")
	owner.exits(1, "team", "delete", "ads")
	admin.exits(0, "freeze", "add", "Sale", "--team", "ads", "--until", "2099-01-31 09:00").says("2099-01-31 09:00")
	admin.exits(0, "freeze", "lift", "1")
	owner.exits(0, "freeze").says("No freeze windows.")
	admin.exits(0, "map-func", "set", "double", "--retired")
	owner.exits(0, "map-func").says("double 1 yes")
	admin.exits(0, "people", "set", "viewer", "--grant", "owner@ads", "--take", "viewer").says("[owner@ads]")
	admin.exits(0, "people", "tokens", "--all").says("reviewer")
	admin.exits(0, "endpoint").says("No endpoints.")
	admin.exits(0, "audit", "--action", "team").says("team/ads")
}

func TestRESTAndTheCommandLineHaveEveryFilterOfAListsPage(t *testing.T) {
	s, owner, _ := withClicks(t)
	s.Published(site.Set(1, "ctr_v3", "rank", 500231))
	// Where REST calls a filter otherwise than the page does. A flag has REST's name, with hyphens.
	inREST := map[string][]string{
		"type":            {"source_type"},
		"only":            {items.OnlyProblems, items.OnlyDeprecated, items.OnlyUnused, items.OnlyUnread},
		items.OnKindParam: {"depends_on"},
		items.OnIDParam:   {"depends_on"},
	}
	document := decodedAPI(t, s)
	listHelp, exportHelp := owner.exits(0, "list", "--help"), owner.exits(0, "export", "--help")
	for _, onPage := range append(items.FilterParams(), "revision") {
		names, isRenamed := inREST[onPage]
		if !isRenamed {
			names = []string{onPage}
		}
		for _, name := range names {
			for _, path := range []string{"/features", "/export"} {
				has := slices.Contains(document.Paths[path].Get.Parameters, parameter{Name: name})
				assert.True(t, has, "GET %s lacks %s", path, name)
			}
			flag := "--" + strings.ReplaceAll(name, "_", "-")
			if name == "q" {
				flag = "--search"
			}
			listHelp.says(flag)
			exportHelp.says(flag)
		}
	}

	// Each flag reaches the registry.
	for _, flag := range []string{
		"--team=x", "--owner=x", "--tag=x", "--parent=7", "--source-type=1", "--map-func=x", "--key=x", "--problems",
		"--deprecated", "--search=nothing",
	} {
		owner.exits(0, "list", "registrations", flag).says("No registrations.")
	}
	owner.exits(0, "list", "features", "--unused").says("No features.")
	owner.exits(0, "list", "featuresets", "--depends-on", "feature:clicks_7d").says("ctr_v3")
	owner.exits(1, "list", "features", "--featureset=x").says("no feature set named")
	owner.exits(1, "list", "features", "--column=x=y").says("there is no column")
}

type parameter struct{ Name string }

// apiDocument is the part of the OpenAPI document that names parameters.
type apiDocument struct {
	Paths map[string]struct {
		Get struct{ Parameters []parameter }
	}
}

func decodedAPI(t *testing.T, s *rest.Server) (document apiDocument) {
	recorder := httptest.NewRecorder()
	s.Echo.ServeHTTP(recorder, httptest.NewRequestWithContext(t.Context(), "GET", api.Prefix+"/openapi.json", nil))
	assert.NoError(t, json.Unmarshal(recorder.Body.Bytes(), &document))
	return document
}
