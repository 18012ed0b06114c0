package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestRemoteExportThenPlanShowsNoDifferenceForLegacyTables(t *testing.T) {
	legacy, _ := site.Legacy(t)
	s := rest.Serve(t, legacy, api.Options{})
	viewer, owner := callerOf(t, s, s.Viewer), callerOf(t, s, s.Owner)
	for _, format := range models.Formats() {
		export := viewer.exits(0, "export", "--format", string(format)).Stdout
		path := saved(t, "legacy."+string(format), export)
		for _, planner := range []caller{viewer, owner} {
			if got := planner.exits(0, "plan", "--prune", path).Stdout; got != "No difference from revision 1.\n" {
				t.Errorf("%s: %s", format, got)
			}
		}
		viewer.exits(0, "export", "-o", path)
		if again, _ := os.ReadFile(path); string(again) != export || strings.Contains(export, "example-only") {
			t.Errorf("%s is not stable, or holds a secret", format)
		}
	}
	viewer.exits(2, "problems").says("error: feature 800001:", "warning: registration 500004:")
	viewer.exits(0, "problems", "--severity", "warning")
}

func TestRemoteFileGoesFromPlanToReleaseAndBack(t *testing.T) {
	_, owner, reviewer := withClicks(t)
	folder := filepath.Dir(saved(t, "orders.csv", ordersSheet))

	owner.exits(2, "plan", folder).
		says("+ feature 100232 orders_7d", `+ key_prefix = "u_"`, "Plan: 2 to add, 0 to change, 0 to delete.")
	owner.exits(0, "apply", folder, "--title", "Orders").says("Change 2 is in review", "/changes/2")
	if again := decoded[models.Imported](owner.exits(0, "apply", folder, "--json")); again.Change.ID != 2 {
		t.Errorf("a second change: %+v", again.Change)
	}
	owner.exits(1, "publish", "2").says("has given 0 of the 1 approvals")
	reviewer.exits(0, "changes").says("2 in_review +2 ~0 -0 owner")
	reviewer.exits(0, "show", "change", "2").says("change 2 Orders", "+ feature 100232", "featreg approve 2 --seen 1")
	reviewer.exits(0, "approve", "2", "-m", "Fine").says("Change 2 is approved")
	owner.exits(0, "publish", "2").says("published as revision 2")

	owner.exits(0, "plan", folder)
	owner.exits(0, "apply", folder).says("no change was opened")
	owner.exits(0, "releases").says("2 +2 ~0 -0 owner")
	owner.exits(0, "show", "release", "2").says("approvers reviewer", "+ registration 500232")
	owner.exits(0, "revert", "2").says("Change 3 is in review (0 to add, 0 to change, 2 to delete)")
	owner.exits(0, "withdraw", "3").says("withdrawn")
	owner.exits(0, "changes").says("No such changes.")
}

func TestRemoteFaultsAreNamedByRowAndColumn(t *testing.T) {
	_, owner, _ := withClicks(t)
	path := saved(t, "orders.csv", strings.Replace(ordersSheet, ",12,", ",13,", 1))
	const fault = "orders.csv, row 2, column source_id: feature 100232: it refers to data source 13"

	owner.exits(1, "plan", path).says(fault)
	owner.exits(1, "apply", path).says(fault)
	if plan := decoded[models.FilePlan](owner.exits(1, "plan", "--json", path)); plan.Checks[0].Place.Row != 2 {
		t.Errorf("%+v", plan.Checks)
	}
	refusal := decoded[models.Refusal](owner.exits(1, "show", "feature", "7", "--json"))
	assert.Equal(t, refusal.Code, models.NotFound)
	owner.exits(1, "plan", "missing.csv").says("missing.csv", "no such file")
	owner.exits(1, "export", "-o", "a.csv", "--format", "json").says("would be read as csv")
	owner.exits(1, "changes", "--token", "").says("FEATREG_TOKEN")
}

func TestRemoteApplyWaitsForTheOutcome(t *testing.T) {
	s, owner, reviewer := withClicks(t)
	path := saved(t, "orders.csv", ordersSheet)
	// while runs apply, and does something once its change is in review.
	while := func(flag string, meanwhile func()) int {
		apply := testkit.Background(t, owner.command("apply", flag, path))
		apply.Await("is in review")
		meanwhile()
		return apply.Wait()
	}

	owner.exits(4, "apply", "--wait", "--timeout", "1ms", path).says("Change 2 is in review")
	rejected := while("--wait", func() { reviewer.exits(0, "reject", "2") })
	published := while("--wait", func() { s.Shipped(&models.ChangeDetail{Change: models.Change{ID: 3, Version: 1}}) })
	path = saved(t, "more.csv", strings.ReplaceAll(ordersSheet, "7", "30"))
	selfPublished := while("--publish", func() { reviewer.exits(0, "approve", "4") })

	assert.Equal(t, rejected, 3)
	assert.Equal(t, published, 0)
	assert.Equal(t, selfPublished, 0)
	owner.exits(0, "search", "orders_30d").says("orders_30d default 12")
}

