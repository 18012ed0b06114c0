package web_test

import (
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/web"
)

const (
	forReview = "button[value=review]"
	toDraft   = "button[value=draft]"
	refresh   = "button[data-refresh]"
)

// withClicks serves a site on which [site.Clicks] is published.
func withClicks(t *testing.T) *pages.Server {
	s := pages.New(t)
	s.Published(site.Clicks()...)
	return s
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

func TestAnEditCarriesUnknownKeysAndSecretsThrough(t *testing.T) {
	s := withClicks(t)
	s.Published(site.Put(models.Datasource, 12, `{"source_config": {"clientId": "a", "bid": 127525757991925097, "password": "hunter2"}}`))
	form := s.As(s.Owner).Get("/datasources/12/edit")
	if strings.Contains(form.Body, "hunter2") {
		t.Error("the form shows the secret")
	}
	s.Shipped(changeAt(t, s, form.Submit(forReview, "source_config.clientId", "b").Is(http.StatusOK).Path))

	got := s.View().Catalog.Unmasked(models.Ref{Kind: models.Datasource, ID: 12}).Text(models.ColSourceConfig)
	if want := `{"clientId":"b","bid":127525757991925097,"password":"hunter2"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestARefusedFormKeepsWhatWasTypedAndMarksTheField(t *testing.T) {
	s := withClicks(t)
	refused := s.As(s.Owner).Get("/registrations/new").Submit(forReview,
		"register_id", " ５００３００ ", "feature_id", "999", "key_prefix", " U_<b>", "map_func", "double", "change.title", "Mine")
	refused.Is(http.StatusUnprocessableEntity).Shows("#f-feature_id-notes", "feature 999, which does not exist")
	if refused.Value("key_prefix") != " U_<b>" || refused.Value("change.title") != "Mine" || refused.Has("main b") {
		t.Error("the typed text was altered")
	}
	change := changeAt(t, s, refused.Submit(forReview, "feature_id", "１００２３１").Is(http.StatusOK).Path)
	if item := change.Edits[0].After; item.ID != 500300 || item.Text(models.ColKeyPrefix) != " U_<b>" || item.Int(models.ColFeatureID) != 100231 {
		t.Errorf("got %s", item.AppendJSON(nil))
	}
}

func TestAFormShowsTheFieldsOfTheChosenStore(t *testing.T) {
	s := pages.New(t)
	form := s.As(s.Owner).Get("/datasources/new")
	if form.Has("[name='source_config.tableId']") {
		t.Error("Redis has no table")
	}
	form = form.Submit(refresh, "source_type", "2", "source_config.clientId", "wt")
	done := form.Submit(forReview, "source_config.tableId", "７").Is(http.StatusOK)
	if got := changeAt(t, s, done.Path).Edits[0].After.Text(models.ColSourceConfig); got != `{"clientId":"wt","tableId":7}` {
		t.Errorf("got %s", got)
	}
}

func TestANewItemCannotTakeAnIDThatIsPublishedOrInTheDraft(t *testing.T) {
	s := withClicks(t)
	form := s.As(s.Owner).Get("/datasources/new")
	form.Submit(forReview, "source_id", "12", "source_config.clientId", "x").Is(http.StatusUnprocessableEntity).
		Shows("#f-source_id-notes", "data source 12 exists already")
	form.Submit(toDraft, "source_id", "13", "source_config.clientId", "x").Is(http.StatusOK)
	form.Submit(toDraft, "source_id", "13", "source_config.clientId", "y").Is(http.StatusUnprocessableEntity)
}

func TestAnEditThatWasOvertakenKeepsBothSides(t *testing.T) {
	s := withClicks(t)
	form := s.As(s.Owner).Get("/features/100231/edit")
	s.Published(site.Put(models.Feature, 100231, `{"owner": "theirs", "feature_config": {"field": "clk7", "ttl": 5}}`))

	again := form.Submit(forReview, "feature_config.field", "clk8", "name", "mine").Is(http.StatusConflict).Shows("#overtaken", "theirs", "ttl")
	expectOps(t, s, again.Submit(forReview).Is(http.StatusOK).Path, `feature 100231 {"feature_config":{"field":"clk8","ttl":5},"name":"mine"}`)
}

func TestAnEditOfAnItemThatWasDeletedMeanwhileDoesNotBringItBack(t *testing.T) {
	s := withClicks(t)
	page := s.As(s.Owner).Get("/registrations/500231/edit")
	s.Published(site.Delete(models.Registration, 500231))
	for range 2 {
		if page = page.Submit(forReview, "name", "mine").Is(http.StatusConflict); page.Value("name") != "mine" {
			t.Error("the typed text is lost")
		}
	}
}

func TestADraftGathersEditsAndFollowsItsAuthor(t *testing.T) {
	s := withClicks(t)
	owner := s.As(s.Owner)
	draft := owner.Get("/features/100231/edit").Submit(toDraft, "feature_config.field", "clk8").Path
	owner.Get("/problems").Shows("#draft-banner", "edits 1 item")

	again := owner.Get("/features/100231/edit")
	if again.Value("feature_config.field") != "clk8" {
		t.Error("the form does not start from the draft")
	}
	again.Submit(toDraft, "name", "clicks_8d").Is(http.StatusOK)
	again.Submit(toDraft, "name", "stale").Is(http.StatusConflict)
	owner.Get("/registrations/500231/edit").Submit(toDraft, "map_func", "long")
	expectOps(t, s, draft, `feature 100231 {"feature_config":{"field":"clk8"},"name":"clicks_8d"}`, `registration 500231 {"map_func":"long"}`)
}

func TestAFormInAChangeCanReferToWhatTheChangeAdds(t *testing.T) {
	s := pages.New(t)
	change := s.Proposed(site.Clicks()[0])
	s.As(s.Viewer).Get("/datasources/12").Shows("main", "Data source 12 is not published yet", "user-clicks")
	form := s.As(s.Owner).Get("/features/new?parent=12&change=" + strconv.FormatInt(change.ID, 10))
	if got := changeAt(t, s, form.Submit(toDraft, "feature_config.field", "a").Is(http.StatusOK).Path); got.ID != change.ID || len(got.Edits) != 2 {
		t.Errorf("change %d has %d edits", got.ID, len(got.Edits))
	}
}

func TestFormsAreOnlyForThoseWhoMayUseThem(t *testing.T) {
	s := withClicks(t)
	viewer, outsider := s.As(s.Viewer), s.As(s.Person("outsider", "owner@ads"))
	for _, path := range []string{"/register", "/features/new", "/features/100231/edit", "/features/100231/delete", "/features/bulk?do=team&id=100231"} {
		viewer.Get(path).Is(http.StatusForbidden)
		viewer.Post(path, "intent", "review").Is(http.StatusForbidden)
	}
	outsider.Get("/features/100231").Lacks(".page-head", "Edit", "Delete").Shows(".page-head", "Copy this feature")
	outsider.Get("/features/100231/edit").Is(http.StatusForbidden)
	outsider.Get("/registrations/500231/delete").Submit(forReview).Is(http.StatusForbidden)
}

func TestADeleteShowsWhatDependsOnTheItem(t *testing.T) {
	s := withClicks(t)
	form := s.As(s.Owner).Get("/datasources/12").Follow("a.danger").Shows("#dependents", "100231", "500231")
	refused := form.Submit(forReview).Is(http.StatusUnprocessableEntity).Shows("#refusal", "these features use it: 100231")
	expectOps(t, s, refused.Submit(forReview, "cascade", "true").Path, "datasource 12 deleted", "feature 100231 deleted", "registration 500231 deleted")
}

func TestEveryAdoptedRowSurvivesItsFormUntouched(t *testing.T) {
	legacy, _ := site.Legacy(t)
	s := pages.Serve(t, legacy, web.Options{})
	published, err := s.Catalog(t.Context(), s.Viewer, state.Latest)
	assert.NoError(t, err)
	owner := s.As(s.Owner)
	for _, kind := range models.Kinds() {
		for entry := range published.All(kind) {
			path := "/" + kind.Spec().Plural + "/" + strconv.FormatInt(entry.ID, 10)
			owner.Get(path).Is(http.StatusOK)
			owner.Get(path+"/edit").Submit(forReview).Shows("#refusal", "would change nothing")
		}
	}
}
