package registry_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/browse"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func (s *timedSite) setHold() {
	s.t.Helper()
	assert.NoError(s.t, s.SetHold(s.t.Context(), state.Operator()))
}

// letRoundsPass gives the timed work several rounds. A held round does nothing, so there is no event to wait on.
func letRoundsPass() { time.Sleep(time.Second) }

func withRegistration(feature models.Op) []models.Op {
	return []models.Op{feature, site.Put(models.Registration, 500232,
		`{"feature_id": 100232, "key_type": 1, "key_prefix": "o_", "map_func": "double"}`)}
}

func TestAHoldKeepsSchedulesAndStagesWaitingOnEveryReplica(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := newTimedSite(t, db)
		other := s.replica()
		dropped := s.scheduled(s.Owner, time.Hour, fleet.SetField("clk14"))
		staged := s.ready(withRegistration(orders())...)
		assert.Must(s.Publish(t.Context(), s.Owner, staged, models.Publication{Staged: true}))(t)
		stage := assert.Must(s.Rollout(t.Context(), s.Viewer, staged))(t).NextStage

		s.setHold()
		s.pass(2 * time.Hour)
		letRoundsPass()
		for _, id := range []int64{dropped, stage} {
			assert.Equal(t, other.summary(id), "approved, schedule active")
			assert.Equal(t, assert.Must(other.Rollout(t.Context(), s.Viewer, id))(t).Rollout.Held, true)
		}

		assert.NoError(t, other.Resume(t.Context(), s.Admin, models.Resumption{DropChanges: []int64{dropped}}))
		s.await(stage, "published")
		assert.Equal(t, s.summary(dropped), "approved, schedule halted admin dropped it after a restore")
		assert.Equal(t, storedField(t, db), "clk7")
		assert.Equal(t, s.told(), "schedule.suspended A change")
		filter := browse.AuditFilter{Subject: "hold"}
		entries := assert.Must(s.Audit(t.Context(), s.Admin, filter, state.Window{}))(t).Items
		assert.Len(t, entries, 2)
		assert.Equal(t, fmt.Sprintln(entries[1].Actor, entries[1].Action, entries[0].Actor, entries[0].Action),
			"(operator) hold.set admin hold.resumed\n")
	})
}

func TestAHeldCanaryReachesNoRouterAndThenStartsItsHealthyTimeAgain(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	router := s.followed("canary")[0]
	id, canary := s.ready(fleet.SetField("clk14")), onTier("canary")
	canary.PromoteAfterSeconds = 30
	assert.Must(s.StartCanary(t.Context(), s.Owner, id, canary))(t)
	awaitPromotionIn := func(want time.Duration) {
		t.Helper()
		becomes(t, want.String(), func() string {
			return assert.Must(s.Rollout(t.Context(), s.Viewer, id))(t).Rollout.DueAt.Sub(s.Now()).String()
		})
	}
	awaitPromotionIn(30 * time.Second)

	s.setHold()
	s.pass(time.Minute)
	router.AwaitField("clk7")
	letRoundsPass()
	assert.Equal(t, s.summary(id), "approved, canary active")

	assert.NoError(t, s.Resume(t.Context(), s.Admin, models.Resumption{}))
	router.AwaitField("clk14")
	awaitPromotionIn(30 * time.Second)
}

func TestDuringAHoldPeoplePublishButStartNothingThatWouldWait(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	s.serves("r1", 0, "tier=canary")
	s.setHold()
	id := s.ready(withRegistration(orders())...)
	for _, err := range []error{
		assert.ErrorOf(s.Schedule(t.Context(), s.Owner, id, models.NewSchedule{At: s.Now().Add(time.Hour)})),
		assert.ErrorOf(s.StartCanary(t.Context(), s.Owner, id, onTier("canary"))),
		assert.ErrorOf(s.Publish(t.Context(), s.Owner, id, models.Publication{Staged: true})),
		assert.ErrorOf(s.TestEndpoint(t.Context(), s.Admin, s.endpoint)),
	} {
		assert.Refused(t, err, models.Conflicting, "on hold after a restore")
	}
	assert.Must(s.Publish(t.Context(), s.Owner, id, models.Publication{}))(t)
}

func TestResumingIsRefusedUnlessAnAdminOfAllTeamsSawWhatWaits(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	resume := func(request models.Resumption) error { return s.Resume(t.Context(), s.Admin, request) }
	assert.Refused(t, resume(models.Resumption{}), models.Conflicting, "nothing is on hold")

	id := s.scheduled(s.Owner, time.Hour, orders())
	s.setHold()
	seen := assert.Must(s.Hold(t.Context(), s.Admin))(t).Seen
	assert.Refused(t, s.Resume(t.Context(), s.Person("lead", "admin@default"), models.Resumption{}), models.Forbidden)
	assert.Refused(t, resume(models.Resumption{DropQueues: []int64{s.endpoint}}), models.Invalid, "no notifications")

	// Withdrawing ends the schedule, and queues a notification of that.
	assert.Must(s.Withdraw(t.Context(), s.Owner, id, ""))(t)
	assert.Refused(t, resume(models.Resumption{Seen: seen}), models.Conflicting, "has changed since you looked")
	hold := assert.Must(s.Hold(t.Context(), s.Admin))(t)
	assert.Len(t, hold.Rollouts, 0)
	assert.Len(t, hold.Queues, 1)
	assert.NoError(t, resume(models.Resumption{Seen: hold.Seen}))
}
