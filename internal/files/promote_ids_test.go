package files_test

import (
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func assertWarns(t *testing.T, s *site.Site, input models.File, want string) {
	t.Helper()
	plan := assert.Must(s.PlanFiles(t.Context(), s.Owner, []models.File{input}, plain))(t)
	var said []string
	for _, check := range plan.Checks {
		said = append(said, check.Sentence().String())
	}
	assert.Contains(t, strings.Join(said, "\n"), want)
}

func TestAnotherRegistrysItemDoesNotGetTheIDOfADeletedOne(t *testing.T) {
	source := putSource(1, "profile", "ads", "profile")
	test := siteWith(t, source,
		putFeature(6, "views", "ads", 1, "pv"),
		putFeature(7, "orders", "ads", 1, "ord"),
		putRegistration(9, "ads", 7, "u_"),
		site.Set(1, "ctr", "ads", 9))
	export := exportOf(t, test, models.YAML, catalog.Query{})
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		production := site.On(t, db, services.Config{})
		production.Published(source, putFeature(7, "score", "ads", 1, "score"), putRegistration(9, "ads", 7, "u_"))
		production.Published(site.Delete(models.Registration, 9), site.Delete(models.Feature, 7))

		assertPlan(t, production, export,
			"add feature 6 on 1", "add feature 8 on 1", "add registration 10 on 8", "add feature set 1 of [10]")
		assertWarns(t, production, export, "feature 7 was deleted here, so this one gets a new id")

		first := assert.Must(production.ImportFiles(t.Context(), production.Owner, []models.File{export}, plain))(t)
		again := assert.Must(production.ImportFiles(t.Context(), production.Owner, []models.File{export}, plain))(t)
		assert.Equal(t, again.Change.ID, first.Change.ID)
		production.Shipped(&models.ChangeDetail{Change: *first.Change})
		assertPlan(t, production, export)
	})
}

func TestAnotherRegistrysItemDoesNotGetAnIDInAnotherTeamsRange(t *testing.T) {
	source := putSource(1, "profile", "ads", "profile")
	test := siteWith(t, source,
		putFeature(5, "age", "ads", 1, "age"),
		putFeature(150, "views", "ads", 1, "pv"),
		putFeature(250, "orders", "ads", 1, "ord"),
		putRegistration(9, "ads", 250, "u_"))
	production := siteWith(t, source)
	for team, ids := range map[string]models.IDRange{"ads": {First: 100, Last: 199}, "risk": {First: 200, Last: 299}} {
		policy := models.DefaultPolicy()
		policy.IDRange = ids
		assert.Must(production.SaveTeam(t.Context(), production.Admin, models.Team{Name: team, Policy: policy}))(t)
	}

	export := exportOf(t, test, models.YAML, catalog.Query{})
	assertPlan(t, production, export,
		"add feature 5 on 1", "add feature 150 on 1", "add feature 151 on 1", "add registration 9 on 151")
	assertWarns(t, production, export, "feature 250 is in the id range of the team risk, so this one gets a new id")
}