func TestRemoteApprovalIsOfTheVersionThatWasSeen(t *testing.T) {
	s, _, reviewer := withClicks(t)
	change := s.Proposed(site.Put(models.Feature, 100231, `{"name": "seen"}`))
	rename := site.Put(models.Feature, 100231, `{"name": "unseen"}`)
	assert.Must(s.Amend(t.Context(), s.Owner, change.ID, models.Amendment{Version: 1, Ops: []models.Op{rename}}))(t)

	reviewer.exits(1, "approve", "2").says("is at version 2, not 1")
	reviewer.exits(0, "show", "change", "2").says(`~ name = "clicks_7d" -> "unseen"`, "--seen 2")
	reviewer.exits(0, "approve", "2", "--seen", "2")
}

func TestRemoteListsPageThroughEverythingOrSayWhatIsLeftOut(t *testing.T) {
	s := rest.New(t)
	s.Published(site.Many(1100)...)
	viewer := callerOf(t, s, s.Viewer)

	viewer.exits(0, "list", "features", "--team", "team-3", "--limit", "2").
		says("1000004 trip_4d_3 team-3 1004", "2 of 110 features")
	all := decoded[models.Page[*models.Item]](viewer.exits(0, "list", "registrations", "--limit", "0", "--json"))
	assert.Equal(t, len(all.Items), 1100)
	viewer.exits(0, "show", "datasource", "1001").says(`source_config {"clientId":"store-0"}`)
	viewer.exits(0, "search", "nowhere").says("Nothing matches.")
}

func TestRemoteDriftFailsUntilItIsSettled(t *testing.T) {
	s, owner, _ := withClicks(t)
	owner.exits(0, "drift").says("No drift.")
	s.DB.Exec(t, `UPDATE t_feature_register SET key_prefix = 'u_ '`)
	s.DB.Exec(t, `INSERT INTO t_feature_config VALUES (7, 12, '{"field":"x"}')`)

	owner.exits(2, "drift").says("+ feature 7", `~ key_prefix = "u_" -> "u_ "`, "1 added, 1 changed and 0 deleted")
	owner.exits(1, "drift", "adopt", "feature").says("give the ids")
	adopted := decoded[models.Change](owner.exits(0, "drift", "adopt", "feature", "7", "--json"))
	s.Shipped(&models.ChangeDetail{Change: adopted})
	if left := decoded[models.Page[models.Drift]](owner.exits(2, "drift", "--json")); left.Total != 1 {
		t.Errorf("%+v", left)
	}
	putBack := decoded[models.Change](owner.exits(0, "drift", "put-back", "--json"))
	owner.exits(0, "show", "change", "3").says(`~ key_prefix = "u_ " -> "u_"`)
	s.Shipped(&models.ChangeDetail{Change: putBack})
	owner.exits(0, "drift")
}

func TestRemoteCommandsPrintNoControlCodeOfAUser(t *testing.T) {
	s, owner, reviewer := withClicks(t)
	const noisy, noisyJSON = "red\x1b[31m\u009b\u202e\rend", `red\u001b[31m\u009b\u202e\rend`
	const config = `{"field": "a", "` + noisyJSON + `": 1}`
	const feature = `{"feature_id": 100231, "name": "` + noisyJSON + `", "feature_config": ` + config + `}`
	path := saved(t, "noisy.json", `{"features": [`+feature+`]}`)
	answers := []answer{
		owner.exits(2, "plan", path),
		owner.exits(1, "plan", saved(t, noisy+".csv", "")),
		owner.exits(1, "apply", saved(t, noisy+".csv", "")),
		owner.exits(1, "plan", noisy),
	}
	owner.exits(0, "apply", path, "--title", noisy, "--description", noisy)
	reviewer.exits(0, "approve", "2", "-m", noisy)
	owner.exits(0, "publish", "2")
	s.DB.Exec(t, "UPDATE t_feature_register SET map_func = ?", noisy)

	answers = append(answers, owner.exits(2, "drift"))
	commands := []string{
		"show change 2", "show release 2", "show feature 100231",
		"list features", "search red", "changes --all", "releases",
	}
	for _, command := range commands {
		answers = append(answers, owner.exits(0, strings.Fields(command)...))
	}
	for _, a := range answers {
		a.says("red\\")
		assert.NotContains(t, a.Stdout+a.Stderr, "\x1b", "\u009b", "\u202e", "\r")
	}
}

func TestRemoteCommandsAreCompletedForTheShell(t *testing.T) {
	completions := map[string]string{
		"featreg pl":                "plan",
		"featreg drift pu":          "put-back",
		"featreg export --format x": "xlsx",
		"featreg apply --pr":        "--prune",
	}
	for line, want := range completions {
		caller{t: t, env: []string{"COMP_LINE=" + line}}.exits(0).says(want)
	}
	caller{t: t}.exits(0, "completion", "bash").says("complete -C featreg featreg")
}
