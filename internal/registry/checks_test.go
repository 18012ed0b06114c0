package registry_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/graph"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// wantChecks expects one problem with the code if there are words to find in it, and else none.
func wantChecks(t *testing.T, s *site.Site, code models.ProblemCode, words string, ops ...models.Op) {
	t.Helper()
	plan, err := s.Plan(t.Context(), s.Owner, ops)
	assert.NoError(t, err)
	var found []string
	for _, problem := range plan.Checks {
		if problem.Code == code {
			found = append(found, problem.Sentence().String())
		}
	}
	if len(found) != min(1, len(words)) || !strings.Contains(fmt.Sprint(found), words) {
		t.Errorf("the %s checks are %q, want %q", code, found, words)
	}
}

func TestAChangeIsCheckedAgainstWhatRoutersHave(t *testing.T) {
	template := site.Put(models.Registration, 500231, `{"register_config": {"keyTemplate": "{uid}_{city}"}}`)
	mixed := site.New(t)
	mixed.Published(site.Clicks()...)
	wantChecks(t, mixed, models.CodeNotUnderstood, "read the tables with SQL ignore", template)

	s := site.On(t, testkit.SQLite(t), services.Config{NoSQLRouters: true})
	report := func(name string, files, understands []string) {
		assert.NoError(t, s.ReportRouter(t.Context(), s.Router, models.RouterReport{RouterStatus: models.RouterStatus{
			RouterIdentity: models.RouterIdentity{Name: name}, ClientFiles: files, Understands: understands,
		}}))
	}
	report("has-it", []string{"user-clicks.json"}, models.Extensions())
	report("does-not-say", nil, models.Extensions())
	wantChecks(t, s, models.CodeNoClientFile, "", site.Clicks()...)
	report("lacks-it", []string{}, models.Extensions())
	const lacking = "user-clicks.json, which is missing on the router lacks-it;"
	wantChecks(t, s, models.CodeNoClientFile, lacking, site.Clicks()...)
	s.Published(site.Clicks()...)
	wantChecks(t, s, models.CodeNoClientFile, "", site.Put(models.Datasource, 12, `{"description": "an old fault"}`))
	wantChecks(t, s, models.CodeNotUnderstood, "", template)
	report("old", nil, nil)
	wantChecks(t, s, models.CodeNotUnderstood, "keyTemplate, which the router old does not understand", template)
}

func TestTemplatesAndOperatorsAreChecked(t *testing.T) {
	s := site.New(t)
	table := site.Put(models.Datasource, 12, `{"source_type": 1, "source_config": {"clientId": "c", "tableId": 1}}`)
	s.Published(append(site.Clicks(), table)[1:]...)
	rows := site.Put(models.Feature, 100231, `{"feature_config": {"field": "city", "rowFields": "city,score"}}`)
	for config, want := range map[string]string{
		`{"keyTemplate": "{uid}_{from}", "operators": "filter city != {from} | sort score"}`: "",
		`{"keyTemplate": "{did}_{from}"}`: "must hold {uid}",
		`{"keyTemplate": "{uid}_{from"}`:  "brace",
		`{"keyTemplate": "{UID}"}`:        `"{uid}" is meant`,
		`{"keyTemplate": "{uid}{nid}"}`:   "many values of {nid}",
		`{"operators": "sort scor"}`:      "have only city, score",
		`{"operators": "shuffle"}`:        "is not an operator",
	} {
		registration := site.Put(models.Registration, 500231, `{"register_config": `+config+`}`)
		wantChecks(t, s, models.CodeInvalid, want, rows, registration)
	}
	s.Published(rows, site.Put(models.Registration, 500231, `{"register_config": {"operators": "sort score"}}`))
	withoutRows := site.Put(models.Feature, 100231, `{"feature_config": {"field": "city"}}`)
	wantChecks(t, s, models.CodeInvalid, "have only value", withoutRows)
	repeated := site.Put(models.Feature, 100231, `{"feature_config": {"field": "a", "rowFields": "score,score"}}`)
	wantChecks(t, s, models.CodeInvalid, "different names", repeated)
}

