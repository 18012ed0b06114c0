package web_test

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/web"
)

const listedIDs = "#selection td.fit"

func TestAListKeepsItsFiltersOrderAndPageInTheAddress(t *testing.T) {
	s := pages.New(t)
	s.Published(site.Many(300)...)
	deprecate := site.Put(models.Feature, 1000009, `{"deprecated": true, "owner": "li"}`)
	s.Published(site.Delete(models.Registration, 5000007), deprecate)
	viewer := s.As(s.Viewer)
	for query, want := range map[string]string{
		"q=点击+近16天":                      "1000016 1000106 1000196 1000286",
		"q=１０００００３":                      "1000003",
		"team=team-1&parent=1002&q=2d_1": "1000002 1000102 1000122 1000142 1000162 1000182",
		"only=unused":                    "1000007",
		"only=deprecated":                "1000009",
		"owner=li":                       "1000009",
		"type=2":                         "",
	} {
		values := assert.Must(url.ParseQuery(query))(t)
		got := viewer.Get("/features?" + values.Encode()).Is(http.StatusOK).Texts(listedIDs)
		slices.Sort(got)
		if strings.Join(got, " ") != want {
			t.Errorf("%s lists %v, want %s", query, got, want)
		}
	}
	second := viewer.Get("/features?tag=click").Follow(`th a:contains("Id")`).Follow("a[rel=next]").
		Shows("footer", "60 results", "Page 2 of 2")
	if got := second.Texts(listedIDs); len(got) != 10 || got[9] != "1000001" {
		t.Errorf("%s lists %v", second.Path, got)
	}
	viewer.Get("/features?page=99").Shows("footer", "Page 6 of 6")
	refused := viewer.Get("/features?parent=abc&q=click").Is(http.StatusNotFound)
	if refused.Value("q") != "click" {
		t.Error("a bad filter loses the others")
	}
}

func TestListsAndItemsCanBeSeenAsOfARevisionOrADate(t *testing.T) {
	s := pages.New(t)
	first := s.Published(site.Clicks()...)
	s.Published(site.Put(models.Feature, 100231, `{"name": "renamed"}`))
	owner := s.As(s.Owner)

	past := owner.Get("/features").Submit(`button:contains("Apply")`, "revision", models.Int(first.Revision).Text).
		Shows("#selection", "clicks_7d")
	past.Follow("a.title").Shows("h1", "clicks_7d").Lacks(".page-head", "Edit").Follow(`a:contains("Back to now")`).
		Shows("h1", "renamed")
	owner.Get("/features?date="+time.Now().AddDate(0, 0, 1).Format(time.DateOnly)).Shows("#selection", "renamed")
	owner.Get("/features?date=2001-01-01").Is(http.StatusNotFound).Shows("#refusal", "Nothing had been published")
	owner.Get("/features?revision=99").Is(http.StatusNotFound)
}

func TestSearchFindsWordsAndPastedKeys(t *testing.T) {
	s := withClicks(t)
	viewer := s.As(s.Viewer)
	assert.Equal(t, viewer.Get("/search?q=user-clicks").Texts("section.card h2"), []string{"Data sources"})
	viewer.Get("/search?q=CLICKS").Shows("#features", "clicks_7d").Shows("#datasources", "user-clicks")
	viewer.Get("/search?q=u_8812").Shows("#key-matches", "500231", "HGET u_8812 clk7 on user-clicks").
		Follow("#key-matches a").Shows("#preview-id", "u_8812")
	viewer.Get("/registrations?key=u_8812").Shows("#selection", "500231")
	viewer.Get("/search?q=nowhere").Shows("main", "Nothing matches")
	viewer.Get("/search?q=" + strings.Repeat("a", models.MaxQueryChars+1)).Is(http.StatusUnprocessableEntity)
}

func TestAnItemShowsItsPlaceItsChangesAndItsHistory(t *testing.T) {
	s := withClicks(t)
	s.Published(site.Put(models.Feature, 100231, `{"feature_config": {"field": "clk8"}}`))
	s.Proposed(site.Put(models.Feature, 100231, `{"owner": "li"}`))
	page := s.As(s.Owner).Get("/features/100231").Shows("#words", "HGET {id} clk8 on user-clicks").
		Shows("main svg a", "Data source 12", "Registration 500231").Shows("#dependents", "500231").
		Shows("aside", "Open changes", "In review").Shows("#history", "owner", "approved by reviewer", "clk7", "clk8")
	expectOps(t, s, page.Submit("#history button").Path, `feature 100231 {"feature_config":{"field":"clk7"}}`)
}

