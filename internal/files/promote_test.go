package files_test

import (
	"testing"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

var ofAds = catalog.Query{Team: "ads"}

func TestAnotherRegistrysItemsAreMatchedByNameAndTheirReferencesFollow(t *testing.T) {
	test := siteWith(t,
		putSource(1, "profile", "infra", "profile-test"),
		putFeature(1, "orders", "ads", 1, "ord"),
		putFeature(2, "clicks", "ads", 1, "clk2"),
		putFeature(3, "age", "infra", 1, "age"),
		putFeature(40, "views", "ads", 1, "pv"),
		putRegistration(1, "ads", 1, "u_"),
		putRegistration(2, "ads", 2, "u_"),
		putRegistration(3, "infra", 3, "u_"),
		site.Set(1, "ctr", "ads", 3, 2, 1))
	production := siteWith(t,
		putSource(1, "fraud", "risk", "fraud"),
		putSource(5, "profile", "infra", "profile"),
		putFeature(1, "score", "risk", 1, "score"),
		putFeature(20, "clicks", "ads", 5, "clk"),
		putFeature(30, "age", "infra", 5, "age"),
		putRegistration(1, "risk", 1, "u_"),
		putRegistration(20, "ads", 20, "u_"),
		putRegistration(30, "infra", 30, "u_"))
	for _, format := range models.Formats() {
		assertPlan(t, production, exportOf(t, test, format, ofAds),
			"add feature 41 on 5", `set feature 20 feature_config.field="clk2"`, "add feature 40 on 5",
			"add registration 31 on 41", "add feature set 1 of [30 20 31]")
	}
	export := exportOf(t, test, models.YAML, ofAds)
	ship(t, production, export)
	assert.Equal(t, planAs(t, production, production.Owner, pruning, export), "")
}

func TestAnotherRegistrysNamelessItemsAreMatchedByContent(t *testing.T) {
	test := siteWith(t,
		putSource(1, "", "infra", "profile"),
		putFeature(1, "", "ads", 1, "clk"),
		putFeature(2, "", "ads", 1, "pv"),
		putRegistration(1, "ads", 1, "v_"))
	production := siteWith(t,
		putSource(1, "", "risk", "fraud"),
		putSource(5, "", "infra", "profile"),
		putFeature(2, "", "risk", 1, "score"),
		putFeature(20, "clicks", "ads", 5, "clk"),
		putRegistration(1, "ads", 20, "u_"))
	for _, query := range []catalog.Query{{}, ofAds} {
		assertPlan(t, production, exportOf(t, test, models.CSV, query),
			"add feature 21 on 5", `set registration 1 key_prefix="v_"`)
	}

	production.Published(site.Put(models.Feature, 2, `{"team": "ads", "source_id": 5}`))
	assert.Contains(t, planAs(t, production, production.Owner, plain, exportOf(t, test, models.CSV, ofAds)),
		"feature 2 here reads something else, and no name tells whether it is the same")
}

// The first release's exports say nothing of the items that they refer to and leave out.
func TestAnotherRegistrysIDIsTakenOnlyWhereThisOneBearsItOut(t *testing.T) {
	production := siteWith(t, putSource(1, "fraud", "risk", "fraud"), putFeature(7, "score", "risk", 1, "score"))
	const (
		note   = "exported_from: {registry: test, revision: 3}\n"
		orders = "features:\n- {feature_id: 8, name: orders, team: risk, source_id: 1, feature_config: {field: ord}}\n"
		score  = "- {feature_id: 9, name: score, team: risk, source_id: 1, feature_config: {field: score}}\n"
	)
	assert.Contains(t, planAs(t, production, production.Owner, plain, file("a.yaml", note+orders)),
		"a.yaml, line 3: data source 1 is an id in the registry that this file came from")
	assertPlan(t, production, file("a.yaml", note+orders+score), "add feature 8 on 1")
	assertPlan(t, production, file("a.yaml", orders), "add feature 8 on 1")
}

func TestACopyOfTheDatabaseIsAnotherRegistryOnceTheyDiffer(t *testing.T) {
	original, copied := testkit.SQLite(t), testkit.SQLite(t)
	production := site.On(t, original, services.Config{})
	production.Published(putSource(1, "profile", "ads", "profile"))
	test := site.On(t, copied, services.Config{})
	copied.Exec(t, "UPDATE featreg_state SET identity = '"+production.Identity()+"'")
	assert.NoError(t, test.Sync(t.Context()))
	assert.Equal(t, test.Identity(), production.Identity())
	test.Published(putSource(1, "profile", "ads", "profile"))
	test.Published(putFeature(1, "orders", "ads", 1, "ord"))
	export := exportOf(t, test, models.XLSX, catalog.Query{})

	production.Published(putFeature(1, "clicks", "ads", 1, "clk"))
	assertPlan(t, production, export, "add feature 2 on 1")
	test.Published(putFeature(5, "views", "ads", 1, "pv"))
	ahead := exportOf(t, test, models.YAML, catalog.Query{})
	assertPlan(t, production, ahead, "add feature 6 on 1", "add feature 5 on 1")
}