func TestASourceTypeThatTheJavaRouterLacksIsPointedOut(t *testing.T) {
	source := site.Put(models.Datasource, 5, `{"source_type": 5, "source_config": {"clientId": "local"}}`)
	feature := site.Put(models.Feature, 50, `{"source_id": 5, "feature_config": {"field": "clk7"}}`)
	mixed := site.New(t)
	wantChecks(t, mixed, models.CodeNotUnderstood, "", site.Clicks()...)
	wantChecks(t, mixed, models.CodeNotUnderstood, "NODE is unknown to the Java router", source, feature)
	mixed.Published(source)
	wantChecks(t, mixed, models.CodeNotUnderstood, "NODE is unknown to the Java router", feature)
	describe := site.Put(models.Datasource, 5, `{"description": "beside the ranker"}`)
	wantChecks(t, mixed, models.CodeNotUnderstood, "", describe)

	s := site.On(t, testkit.SQLite(t), services.Config{NoSQLRouters: true})
	report := func(name string, understands []string) {
		assert.NoError(t, s.ReportRouter(t.Context(), s.Router, models.RouterReport{RouterStatus: models.RouterStatus{
			RouterIdentity: models.RouterIdentity{Name: name}, Understands: understands,
		}}))
	}
	report("new", models.Understood())
	wantChecks(t, s, models.CodeNotUnderstood, "", source)
	report("old", models.Extensions())
	wantChecks(t, s, models.CodeNotUnderstood, "NODE, which the router old does not understand", source)
}

func TestAGraphFeatureIsCheckedBeforeReview(t *testing.T) {
	s := site.New(t)
	ops := func(path string) []models.Op {
		return []models.Op{
			site.Put(models.Datasource, 1, `{"source_type": 6, "source_config": {"clientId": "social"}}`),
			site.Put(models.Feature, 1, fmt.Sprintf(`{"source_id": 1, "feature_config": {"query": %s, "field": %q}}`,
				models.Quote(graph.RiskQuery), path)),
		}
	}
	_, err := s.Propose(t.Context(), s.Owner, models.Proposal{Title: "Risk", Ops: ops("risk_score")})
	assert.ErrorContains(t, err, "the query's blocks are risky")
	s.Published(ops("risky.risk_score")...)
}

func TestAGraphFeaturesParametersMustFitItsQuery(t *testing.T) {
	s := site.On(t, testkit.SQLite(t), services.Config{NoSQLRouters: true})
	s.Published(site.Put(models.Datasource, 1, `{"source_type": 6, "source_config": {"clientId": "social"}}`))
	feature := func(query, parameters string) models.Op {
		config := graph.RiskConfig(query, parameters)
		return site.Put(models.Feature, 1, `{"source_id": 1, "feature_config": `+config+`}`)
	}
	const number, text = "n: int = 2 in 1..9", `n: string = "a"`
	const usesN = `{ risky(func: eq(a, $id), first: $n) { risk_score } }`
	for _, test := range []struct{ query, parameters, want string }{
		{query: usesN, parameters: "", want: "$n, which queryParameters does not declare"},
		{query: usesN, parameters: "n: int = 2", want: "n needs bounds"},
		{query: usesN, parameters: text, want: "can only be a value to compare with"},
		{query: graph.RiskQuery, parameters: number, want: "$n, which the query does not use"},
		{query: `query q($id: string, $n: float) ` + usesN, parameters: number, want: "must give $n the type int"},
		{query: `query q($n: int = 3) ` + usesN, parameters: number, want: "cannot give $n a default"},
		{query: `{ risky(func: eq(a, $id)) @filter(has($n)) { a } }`, parameters: text, want: "can only be a value"},
		{query: `{ risky(func: eq(a, $id)) @filter(regexp(a, $n)) { a } }`, parameters: text, want: "given to regexp"},
		{query: `{ risky(func: eq(a, $id)) @filter(uid($n)) { a } }`, parameters: number, want: "given to uid"},
	} {
		proposal := models.Proposal{Title: "Risk", Ops: []models.Op{feature(test.query, test.parameters)}}
		assert.ErrorContains(t, assert.ErrorOf(s.Propose(t.Context(), s.Owner, proposal)), test.want)
	}

	old := models.RouterStatus{RouterIdentity: models.RouterIdentity{Name: "old"}, Understands: []string{"DGRAPH"}}
	assert.NoError(t, s.ReportRouter(t.Context(), s.Router, models.RouterReport{RouterStatus: old}))
	wantChecks(t, s, models.CodeNotUnderstood, "queryParameters, which the router old does not understand",
		feature(`query q($id: string!, $n: int) `+usesN, number))
}