func TestADeletedItemKeepsItsHistoryAndCanComeBack(t *testing.T) {
	s := withClicks(t)
	s.Published(site.Delete(models.Registration, 500231))
	owner := s.As(s.Owner)
	back := owner.Get("/registrations/500231").Shows("#gone", "does not exist").Submit("#history button")
	if edit := changeAt(t, s, back.Path).Edits[0]; edit.After.Text(models.ColKeyPrefix) != "u_" {
		t.Errorf("got %s", edit.After.AppendJSON(nil))
	}
	owner.Get("/registrations/1").Is(http.StatusNotFound)
	owner.Get("/registrations/x").Is(http.StatusNotFound)
}

func TestDeprecationWarnsTheNextUser(t *testing.T) {
	s := withClicks(t)
	s.Published(site.Put(models.Feature, 7, `{"source_id": 12, "feature_config": {"field": "clk7v2"}}`))
	owner := s.As(s.Owner)
	done := owner.Get("/features/100231/edit").Submit(forReview, "deprecated", "true", "replaced_by", "７")
	s.Shipped(changeAt(t, s, done.Path))

	owner.Get("/registrations/500231").Shows(".deprecation", "Feature 100231 is deprecated", "Use feature 7 instead")
	owner.Get("/registrations/new?parent=100231").Shows("#f-feature_id-notes", "use feature 7 instead")
}

func TestHomeShowsWhatWaitsForEachPerson(t *testing.T) {
	s := withClicks(t)
	s.Proposed(site.Put(models.Feature, 100231, `{"owner": "li"}`))
	s.As(s.Owner).Get("/").Shows("#mine", "A change").Shows("#to-review", "Nothing is waiting").
		Shows("#releases", "approved by reviewer")
	s.As(s.Reviewer).Get("/").Shows("#to-review", "A change").Shows("#mine", "You have none")
}

func TestProblemsAreListedWithAWayToFixThem(t *testing.T) {
	legacy, _ := site.Legacy(t)
	owner := pages.Serve(t, legacy, web.Options{}).As(legacy.Owner)
	all := owner.Get("/").Follow("#problems header a").Shows(".rows", "does not exist")
	errs := all.Follow(`.tabs a:contains("Errors")`)
	warnings := all.Follow(`.tabs a:contains("Warnings")`)
	errs.Lacks(".rows", "Warning:")
	warnings.Lacks(".rows", "Error:")
	rowsOn := func(page *pages.Page) int { return len(page.Texts(".rows li")) }
	assert.True(t, rowsOn(errs) > 0 && rowsOn(warnings) > 0, "a tab is empty")
	assert.Equal(t, rowsOn(errs)+rowsOn(warnings), rowsOn(all))
	all.Submit(`button:contains("Apply")`, "kind", "feature").Follow(`.rows a:contains("Fix")`).
		Shows("h1", "Edit feature").
		Shows("form .problems", "same source and field as feature 100001")
}

func TestEveryAddressOnAPageIsUnderTheBasePath(t *testing.T) {
	s := pages.Serve(t, site.New(t), web.Options{BasePath: "/x"})
	s.Published(site.Clicks()...)
	s.Published(site.Put(models.Feature, 100231, `{"description": "see href=\"/a\""}`))
	owner := s.As(s.Owner)
	owner.Get("/features/100231").Shows(".page-head", `href="/a"`)
	addresses := []string{
		"/", "/features", "/features/100231", "/registrations/500231/edit", "/register", "/search?q=u_1", "/nowhere",
	}
	for _, path := range addresses {
		for _, element := range owner.Get(path).Document.Find("*").Nodes {
			for _, attribute := range element.Attr {
				isAddress := strings.HasPrefix(attribute.Val, "/") && attribute.Key != "value"
				if isAddress && !strings.HasPrefix(attribute.Val, "/x/") {
					t.Errorf("%s has %s=%q", path, attribute.Key, attribute.Val)
				}
			}
		}
	}
	owner.Get("/features/100231/edit").Submit(forReview, "name", "b").Is(http.StatusOK).
		Shows("[role=status]", "waiting for review")
}
