package registry_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

const (
	stageUndone = "feature 100231 is no longer as an earlier stage left it; " +
		"put that back, or withdraw this stage and propose what you still want"
	stageSuspended = "approved, schedule halted " + stageUndone
	reloadInterval = 5 * time.Minute
)

func setPrefix(prefix string) models.Op {
	return site.Put(models.Registration, 500231, fmt.Sprintf(`{"key_prefix": %q}`, prefix))
}

func (s *timedSite) nextStage(id int64) int64 {
	return assert.Must(s.Rollout(s.t.Context(), s.Viewer, id))(s.t).NextStage
}

// staged publishes the first stage of some operations, and returns its release and the change that holds the rest.
func (s *timedSite) staged(ops ...models.Op) (first models.Release, rest int64) {
	first = assert.Must(s.Publish(s.t.Context(), s.Owner, s.ready(ops...), models.Publication{Staged: true}))(s.t)
	return first, s.nextStage(first.ChangeID)
}

func (s *timedSite) reverted(release models.Release) models.Release {
	return s.Shipped(assert.Must(s.Revert(s.t.Context(), s.Owner, release.Revision))(s.t))
}

func (s *timedSite) publishByHand(id int64) error {
	return assert.ErrorOf(s.Publish(s.t.Context(), s.Owner, id, models.Publication{}))
}

func (s *timedSite) storedFieldAndPrefix() string {
	return storedField(s.t, s.DB) + " " + rows(s.t, s.DB, "SELECT key_prefix FROM t_feature_register")
}

func TestRevertingAStageStopsTheNextUntilItIsPutBack(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := newTimedSite(t, db)
		first, rest := s.staged(fleet.SetField("clk14"), setPrefix("v_"))
		revert := s.reverted(first)
		s.pass(reloadInterval)
		s.await(rest, stageSuspended)
		assert.Equal(t, s.told(), "schedule.suspended A change (stage 2)")

		assert.Refused(t, s.publishByHand(rest), models.Conflicting, stageUndone)
		later := models.NewSchedule{At: s.Now().Add(time.Hour)}
		_, err := s.Schedule(t.Context(), s.Owner, rest, later)
		assert.Refused(t, err, models.Conflicting, stageUndone)
		_, err = s.StartCanary(t.Context(), s.Owner, rest, onTier("canary"))
		assert.Refused(t, err, models.Conflicting, stageUndone)
		shown := assert.Must(s.Change(t.Context(), s.Admin, rest))(t)
		assert.Equal(t, fmt.Sprint(shown.Blockers), "["+stageUndone+"]")
		assert.True(t, !shown.Can.Publish && shown.Can.PublishEmergency, "an admin is offered %+v", shown.Can)
		assert.Equal(t, s.storedFieldAndPrefix(), "clk7 u_")

		s.reverted(revert)
		assert.NoError(t, s.publishByHand(rest))
		assert.Equal(t, s.storedFieldAndPrefix(), "clk14 v_")
	})
}

func TestAStageDependsOnTheEarlierOnesWhenItIsEditedOrUnscheduled(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	_, rest := s.staged(fleet.SetField("clk14"), setPrefix("v_"))
	s.Approved(assert.Must(s.Amend(t.Context(), s.Owner, rest, models.Amendment{Version: 1, Title: "The key"}))(t))
	s.Published(fleet.SetField("clk30"))
	assert.Refused(t, s.publishByHand(rest), models.Conflicting, stageUndone)

	emergency := models.Publication{Emergency: true, Reason: "clk30 is under the new key"}
	assert.Equal(t, assert.Must(s.Publish(t.Context(), s.Admin, rest, emergency))(t).Flagged, true)
}

func TestUndoingAStageWithSQLStopsTheNext(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := newTimedSite(t, db)
		_, rest := s.staged(fleet.SetField("clk14"), setPrefix("v_"))
		db.Exec(t, `UPDATE t_feature_config SET feature_config = '{"field":"clk7"}'`)
		assert.Refused(t, s.publishByHand(rest), models.Conflicting, stageUndone)
		s.await(rest, stageSuspended)
		assert.Equal(t, s.storedFieldAndPrefix(), "clk7 u_")

		db.Exec(t, `UPDATE t_feature_config SET feature_config = '{"field": "clk14"}'`)
		assert.NoError(t, s.publishByHand(rest))
	})
}

