package web_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// inOneBrowser runs each case on a site of its own, on which [site.Clicks] is published. They share one
// browser, because starting it takes longer than they do.
func inOneBrowser(t *testing.T, cases map[string]func(*testing.T, *pages.Server, *pages.Tab)) {
	t.Parallel()
	browser := pages.Browse(t, "")
	for name, run := range cases {
		t.Run(name, func(t *testing.T) {
			s := withClicks(t)
			tab := browser.At(t, s.URL)
			s.Become(tab, s.Admin)
			run(t, s, tab)
		})
	}
}

func TestDriftAndFilesDoWhatTheyShowed(t *testing.T) {
	inOneBrowser(t, map[string]func(*testing.T, *pages.Server, *pages.Tab){
		"a password that is put back": putBackAPassword,
		"put back all":                putBackAllThatWereShown,
		"all that match but two":      moveAllButTwo,
		"an import that was planned":  openAnOvertakenImport,
	})
}

func TestAdminsDoNotUndoEachOther(t *testing.T) {
	inOneBrowser(t, map[string]func(*testing.T, *pages.Server, *pages.Tab){
		"a person":   saveAnOvertakenPerson,
		"a team":     saveAnOvertakenTeam,
		"a map_func": addAMapFuncTwice,
		"a token":    reloadANewToken,
	})
}

func TestAChangeDoesWhatItsPageShowed(t *testing.T) {
	inOneBrowser(t, map[string]func(*testing.T, *pages.Server, *pages.Tab){
		"stages":        publishWhatWasToGoInStages,
		"another tab":   approveFromAnotherTab,
		"tags":          addATagEach,
		"two conflicts": dropOneOfTwoConflicts,
	})
}

func putBackAPassword(t *testing.T, s *pages.Server, tab *pages.Tab) {
	s.Published(site.Put(models.Datasource, 12, `{"source_config": {"clientId": "c", "password": "first-one"}}`))
	s.DB.Exec(t, `UPDATE t_feature_datasource SET source_config = '{"clientId":"c","password":"second-one"}'`)
	tab.Open(paths.Drift)
	tab.Follow("#datasource-12 [formaction]")
	assert.Contains(t, tab.Text("#edits"), "Publishing overwrites what the table holds", "password")
	assert.NotContains(t, tab.Text("#edits"), "first-one", "second-one")

	tab.Open(paths.Drift)
	tab.Follow("#datasource-12 button")
	assert.Contains(t, tab.Text("#edits"), "keeps it as the table has it")
}

func addRowWithSQL(t *testing.T, s *pages.Server, id int) {
	s.DB.Exec(t, `INSERT INTO t_feature_config (feature_id, source_id, feature_config)
		VALUES (?, 12, '{"field":"by_hand"}')`, id)
}

func putBackAllThatWereShown(t *testing.T, s *pages.Server, tab *pages.Tab) {
	for id := 1; id <= 3; id++ {
		addRowWithSQL(t, s, id)
	}
	tab.Open(paths.Drift)
	tab.Await("#settle-all", "Put back all 3")
	addRowWithSQL(t, s, 4)
	tab.Follow("#settle-all [formaction]")
	assert.Contains(t, tab.Text("main"), "has changed since you looked", "Put back all 4", "Feature 4")

	tab.Follow("#settle-all [formaction]")
	assert.Len(t, changeAt(t, s, tab.Path()).Edits, 4)
}

func moveAllButTwo(t *testing.T, s *pages.Server, tab *pages.Tab) {
	s.Published(site.Many(60)...)
	tab.Open("/features?q=用户")
	tab.Click("#select-page")
	tab.Click("[name=all]")
	tab.Click(`[name=id][value="1000001"]`)
	tab.Click(`[name=id][value="1000002"]`)
	assert.Equal(t, tab.Text("#selected-count"), "58")
	tab.Follow(".bulk-bar button")
	tab.Choose("value", "12")
	tab.Follow(forReview)

	edits := changeAt(t, s, tab.Path()).Edits
	assert.Len(t, edits, 58)
	assert.Equal(t, edits[0].ID, 1000003)
}

