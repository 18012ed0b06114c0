package cli_test

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestApplyPublishesOnceALoweredPolicyIsMet(t *testing.T) {
	s, owner, reviewer := withClicks(t)
	team := models.Team{Name: models.DefaultTeam, Policy: models.Policy{Approvals: 2, RiskyApprovals: 2}}
	assert.Must(s.SaveTeam(t.Context(), s.Admin, team))(t)
	path := saved(t, "orders.csv", ordersSheet)
	apply := testkit.Background(t, owner.command("apply", "--publish", "--timeout", "30s", path))
	apply.Await("is in review")
	reviewer.exits(0, "approve", "2").says("Change 2 is in review")

	team.Policy = models.DefaultPolicy()
	assert.Must(s.SaveTeam(t.Context(), s.Admin, team))(t)
	assert.Equal(t, apply.Wait(), 0)
}

func TestEveryWayToStageSaysThatAGapWillOpen(t *testing.T) {
	const gap = "reads find nothing"
	s, owner, _ := withClicks(t)
	s.Approved(s.Proposed(fleet.SetField("clk14"), site.Put(models.Registration, 500231, `{"key_prefix": "v_"}`)))
	tomorrow := time.Now().AddDate(0, 0, 1).Format(time.RFC3339)

	assert.NotContains(t, owner.exits(0, "schedule", "2", "--at", tomorrow).Stderr, gap)
	assert.Contains(t, owner.exits(0, "schedule", "2", "--at", tomorrow, "--staged").Stderr, gap)
	owner.exits(0, "schedule", "2", "--cancel")
	assert.Contains(t, owner.exits(1, "canary", "start", "2", "--percent", "5", "--staged").Stderr, gap)
	owner.exits(0, "show", "change", "2").says(gap)
	assert.Contains(t, owner.exits(0, "publish", "2", "--staged").Stderr, gap, "HGET u_42 clk14 on user-clicks")
}

func TestAPersonIsAskedBeforeAGapOpens(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it needs Linux's script(1) for a terminal")
	}
	s, owner, _ := withClicks(t)
	s.Approved(s.Proposed(fleet.SetField("clk14"), site.Put(models.Registration, 500231, `{"key_prefix": "v_"}`)))
	answering := func(answer string) testkit.Outcome {
		publish := owner.command("publish", "2", "--staged")
		atTerminal := exec.CommandContext(t.Context(), "script", "-qec", `"$BINARY" publish 2 --staged`, os.DevNull)
		atTerminal.Env = publish.Env
		atTerminal.Env = append(atTerminal.Env, "BINARY="+publish.Path, "TERM=xterm", "SHELL=/bin/sh")
		atTerminal.Stdin = strings.NewReader(answer)
		return testkit.Run(t, atTerminal)
	}

	declined := answering("\n")
	assert.Contains(t, declined.Stdout, "reads find nothing", "[y/N]", "nothing was started")
	assert.Equal(t, declined.Code, 1)
	assert.Contains(t, answering("y\n").Stdout, "Change 2 is published as revision 2")
}