func TestTheLastStageDependsOnEveryEarlierOne(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	s.Published(orders())
	_, second := s.staged(fleet.SetField("clk14"), setPrefix("v_"), site.Delete(models.Feature, 100232))
	s.pass(reloadInterval)
	s.await(second, "published")
	third := s.nextStage(second)
	s.Published(fleet.SetField("clk7"))
	s.await(third, stageSuspended)

	s.Published(fleet.SetField("clk14"), setPrefix("u_"))
	assert.Refused(t, s.publishByHand(third), models.Conflicting, "registration 500231 is no longer as")
}

func TestAStageFollowsEditsThatLeaveTheEarlierOnesStanding(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := newTimedSite(t, db)
		_, rest := s.staged(fleet.SetField("clk14"), orders(), setPrefix("v_"))
		s.Published(
			site.Put(models.Feature, 100231, `{"feature_config": {"field": "clk14", "note": "x"}}`),
			site.Put(models.Feature, 100232, `{"description": "Orders"}`))
		s.pass(reloadInterval)
		s.await(rest, "published")
	})
}

func TestStagingSaysBeforehandWhenItWillOpenAGap(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	viewer := rest.Serve(t, s.Site, api.Options{}).Client(s.Viewer)
	gapOf := func(ops ...models.Op) string {
		return assert.Must(viewer.Rollout(t.Context(), s.Proposed(ops...).ID))(t).StagingGap.String()
	}
	newField := fleet.SetField("clk14")
	newStore := site.Put(models.Datasource, 12, `{"source_config": {"clientId": "moved"}}`)

	assert.Equal(t, gapOf(newField, setPrefix("v_")), "stages open a gap in which reads find nothing: until stage 2, "+
		"registration 500231 has its old key with the new field or store, as in HGET u_42 clk14 on user-clicks")
	assert.Contains(t, gapOf(newStore, setPrefix("v_")), "HGET u_42 clk7 on moved")
	assert.Contains(t, gapOf(newField, site.Put(models.Registration, 500231, `{"key_type": 2}`)), "registration 500231")

	assert.Equal(t, gapOf(setPrefix("v_")), "")
	assert.Equal(t, gapOf(orders(), setPrefix("v_")), "")
	assert.Equal(t, gapOf(newField, site.Put(models.Registration, 500231, `{"map_func": "long"}`)), "")
	assert.Equal(t, gapOf(newField, site.Delete(models.Registration, 500231)), "")
	repointed := site.Put(models.Registration, 500231, `{"feature_id": 100232, "key_prefix": "v_"}`)
	assert.Equal(t, gapOf(orders(), repointed), "")
}

func TestStagesAreRevertedLastFirstEvenIfTheRevertWasApprovedInBetween(t *testing.T) {
	t.Parallel()
	const lastFirst = "registration 500231 was published in a later stage that depends on feature 100231; " +
		"revert release 3 first"
	s := newTimedSite(t, testkit.SQLite(t))
	first, rest := s.staged(fleet.SetField("clk14"), orders(), setPrefix("v_"))
	revert := s.Approved(assert.Must(s.Revert(t.Context(), s.Owner, first.Revision))(t)).ID
	s.pass(reloadInterval)
	s.await(rest, "published")

	assert.Refused(t, s.publishByHand(revert), models.Conflicting, lastFirst)
	_, err := s.StartCanary(t.Context(), s.Owner, revert, onTier("canary"))
	assert.Refused(t, err, models.Conflicting, lastFirst)
	assert.Equal(t, fmt.Sprint(assert.Must(s.Change(t.Context(), s.Owner, revert))(t).Blockers), "["+lastFirst+"]")

	s.reverted(models.Release{Revision: 3})
	assert.NoError(t, s.publishByHand(revert))
	assert.Equal(t, s.storedFieldAndPrefix(), "clk7 u_")
}

