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

func TestAnEditCarriesUnknownKeysAndSecretsThrough(t *testing.T) {
	s := withClicks(t)
	const source = `{"source_config": {"clientId": "a", "bid": 127525757991925097, "password": "hunter2"}}`
	s.Published(site.Put(models.Datasource, 12, source))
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
		"register_id", " ５００３００ ", "feature_id", "999", "key_prefix", " U_<b>",
		"map_func", "double", "change.title", "Mine")
	refused.Is(http.StatusUnprocessableEntity).Shows("#f-feature_id-notes", "feature 999, which does not exist")
	if refused.Value("key_prefix") != " U_<b>" || refused.Value("change.title") != "Mine" || refused.Has("main b") {
		t.Error("the typed text was altered")
	}
	change := changeAt(t, s, refused.Submit(forReview, "feature_id", "１００２３１").Is(http.StatusOK).Path)
	item := change.Edits[0].After
	assert.Equal(t, item.ID, 500300)
	assert.Equal(t, item.Text(models.ColKeyPrefix), " U_<b>")
	assert.Equal(t, item.Int(models.ColFeatureID), 100231)
}

func TestAFormShowsTheFieldsOfTheChosenStore(t *testing.T) {
	s := pages.New(t)
	form := s.As(s.Owner).Get("/datasources/new")
	if form.Has("[name='source_config.tableId']") {
		t.Error("Redis has no table")
	}
	form = form.Submit(refresh, "source_type", "2", "source_config.clientId", "wt")
	done := form.Submit(forReview, "source_config.tableId", "７").Is(http.StatusOK)
	source := changeAt(t, s, done.Path).Edits[0].After
	assert.Equal(t, source.Text(models.ColSourceConfig), `{"clientId":"wt","tableId":7}`)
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

	again := form.Submit(forReview, "feature_config.field", "clk8", "name", "mine").Is(http.StatusConflict).
		Shows("#overtaken", "theirs", "ttl")
	done := again.Submit(forReview).Is(http.StatusOK)
	expectOps(t, s, done.Path, `feature 100231 {"feature_config":{"field":"clk8","ttl":5},"name":"mine"}`)
}

func TestAnEditOfAnItemThatWasDeletedMeanwhileDoesNotBringItBack(t *testing.T) {
	s := withClicks(t)
	page := s.As(s.Owner).Get("/registrations/500231/edit")
	s.Published(site.Delete(models.Registration, 500231))
	for range 2 {
		page = page.Submit(forReview, "name", "mine").Is(http.StatusConflict)
		if page.Value("name") != "mine" {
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
	expectOps(t, s, draft,
		`feature 100231 {"feature_config":{"field":"clk8"},"name":"clicks_8d"}`,
		`registration 500231 {"map_func":"long"}`)
}

func TestAFormInAChangeCanReferToWhatTheChangeAdds(t *testing.T) {
	s := pages.New(t)
	change := s.Proposed(site.Clicks()[0])
	s.As(s.Viewer).Get("/datasources/12").Shows("main", "Data source 12 is not published yet", "user-clicks")
	form := s.As(s.Owner).Get("/features/new?parent=12&change=" + strconv.FormatInt(change.ID, 10))
	amended := changeAt(t, s, form.Submit(toDraft, "feature_config.field", "a").Is(http.StatusOK).Path)
	assert.Equal(t, amended.ID, change.ID)
	assert.Len(t, amended.Edits, 2)
}

func TestFormsAreOnlyForThoseWhoMayUseThem(t *testing.T) {
	s := withClicks(t)
	viewer, outsider := s.As(s.Viewer), s.As(s.Person("outsider", "owner@ads"))
	addresses := []string{
		"/register", "/features/new", "/features/100231/edit", "/features/100231/delete",
		"/features/bulk?do=team&id=100231",
	}
	for _, path := range addresses {
		viewer.Get(path).Is(http.StatusForbidden)
		viewer.Post(path, "intent", "review").Is(http.StatusForbidden)
	}
	outsider.Get("/features/100231").Lacks(".page-head", "Edit", "Delete").Shows(".page-head", "Copy this feature")
	outsider.Get("/features/100231/edit").Is(http.StatusForbidden)
	outsider.Get("/registrations/500231/delete").Is(http.StatusForbidden)
	outsider.Post("/registrations/500231/delete", "intent", "review").Is(http.StatusForbidden)
}

func TestADeleteShowsWhatDependsOnTheItem(t *testing.T) {
	s := withClicks(t)
	form := s.As(s.Owner).Get("/datasources/12").Follow("a.danger").Shows("#dependents", "100231", "500231")
	refused := form.Submit(forReview).Is(http.StatusUnprocessableEntity).
		Shows("#refusal", "these features use it: 100231")
	done := refused.Submit(forReview, "cascade", "true")
	expectOps(t, s, done.Path, "datasource 12 deleted", "feature 100231 deleted", "registration 500231 deleted")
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