func openAnOvertakenImport(t *testing.T, s *pages.Server, tab *pages.Tab) {
	file := filepath.Join(t.TempDir(), "orders.yaml")
	const orders = "features:\n- {feature_id: 7, source_id: 12, feature_config: {field: ord7}}\n"
	assert.NoError(t, os.WriteFile(file, []byte(orders), 0o600))
	tab.Open(paths.Import)
	pages.Run(tab, chromedp.SetUploadFiles(chromedp.CSS("#f-file"), []string{file}))
	tab.Follow("#upload button")
	tab.Await("#verdict", "would add 1, change 0")
	tab.Fill("title", "Orders")

	s.Published(site.Put(models.Feature, 7, `{"source_id": 12, "feature_config": {"field": "theirs"}}`))
	tab.Follow("#open button")
	assert.Contains(t, tab.Text("main"), "has changed since you looked", "would add 0, change 1", "theirs")
	assert.Equal(t, tab.Value("title"), "Orders")
}

func saveAnOvertakenPerson(t *testing.T, s *pages.Server, tab *pages.Tab) {
	s.Person("li", "admin", "viewer")
	tab.Open(paths.User("li", false))
	tab.Fill("email", "li@example.com")
	demotion := models.UserUpdate{Roles: []models.Grant{"viewer"}}
	assert.Must(s.UpdateUser(t.Context(), s.Person("other", "admin"), "li", demotion))(t)
	tab.Follow("#save")
	assert.Contains(t, tab.Text("main"), "has changed since you looked")
	assert.Contains(t, tab.Text("#moved del"), "admin")

	tab.Follow("#save")
	saved := assert.Must(s.User(t.Context(), s.Admin, "li"))(t)
	assert.Equal(t, saved.Email, "li@example.com")
	assert.Equal(t, saved.Roles, demotion.Roles)
}

func saveAnOvertakenTeam(t *testing.T, s *pages.Server, tab *pages.Tab) {
	tab.Open(paths.Team(models.DefaultTeam))
	tab.Fill("description", "All the rest")
	stricter := models.Team{Name: models.DefaultTeam, Policy: models.Policy{Approvals: 2, RiskyApprovals: 3}}
	assert.Must(s.SaveTeam(t.Context(), s.Person("other", "admin"), stricter))(t)
	tab.Follow("#save")
	assert.Contains(t, tab.Text("main"), "has changed since you looked")

	tab.Follow("#save")
	stricter.Description = "All the rest"
	assert.Equal(t, assert.Must(s.Teams(s.Admin))(t), []models.Team{stricter})
}

func addAMapFuncTwice(t *testing.T, s *pages.Server, tab *pages.Tab) {
	first := models.MapFunc{Name: "tsv", Description: "Splits at tabs", Retired: true, Listed: true}
	assert.NoError(t, s.SaveMapFunc(t.Context(), s.Person("other", "admin"), first))
	tab.Open(paths.MapFuncs)
	tab.Fill("name", "tsv")
	tab.Follow("#save")
	all := assert.Must(s.MapFuncs(t.Context(), s.Admin))(t)
	assert.True(t, slices.Contains(all, first), "it was wiped: %v", all)
	tab.Await("#refusal", "already")
	assert.Equal(t, tab.Value("description"), first.Description)
}

func reloadANewToken(t *testing.T, s *pages.Server, tab *pages.Tab) {
	tab.Open(paths.Account)
	tab.Fill("label", "laptop")
	tab.Follow("#add-token")
	secret := tab.Text("#secret")
	tab.Reload()
	assert.Len(t, assert.Must(s.Tokens(t.Context(), s.Admin, s.Admin.Name))(t), 1)
	assert.NotContains(t, tab.Text("main"), secret)
	assert.Equal(t, tab.Value("label"), "")
}

