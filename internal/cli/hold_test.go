package cli_test

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/receiver"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// lastWeek is a registry as it was a week ago. Its schedule is now overdue, and its webhook has one message queued.
type lastWeek struct {
	*site.Site
	hook      *receiver.Receiver
	scheduled int64
}

func newLastWeek(t *testing.T) lastWeek {
	then := time.Now().AddDate(0, 0, -7)
	s := site.On(t, testkit.SQLite(t), services.Config{Now: func() time.Time { return then }})
	hook := receiver.New(t)
	assert.Must(s.AddEndpoint(t.Context(), s.Admin, hook.Endpoint("Deploy bot", models.TopicPublished)))(t)
	s.Published(site.Clicks()...)
	scheduled := s.Approved(s.Proposed(fleet.SetField("withdrawn-since"))).ID
	assert.Must(s.Schedule(t.Context(), s.Owner, scheduled, models.NewSchedule{At: then.Add(time.Hour)}))(t)
	return lastWeek{Site: s, hook: hook, scheduled: scheduled}
}

func TestARestoredBackupPublishesAndSendsNothingUntilItIsResumed(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, restored *testkit.Database) {
		original := newLastWeek(t)
		token := original.Token(original.Admin)
		operator := caller{t: t}
		file := filepath.Join(t.TempDir(), "backup.db")
		operator.exits(0, "backup", file, "--db", original.DB.URL)
		operator.exits(0, "restore", file, "--db", restored.URL).
			says("are on hold", "2 scheduled for", "1 1 Deploy bot", "featreg hold resume")

		first, _ := serveAs(t, restored, token)
		time.Sleep(time.Second) // four rounds of timed work and of the sender, which leave no event to wait on
		assert.Len(t, original.hook.Requests(), 0)
		first.Await(`"level":"WARN","msg":"timed work and notifications are on hold`)
		assert.Equal(t, first.Stop(), 0)
		server, admin := serveAs(t, restored, token)
		admin.exits(1, "schedule", fmt.Sprint(original.scheduled), "--at", "2100-01-01 09:00").says("on hold")
		hold := decoded[models.Hold](admin.exits(2, "hold", "--json"))
		assert.Len(t, hold.Rollouts, 1)
		assert.Len(t, hold.Queues, 1)
		assert.Len(t, original.hook.Requests(), 0)
		admin.exits(2, "hold").says("--seen " + hold.Seen)

		admin.exits(0, "hold", "resume", "--seen", hold.Seen).says("resumed")
		server.Await("timed work and notifications are resumed")
		assert.Equal(t, original.hook.Await(2)[1].Event().Data.Revision, 2)
		admin.exits(0, "hold").says("Nothing is on hold")
		operator.exits(0, "verify", "--db", restored.URL)
	})
}

func TestAnOperatorSetsTheHoldBeforeServingAndAnAdminDropsWhatWaits(t *testing.T) {
	t.Parallel()
	s := newLastWeek(t)
	token := s.Token(s.Admin)
	caller{t: t}.exits(0, "hold", "set", "--db", s.DB.URL).says("are on hold", "Deploy bot")

	server, admin := serveAs(t, s.DB, token)
	admin.exits(1, "hold", "resume", "--drop-change", "99").says("change 99 has no schedule or canary waiting")
	admin.exits(1, "hold", "resume", "--drop-change", "2", "--drop-all").says("--drop-all")
	admin.exits(0, "hold", "resume", "--drop-all").says("canaries dropped: 1. Queues dropped: 1.")

	rest := assert.Must(client.New(server.URL, token))(t)
	rollout := assert.Must(rest.Rollout(t.Context(), s.scheduled))(t).Rollout
	assert.Equal(t, rollout.Reason.String(), "admin dropped it after a restore")
	// The queue is in order, so the dropped message would have come before this one.
	release := s.Published(fleet.SetField("clk14"))
	assert.Equal(t, s.hook.Await(1)[0].Event().Data.Revision, release.Revision)
}
