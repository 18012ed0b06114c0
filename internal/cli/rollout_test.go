package cli_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestPublishWaitsForTheFleetAndSaysWhoLacksTheRelease(t *testing.T) {
	s, owner, _ := withClicks(t)
	ready := func(ops ...models.Op) string { return fmt.Sprint(s.Approved(s.Proposed(ops...)).ID) }
	owner.exits(0, "fleet").says("No routers.")
	router := client.FollowOptions{Name: "r1", Labels: models.Labels{"tier": "canary"}, Apply: fleet.RefuseBad}
	fleet.Follow(t, s.Client(s.Router), router)
	fleet.AwaitState(t, s.Client(s.Viewer), "r1", models.RouterCurrent)

	owner.exits(0, "publish", ready(fleet.SetField("clk14")), "--wait").says("revision 2", "Applied by 1 of 1")
	owner.exits(0, "fleet").says("r1 current 2 0 tier=canary", "1 current")
	owner.exits(3, "publish", ready(fleet.SetField("bad")), "--wait").
		says("Applied by 0 of 1", "r1 refused 2 1", "the field is bad")
	owner.exits(2, "fleet", "--state", "refused").says("the field is bad")
	owner.exits(0, "publish", ready(fleet.SetField("mended")), "--wait").says("Applied by 1 of 1")

	id := ready(fleet.SetField("clk30"))
	owner.exits(0, "canary", "start", id, "--label", "tier=canary").
		says("a canary on tier=canary, which is 1 of the routers")
	owner.exits(0, "canary", "abort", id, "--comment", "Not today").says("owner aborted it: Not today")
	owner.exits(1, "canary", "promote", id).says("no running canary")
	tomorrow := time.Now().AddDate(0, 0, 1).Format(time.DateOnly)
	owner.exits(0, "schedule", id, "--at", tomorrow+" 09:00").says("will be published at", "09:00")
	owner.exits(0, "schedule", id, "--cancel").says("no schedule")
	owner.exits(0, "canary", "start", id, "--percent", "100")
	owner.exits(0, "canary", "promote", id, "--wait").says("revision 5", "Applied by 1 of 1")

	var stuck models.RouterReport
	stuck.Name = "stuck"
	assert.NoError(t, s.Client(s.Router).Report(t.Context(), stuck))
	last := ready(site.Delete(models.Registration, 500231), site.Delete(models.Feature, 100231))
	owner.exits(4, "publish", last, "--staged", "--wait", "--timeout", "50ms").
		says("The rest is scheduled as change 7", "stuck behind")
}
