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
		assert.Len(t, assert.Must(s.Rollouts(t.Context(), s.Viewer))(t), 0)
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
	assert.Equal(t, s.summary(s.nextStage(id)), stageSuspended)
	router.AwaitField("clk7")
	assert.True(t, !mixed.Load(), "the router was given one half of the change")
}