func TestAStageCanBeRevertedWithWhatDependsOnItOrWhereNothingDoes(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	first, rest := s.staged(fleet.SetField("clk14"), orders(), setPrefix("v_"))
	assert.NoError(t, s.publishByHand(rest))
	unread := models.Ref{Kind: models.Feature, ID: 100232}
	s.Shipped(assert.Must(s.RevertItem(t.Context(), s.Owner, unread, first.Revision-1))(t))

	revert := assert.Must(s.Revert(t.Context(), s.Owner, first.Revision))(t)
	both := models.Amendment{Version: 1, Ops: []models.Op{setPrefix("u_")}, Merge: true}
	s.Shipped(assert.Must(s.Amend(t.Context(), s.Owner, revert.ID, both))(t))
	assert.Equal(t, s.storedFieldAndPrefix(), "clk7 u_")
}

func TestAStagedPublishNeverLeavesARegistrationWithoutItsFeature(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := newTimedSite(t, db)
		tables := func() string {
			features := rows(t, db, "SELECT feature_id FROM t_feature_config ORDER BY 1")
			return features + " ← " + rows(t, db, "SELECT feature_id FROM t_feature_register")
		}
		repoint := site.Put(models.Registration, 500231, `{"feature_id": 100232}`)
		id := s.ready(orders(), repoint, site.Delete(models.Feature, 100231))
		offer := assert.Must(s.Rollout(t.Context(), s.Viewer, id))(t)
		assert.Equal(t, fmt.Sprint(offer.Stages), "[{[feature] {1 0 0}} {[registration] {0 1 0}} {[feature] {0 0 1}}]")
		const advice = "a calling app may load registration 500231 before its router has feature 100232"
		assert.Equal(t, offer.StagingAdvice.String(), advice)

		assert.Must(s.Publish(t.Context(), s.Owner, id, models.Publication{Staged: true}))(t)
		assert.Equal(t, tables(), "100231\n100232 ← 100231")
		for _, want := range []string{"100231\n100232 ← 100232", "100232 ← 100232"} {
			id = assert.Must(s.Rollout(t.Context(), s.Viewer, id))(t).NextStage
			rest := assert.Must(s.Change(t.Context(), s.Viewer, id))(t)
			assert.Equal(t, fmt.Sprint(rest.Authors, rest.Approvers), "[owner] [reviewer]")
			rollout := assert.Must(s.Rollout(t.Context(), s.Viewer, id))(t)
			assert.Equal(t, rollout.Rollout.DueAt, s.Now().Add(5*time.Minute))
			s.pass(5 * time.Minute)
			s.await(id, "published")
			assert.Equal(t, tables(), want)
		}
		assert.Equal(t, assert.Must(s.Rollout(t.Context(), s.Viewer, id))(t).NextStage, 0)
		assert.Equal(t, assert.Must(s.Change(t.Context(), s.Viewer, id))(t).Title, "A change (stage 3)")
	})
}

func TestStagingIsAdvisedOnlyWhenItMatters(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	offer := func(ops ...models.Op) string {
		detail := assert.Must(s.Rollout(t.Context(), s.Viewer, s.Proposed(ops...).ID))(t)
		return fmt.Sprint(len(detail.Stages), " ", detail.StagingAdvice)
	}
	assert.Equal(t, offer(orders()), "0 ")
	assert.Equal(t, offer(orders(), site.Put(models.Registration, 500231, `{"description": "Clicks"}`)), "0 ")
	assert.Equal(t, offer(orders(), site.Put(models.Registration, 500231, `{"map_func": "long"}`)), "2 ")
	assert.Equal(t, offer(site.Delete(models.Feature, 100231), site.Delete(models.Registration, 500231)),
		"2 a router may drop feature 100231 while a calling app still has registration 500231")

	unapproved := s.Proposed(orders(), site.Delete(models.Registration, 500231)).ID
	_, err := s.Publish(t.Context(), s.Owner, unapproved, models.Publication{Staged: true})
	assert.Refused(t, err, models.Conflicting, "approvals")
	stagedEmergency := models.Publication{Staged: true, Emergency: true, Reason: "Now"}
	_, err = s.Publish(t.Context(), s.Admin, unapproved, stagedEmergency)
	assert.Refused(t, err, models.Invalid, "later stage")
}
