package router_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/graph"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	"github.com/featreg/featreg/router/caller"
	rt "github.com/featreg/featreg/router/internal/routertest"
	"github.com/featreg/featreg/router/redis"
	"github.com/featreg/featreg/router/service"
)

var tunableRisk = graph.RiskConfig(graph.TunableRiskQuery, graph.TunableRiskParameters)

// newRiskRig has the product A. Feature 1 takes minInteractions, and feature 2 has no parameters.
// The set "risk" has their registrations, 11 and 12.
func newRiskRig(t *testing.T) *rt.Rig {
	alpha := graph.RealOrDouble(t)
	alpha.SetContacts("A")
	r := rt.New(t, router.Stores(redis.Cache{TTL: time.Hour})...)
	r.Deploy("dgraph_social.properties", "featreg.dgraph="+alpha.URL+"\nfeatreg.dgraph.timeout=60000")
	members := []*models.Item{
		rt.Registration(11, 1, models.KeyTypeNID, "", "", "double_list", `{}`),
		rt.Registration(12, 2, models.KeyTypeNID, "", "", "double_list", `{}`),
	}
	r.Put(append(members, rt.Set(1, "risk", members...), rt.Source(1, models.SourceDgraph, `{"clientId": "social"}`),
		rt.Feature(1, 1, tunableRisk), rt.Feature(2, 1, graph.RiskConfig(graph.RiskQuery, "")))...)
	return r
}

func TestEveryCallFillsParametersFromItsContext(t *testing.T) {
	handler := service.New(newRiskRig(t).Router, service.Options{})
	post := func(path, body string) string {
		request := httptest.NewRequestWithContext(t.Context(), "POST", "http://localhost"+path, strings.NewReader(body))
		answer := httptest.NewRecorder()
		handler.ServeHTTP(answer, request)
		assert.True(t, answer.Code == http.StatusOK, "%s: %d %s", path, answer.Code, answer.Body)
		return answer.Body.String()
	}
	batch := func(context string) string { return `{"ids": ["A"], "featureIds": [1, 2], "context": ` + context + `}` }

	for context, want := range map[string]string{
		`null`:                       "0.9|0.2",
		`{"minInteractions": null}`:  "0.9|0.2",
		`{"minInteractions": 1}`:     "0.9|0.2|0.1",
		`{"minInteractions": "3"}`:   "0.9",
		`{"minInteractions": "010"}`: "0.9",
	} {
		values := `{"values":{"A":{"1":"` + want + `","2":"0.9|0.2"}},"errors":[]}`
		assert.Contains(t, post("/v1/features", batch(context)), values)
		groups := post("/v1/feature-groups", `{"groups": [`+batch(context)+`,`+batch(`{"minInteractions": 11}`)+`]}`)
		assert.Contains(t, groups, values+`,{"values":{"A":{"2":"0.9|0.2"}},"errors":[]}`)

		list := "[" + strings.ReplaceAll(want, "|", ",") + "]"
		keys := `"nids": ["A"], "context": ` + context + `}`
		assert.Contains(t, post("/v1/registrations", `{"registerIds": [11], `+keys), `"11":{"A":`+list)
		assert.Contains(t, post("/v1/featuresets/risk", `{`+keys), `"values":[`+list+`]},{"registerId":12`)
	}

	const bad = `{"minInteractions": "1)) { user_id }"}`
	const why = "the parameter minInteractions must be a whole number from 1 to 100"
	assert.Contains(t, post("/v1/features", batch(bad)), `{"A":{"2":"0.9|0.2"}}`, `"featureIds":[1]`, why)
	assert.Contains(t, post("/v1/featuresets/risk", `{"nids": ["A"], "context": `+bad+`}`),
		`"values":[null]`, `"values":[[0.9,0.2]]`, why)
}

func TestABadValueCountsAgainstItsFeatureAndNotItsSource(t *testing.T) {
	r := newRiskRig(t)
	batch := router.Batch{IDs: []string{"A"}, FeatureIDs: []int64{1}, Context: models.Context{"minInteractions": "0"}}
	results := assert.Must(r.GetFeatureBatchGroup(t.Context(), []router.Batch{batch}))(t)
	assert.Equal(t, models.CodeOf(results[0].Failure(1)), models.Invalid)
	assert.Equal(t, r.ReadsBySource()[1].Errors, 0)
	assert.Equal(t, r.TakeUsage()[0].Errors, 1)
}

func TestALiveReadAsksForParametersAndUsesThem(t *testing.T) {
	try := caller.New(newRiskRig(t).Router, caller.Options{}).Try
	trying := site.On(t, testkit.SQLite(t), services.Config{Trier: try})
	s := &liveSite{t: t, Server: rest.Serve(t, trying, api.Options{})}
	s.Published(site.Put(models.Datasource, 1, `{"source_type": 6, "source_config": {"clientId": "social"}}`),
		site.Put(models.Feature, 1, fmt.Sprintf(`{"source_id": 1, "feature_config": %s}`, tunableRisk)))
	target := models.LiveTarget{Item: &models.Ref{Kind: models.Feature, ID: 1}}
	needs := assert.Must(s.LiveNeeds(t.Context(), s.Owner, target))(t)
	assert.Equal(t, needs.Parameters.Names(), []string{"minInteractions"})

	for _, c := range []struct{ typed, want string }{
		{"", `"0.9|0.2"`}, {" 3 ", `"0.9"`}, {"many", "a whole number from 1 to 100"},
	} {
		keys := wholeID("A")
		keys.Set("minInteractions", c.typed)
		assert.Contains(t, s.read(s.Owner, target, keys), c.want)
	}
}
