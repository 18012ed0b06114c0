package registry_test

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/state"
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

func TestAStageDoesNotJoinACanaryThatUndoesAnEarlierOne(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	s.followed("canary")
	first, rest := s.staged(fleet.SetField("clk14"), setPrefix("v_"))
	revert := s.Approved(assert.Must(s.Revert(t.Context(), s.Owner, first.Revision))(t))
	assert.Must(s.StartCanary(t.Context(), s.Owner, revert.ID, onTier("canary")))(t)
	assert.Refused(t, s.publishByHand(rest), models.Conflicting, "feature 100231 is in the canary of change 4")

	assert.Must(s.AbortCanary(t.Context(), s.Owner, revert.ID, ""))(t)
	assert.NoError(t, s.publishByHand(rest))
}

// watchedRouter is a real follower that notes if it is ever given the old prefix after the new one.
type watchedRouter struct {
	*fleet.Follower
	hadNewPrefix, lostNewPrefix atomic.Bool
}

func (s *timedSite) watchedRouters(count int) []*watchedRouter {
	server := rest.Serve(s.t, s.Site, api.Options{})
	routers := make([]*watchedRouter, count)
	for i := range routers {
		router := &watchedRouter{}
		name := fmt.Sprint("r", i)
		apply := func(update client.Update) error {
			registration := update.Next.Item(models.Ref{Kind: models.Registration, ID: 500231})
			if registration.Text(models.ColKeyPrefix) == "v_" {
				router.hadNewPrefix.Store(true)
			} else if router.hadNewPrefix.Load() {
				router.lostNewPrefix.Store(true)
			}
			return nil
		}
		router.Follower = fleet.Follow(s.t, server.Client(s.Router), client.FollowOptions{Name: name, Apply: apply})
		fleet.AwaitState(s.t, server.Client(s.Viewer), name, models.RouterCurrent)
		routers[i] = router
	}
	return routers
}

// awaitRevision waits until every router has a release, and lists those that then have the new prefix.
func awaitRevision(t *testing.T, routers []*watchedRouter, revision int64) (withNewPrefix []int) {
	t.Helper()
	for i, router := range routers {
		becomes(t, fmt.Sprint(revision), func() string { return fmt.Sprint(router.Current().Cursor.Revision) })
		if router.hadNewPrefix.Load() {
			withNewPrefix = append(withNewPrefix, i)
		}
		assert.True(t, !router.lostNewPrefix.Load(), "router %d lost the new registration", i)
	}
	return withNewPrefix
}

func TestTheRoutersOfAStagedCanaryKeepAllOfItUntilTheLastStage(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := newTimedSite(t, db)
		s.Published(orders())
		routers := s.replica().watchedRouters(6)
		id := s.ready(fleet.SetField("clk14"), setPrefix("v_"), site.Delete(models.Feature, 100232))
		half := models.NewCanary{Audience: models.Audience{Percent: 50}, Staged: true}
		becomes(t, "6", func() string { // the routers report to the other replica
			known := assert.Must(s.Fleet(t.Context(), s.Viewer, models.RouterFilter{}, state.Window{}))(t)
			return fmt.Sprint(known.Total)
		})
		assert.Must(s.StartCanary(t.Context(), s.Owner, id, half))(t)
		const chosen = 5 // by their names; a draw for the second stage's own id would choose none
		serving := func(id int64) func() string {
			return func() string { return fmt.Sprint(assert.Must(s.Rollout(t.Context(), s.Viewer, id))(t).Serving) }
		}
		becomes(t, fmt.Sprint(chosen), serving(id))
		canaryRouters := awaitRevision(t, routers, 2)

		assert.Must(s.PromoteCanary(t.Context(), s.Owner, id))(t)
		assert.Equal(t, awaitRevision(t, routers, 3), canaryRouters)
		assert.Equal(t, s.storedFieldAndPrefix(), "clk14 u_")
		second := s.nextStage(id)
		becomes(t, fmt.Sprint(chosen), serving(second))

		sooner := models.NewSchedule{At: s.Now().Add(time.Second), Staged: true}
		assert.Must(s.Schedule(t.Context(), s.Owner, second, sooner))(t)
		s.pass(time.Second)
		assert.Len(t, awaitRevision(t, routers, 4), len(routers))
		for _, i := range canaryRouters {
			assert.Equal(t, routers[i].Current().Len(models.Feature), 1)
		}

		s.pass(reloadInterval)
		awaitRevision(t, routers, 5)
		assert.Equal(t, routers[0].Current().Cursor.Canary, 0)
		assert.NoError(t, s.Sync(t.Context())) // the other replica may have published it
		assert.Len(t, assert.Must(s.Rollouts(s.Viewer))(t), 0)
	})
}

func TestRevertingAPromotedStageTakesTheRestFromTheCanarysRoutersInTheSameStep(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	server := rest.Serve(t, s.Site, api.Options{})
	var mixed atomic.Bool
	apply := func(update client.Update) error {
		newField := fleet.FieldOf(update.Next.Item(fleet.Clicks())) == "clk14"
		registration := update.Next.Item(models.Ref{Kind: models.Registration, ID: 500231})
		newPrefix := registration.Text(models.ColKeyPrefix) == "v_"
		if newField != newPrefix {
			mixed.Store(true)
		}
		return nil
	}
	router := fleet.Follow(t, server.Client(s.Router), client.FollowOptions{Name: "r1", Apply: apply})
	fleet.AwaitState(t, server.Client(s.Viewer), "r1", models.RouterCurrent)
	id := s.ready(fleet.SetField("clk14"), setPrefix("v_"))
	everyone := models.NewCanary{Audience: models.Audience{Percent: 100}, Staged: true}
	assert.Must(s.StartCanary(t.Context(), s.Owner, id, everyone))(t)
	first := assert.Must(s.PromoteCanary(t.Context(), s.Owner, id))(t)
	assert.Must(s.AwaitUptake(t.Context(), s.Viewer, first.Revision, nil))(t)

	s.reverted(first)
	assert.Equal(t, s.stands(s.nextStage(id)), stageSuspended)
	router.AwaitField("clk7")
	assert.True(t, !mixed.Load(), "the router was given one half of the change")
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
