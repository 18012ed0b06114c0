package api_test

import (
	"net/http"
	"testing"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestANameStandsWhereverAnItemsIDDoes(t *testing.T) {
	s := rest.New(t)
	s.Published(append(site.Clicks(), site.Set(1, "ctr_v3", "rank", 500231))...)
	s.Published(site.Put(models.Datasource, 12, `{"name": "用户/画像 100%"}`),
		site.Put(models.Feature, 100231, `{"name": "clicks"}`))
	const source = "%E7%94%A8%E6%88%B7%2F%E7%94%BB%E5%83%8F%20100%25"
	token := s.Token(s.Owner)

	for byName, byID := range map[string]string{
		"/datasources/" + source:                "/datasources/12",
		"/features/CLICKS":                      "/features/100231",
		"/features/clicks_7d?revision=1":        "/features/100231?revision=1",
		"/features/clicks/problems":             "/features/100231/problems",
		"/features/clicks/versions":             "/features/100231/versions",
		"/features/clicks/featuresets":          "/features/100231/featuresets",
		"/registrations/clicks":                 "/registrations/500231",
		"/featuresets/ctr_v3":                   "/featuresets/1",
		"/features?parent=" + source:            "/features?parent=12",
		"/registrations?parent=clicks":          "/registrations?parent=100231",
		"/registrations?featureset=CTR_V3":      "/registrations?featureset=1",
		"/changes?kind=feature&id=clicks":       "/changes?kind=feature&id=100231",
		"/export?kind=feature&parent=" + source: "/export?kind=feature&parent=12",
	} {
		want := curl(t, s, token, "GET "+byID, "").is(t, http.StatusOK)
		assert.Equal(t, curl(t, s, token, "GET "+byName, "").is(t, http.StatusOK).body, want.body)
	}
	curl(t, s, token, "GET /features/clicks/usage", "").is(t, http.StatusOK)
	curl(t, s, token, "GET /features/clicks/health", "").is(t, http.StatusOK)
	curl(t, s, token, "POST /features/clicks/revert", `{"revision": 1}`).is(t, http.StatusCreated)
	for _, path := range []string{"/features/clicks_7d", "/registrations?parent=none", "/export?featureset=none"} {
		curl(t, s, token, "GET "+path, "").is(t, http.StatusNotFound).holds(t, "named")
	}
	curl(t, s, s.Token(s.Router), "GET /features/clicks", "").is(t, http.StatusForbidden)

	ref, err := s.Client(s.Viewer).Resolve(t.Context(), models.Datasource, "用户/画像 100%", 0)
	assert.NoError(t, err)
	assert.Equal(t, ref.ID, 12)
}

func TestFiltersIgnoreCaseAndCoverTheSitesColumnsButNoSecret(t *testing.T) {
	legacy, _ := site.Legacy(t)
	s := rest.Serve(t, legacy, api.Options{})
	s.Published(site.Put(models.Registration, 500003, `{"team": "ads", "owner": "Mei", "tags": ["Hot"]}`),
		site.Put(models.Datasource, 1, `{"remark": "password=hunter2"}`))
	viewer := s.Client(s.Viewer)
	count := func(query client.ItemQuery) int {
		return assert.Must(viewer.ItemPage(t.Context(), query, client.Window{}))(t).Total
	}

	for _, query := range []client.ItemQuery{
		{Team: "ADS"}, {Owner: "mEI"}, {Tag: "hot"}, {Column: "Scene=DETAIL"}, {MapFunc: "STRING_LIST", Team: "ads"},
	} {
		query.Kind = models.Registration
		assert.Equal(t, count(query), 1)
	}
	assert.Equal(t, count(client.ItemQuery{Kind: models.Datasource, Column: "remark="}), 1) // NULL
	assert.Equal(t, count(client.ItemQuery{Kind: models.Datasource, Column: "remark=password=hunter2"}), 0)
	token := s.Token(s.Viewer)
	curl(t, s, token, "GET /datasources?column=source_config=x", "").
		is(t, http.StatusUnprocessableEntity).holds(t, "the site's own columns are id, remark")
	curl(t, s, token, "GET /export?tag=HOT&team=Ads", "").holds(t, "500003")
	curl(t, s, token, "GET /changes?author=OWNER&team=Ads", "").holds(t, `"total":1`)
	curl(t, s, token, "GET /problems?team=Default", "").holds(t, `"total":10`)
}

func TestADeleteCascadesToWhatItsPlanShowed(t *testing.T) {
	s := rest.New(t)
	s.Published(site.Clicks()...)
	owner := s.Client(s.Owner)
	cascade := site.Delete(models.Datasource, 12)
	cascade.Cascade = true
	proposal := models.Proposal{Title: "Retire the store", Ops: []models.Op{cascade}}
	plan := assert.Must(owner.Plan(t.Context(), proposal.Ops))(t)
	assert.Equal(t, models.TallyOf(plan.Edits), models.Tally{Deleted: 3})

	s.Published(site.Put(models.Feature, 7, `{"source_id": 12, "feature_config": {"field": "late"}}`))
	_, err := owner.Propose(client.WithSeen(t.Context(), plan.Seen), proposal)
	refusalOf(t, err, models.Conflicting)

	// What the change points elsewhere stays, with its registration.
	proposal.Ops = append(proposal.Ops, site.Put(models.Feature, 100231, `{"source_id": "new"}`),
		site.Put(models.Datasource, 13, `{"name": "new", "source_type": 3, "source_config": {"clientId": "new"}}`))
	change := assert.Must(owner.Propose(t.Context(), proposal))(t)
	assert.Equal(t, change.Tally, models.Tally{Added: 1, Changed: 1, Deleted: 2})
}

func TestAPlanIsOutdatedOnceANameInItPassesToAnotherItem(t *testing.T) {
	s := rest.New(t)
	s.Published(append(site.Clicks(),
		site.Put(models.Feature, 7, `{"name": "other", "source_id": 12, "feature_config": {"field": "o"}}`))...)
	owner := s.Client(s.Owner)
	ops := []models.Op{site.Put(models.Registration, 8, `{"feature_id": "other", "key_type": 1, "map_func": "double"}`)}
	plan := assert.Must(owner.Plan(t.Context(), ops))(t)

	s.Published(site.Put(models.Feature, 7, `{"name": ""}`), site.Put(models.Feature, 100231, `{"name": "other"}`))
	_, err := owner.Propose(client.WithSeen(t.Context(), plan.Seen), models.Proposal{Title: "Register", Ops: ops})
	refusalOf(t, err, models.Conflicting)
}
