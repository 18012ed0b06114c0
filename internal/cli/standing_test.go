package cli_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestCommandsSayHowAChangeStandsInTheMachinesZone(t *testing.T) {
	now := time.Date(2030, time.March, 8, 12, 0, 0, 0, time.UTC)
	config := services.Config{Now: func() time.Time { return now }}
	s := rest.Serve(t, site.On(t, testkit.SQLite(t), config), api.Options{})
	s.Published(site.Clicks()...)
	id := fmt.Sprint(s.Approved(s.Proposed(fleet.SetField("clk14"))).ID)
	owner := callerOf(t, s, s.Owner)
	owner.env = append(owner.env, "TZ=America/New_York")

	owner.exits(1, "schedule", id, "--at", "2030-03-10 02:30").says("the clocks skip it")
	owner.exits(1, "schedule", id, "--at", "2030-11-03 01:30").says("the clocks show it twice")
	owner.exits(0, "schedule", id, "--at", "2030-03-08 09:00").says("will be published at 2030-03-08 09:00")
	owner.exits(0, "changes").says(id + " scheduled")

	window := models.NewFreeze{Reason: "Rush hour", From: now, Until: now.Add(3 * time.Hour)}
	assert.Must(s.AddFreeze(t.Context(), s.Admin, window))(t)
	const frozen = "frozen until 2030-03-08 10:00 UTC-05:00"
	owner.exits(0, "show", "change", id).says("held by a freeze", "will be suspended", frozen)
	owner.exits(1, "publish", id).says(frozen)
	listed := decoded[models.Page[models.Change]](owner.exits(0, "changes", "--json")).Items[0]
	assert.Equal(t, listed.Status, models.Approved)
	assert.Equal(t, listed.Standing, models.StandingFrozen)
}
