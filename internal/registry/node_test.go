package registry_test

import (
	"testing"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestASourceTypeThatTheJavaRouterLacksIsPointedOut(t *testing.T) {
	source := site.Put(models.Datasource, 5, `{"source_type": 5, "source_config": {"clientId": "local"}}`)
	feature := site.Put(models.Feature, 50, `{"source_id": 5, "feature_config": {"field": "clk7"}}`)
	mixed := site.New(t)
	wantChecks(t, mixed, models.CodeNotUnderstood, "", site.Clicks()...)
	wantChecks(t, mixed, models.CodeNotUnderstood, "NODE is unknown to the Java router", source, feature)
	mixed.Published(source)
	wantChecks(t, mixed, models.CodeNotUnderstood, "NODE is unknown to the Java router", feature)
	wantChecks(t, mixed, models.CodeNotUnderstood, "", site.Put(models.Datasource, 5, `{"description": "beside the ranker"}`))

	s := site.On(t, testkit.SQLite(t), services.Config{NoSQLRouters: true})
	report := func(name string, understands []string) {
		site.Check(t, s.ReportRouter(t.Context(), s.Router, models.RouterReport{RouterStatus: models.RouterStatus{
			RouterIdentity: models.RouterIdentity{Name: name}, Understands: understands,
		}}))
	}
	report("new", models.Understood())
	wantChecks(t, s, models.CodeNotUnderstood, "", source)
	report("old", models.Extensions())
	wantChecks(t, s, models.CodeNotUnderstood, "NODE, which the router old does not understand", source)
}