// reportRouter puts a router in the fleet, for a canary to choose.
func reportRouter(t *testing.T, s *pages.Server) {
	status := models.RouterStatus{RouterIdentity: models.RouterIdentity{Name: "r1"}}
	assert.NoError(t, s.ReportRouter(t.Context(), s.Router, models.RouterReport{RouterStatus: status}))
}

func publishWhatWasToGoInStages(t *testing.T, s *pages.Server, tab *pages.Tab) {
	s.Published(site.Put(models.Feature, 9, `{"source_id": 12, "feature_config": {"field": "old"}}`))
	threeStages := []models.Op{fleet.SetField("clk14"), newPrefix("v_"), site.Delete(models.Feature, 9)}
	change := s.Approved(s.Proposed(threeStages...))
	reportRouter(t, s)
	canary := models.NewCanary{Audience: models.Audience{Percent: 100}, Staged: true}
	assert.Must(s.StartCanary(t.Context(), s.Owner, change.ID, canary))(t)

	tab.Open(paths.Change(change.ID))
	tab.Await("#rollout-state", "It will be published in stages")
	tab.Follow("#publish")
	assert.Equal(t, publishedItem(t, s, models.Registration, 500231).Text("key_prefix"), "u_")

	tab.Follow("#next-stage a")
	tab.Await("#rollout-state", "It will be published in stages")
	assert.Contains(t, tab.Text("#next-step"), "Publish this stage now", "does not wait")
	tab.Follow("#publish")
	assert.Equal(t, publishedItem(t, s, models.Registration, 500231).Text("key_prefix"), "v_")
	assert.Equal(t, publishedItem(t, s, models.Feature, 9).ID, 9)

	last := assert.Must(s.Rollouts(t.Context(), s.Viewer))(t)
	assert.Len(t, last, 1)
	assert.True(t, last[0].DueAt.After(time.Now()), "the last stage does not wait")
}

func approveFromAnotherTab(t *testing.T, s *pages.Server, tab *pages.Tab) {
	change := s.Proposed(newPrefix("user:"))
	tab.Open(paths.Change(change.ID))
	amendment := models.Amendment{Version: 1, Ops: []models.Op{newPrefix("unread:")}}
	assert.Must(s.Amend(t.Context(), s.Owner, change.ID, amendment))(t)
	tab.Await("#overtaken", "now at version 2")
	tab.Follow(`#parts a[href*="/impact"]`)
	tab.Follow(".sample button")
	tab.Follow(`#parts a[href*="/checks"]`)
	tab.Follow("#approve")
	assert.Equal(t, tab.Text("#status"), "In review")
	assert.Contains(t, tab.Text("#edits"), "from version 1 to version 2", "unread:")

	tab.Follow("#approve")
	tab.Await("#status", "Approved")
}

func addATagEach(t *testing.T, s *pages.Server, tab *pages.Tab) {
	tags := func(list string) models.Op { return site.Put(models.Feature, 100231, `{"tags": `+list+`}`) }
	s.Published(tags(`["old", "kept"]`))
	tab.Open("/features/100231/edit")
	tab.Fill("tags", "kept, mine")
	s.Published(tags(`["old", "kept", "first"]`))
	tab.Follow(forReview)
	assert.Equal(t, tab.Value("tags"), "kept, first, mine")
	tab.Follow(forReview)

	s.Published(tags(`["old", "kept", "first", "second"]`))
	tab.Follow("#rebase")
	expectOps(t, s, tab.Path(), `feature 100231 {"tags":["kept","first","second","mine"]}`)
}

func dropOneOfTwoConflicts(t *testing.T, s *pages.Server, tab *pages.Tab) {
	change := s.Proposed(fleet.SetField("mine"), newPrefix("mine:"))
	s.Published(fleet.SetField("theirs"), newPrefix("theirs:"))
	tab.Open(paths.Change(change.ID))
	tab.Follow("#feature-100231 button")
	assert.Contains(t, tab.Text("main"), "Dropped feature 100231")
	tab.Follow("#rebase")
	rebased := expectOps(t, s, tab.Path(), `registration 500231 {"key_prefix":"mine:"}`)
	assert.Equal(t, rebased.Status, models.InReview)
}
