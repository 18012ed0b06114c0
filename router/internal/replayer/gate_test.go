package replayer_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	rt "github.com/featreg/featreg/router/internal/routertest"
)

// withCopy returns a world with traffic, and a second Redis that holds the first users.
func withCopy(t *testing.T, copied int) (*world, *liveRouter, *redis) {
	t.Parallel()
	w := newWorld(t)
	r := w.router("router-1")
	r.serveKeys(users, registration)
	next := newRedis(t)
	next.fill("u_", "clk7", 0, copied)
	r.Deploy("next.json", rt.Redisson(next.RedisServer))
	return w, r, next
}

func TestAnAcceptanceCoversItemsAndKindsButNotCounts(t *testing.T) {
	w, _, next := withCopy(t, 90)
	change := w.Approved(w.Proposed(setClient("next")))
	seen := w.verdict(change)
	assert.Equal(t, seen.Can, models.ReplayAbilities{Repeat: true})
	review := models.Review{Version: 1, Accept: "mine"}
	assert.Refused(t, assert.ErrorOf(w.owner.Approve(t.Context(), change.ID, review)), models.Forbidden)
	review.Accept = " "
	assert.Refused(t, assert.ErrorOf(w.reviewer.Approve(t.Context(), change.ID, review)), models.Invalid, "a reason")

	w.accept(change, "those users have left")
	next.Do("DEL", "u_1", "u_2")
	replay := w.again(change)
	is(t, replay, models.ReplayDiffers, "12%")
	assert.True(t, replay.Items[0].Accepted && replay.Blocker.IsZero(), "more of the same is not accepted: %+v", replay)

	next.Do("HSET", "u_3", "clk7", "0")
	w.again(change)
	assert.Refused(t, w.publish(change), models.Conflicting, "the replay differs")
	review = models.Review{Version: 1, Accept: "as before", Unaccepted: seen.Unaccepted}
	assert.Refused(t, assert.ErrorOf(w.reviewer.Approve(t.Context(), change.ID, review)), models.Conflicting, "again")
	w.accept(change, "and that one was wrong")
	assert.NoError(t, w.publish(change))

	var reasons []string
	for _, event := range assert.Must(w.owner.Conversation(t.Context(), change.ID))(t) {
		if event.Type == models.EventAccepted {
			reasons = append(reasons, event.Comment)
		}
	}
	assert.Equal(t, reasons, []string{"those users have left", "and that one was wrong"})
}

func TestAnEditVoidsTheAcceptance(t *testing.T) {
	w, _, _ := withCopy(t, 90)
	change := w.Proposed(setClient("next"))
	w.accept(change, "fine")
	amendment := models.Amendment{Version: 1, Ops: []models.Op{setField("typo")}}
	change = w.Approved(assert.Must(w.owner.Amend(t.Context(), change.ID, amendment))(t))
	assert.Refused(t, w.publish(change), models.Conflicting, "100% of")
}

func TestPublishingRenewsAnOldVerdict(t *testing.T) {
	w, _, next := withCopy(t, users)
	change := w.Approved(w.Proposed(setClient("next")))
	is(t, w.verdict(change), models.ReplaySame)
	next.Do("FLUSHALL")
	w.ahead.Store(int64(11 * time.Minute))
	assert.Refused(t, w.publish(change), models.Conflicting, "100% of")
}

func TestAChangeIsReplayedAgainWhenItsBaseMoves(t *testing.T) {
	w, _, _ := withCopy(t, users)
	move := w.Approved(w.Proposed(setClient("next")))
	is(t, w.verdict(move), models.ReplaySame)
	w.redis.fill("u_", "renamed", 0, users) // but not on the next cluster
	w.Published(setField("renamed"))
	assert.Refused(t, w.publish(move), models.Conflicting, "100% of")
}

func TestTheEndOfAnIncidentIsNeverHeld(t *testing.T) {
	w, r, _ := withCopy(t, 0)
	emergency := w.Proposed(setField("typo"))
	publication := models.Publication{Emergency: true, Reason: "now"}
	assert.Equal(t, assert.Must(w.Publish(t.Context(), w.Admin, emergency.ID, publication))(t).Flagged, true)
	is(t, w.verdict(emergency), models.ReplayDiffers)

	mended := w.Published(setField("clk7"))
	r.awaitRelease(mended)
	revert := w.Approved(assert.Must(w.Revert(t.Context(), w.Owner, mended.Revision))(t))
	replay := w.verdict(revert)
	is(t, replay, models.ReplayDiffers)
	assert.Equal(t, replay.Exemption, models.ExemptRevert)
	assert.NoError(t, w.publish(revert))
}

func (w *world) awaitHalt(change *models.ChangeDetail) string {
	var reason string
	testkit.Eventually(w.t, func() error {
		rollout := assert.Must(w.owner.Rollout(w.t.Context(), change.ID))(w.t).Rollout
		assert.True(w.t, rollout != nil, "the change was published")
		if rollout.State != models.RolloutHalted {
			return fmt.Errorf("the rollout is %+v", rollout)
		}
		reason = rollout.Reason.String()
		return nil
	})
	return reason
}

func TestSchedulesAndCanariesPassTheSameGate(t *testing.T) {
	w, _, next := withCopy(t, users)
	change := w.Approved(w.Proposed(setClient("next")))
	is(t, w.verdict(change), models.ReplaySame)
	schedule := models.NewSchedule{At: time.Now().Add(time.Hour)}
	assert.Must(w.owner.Schedule(t.Context(), change.ID, schedule))(t)
	next.Do("DEL", "u_1")
	w.ahead.Store(int64(61 * time.Minute))
	assert.Contains(t, w.awaitHalt(change), "the replay differs")

	w.ahead.Store(0)
	assert.Refused(t, assert.ErrorOf(w.owner.Schedule(t.Context(), change.ID, schedule)), models.Conflicting, "replay")
	canary := models.NewCanary{Audience: models.Audience{Percent: 100}}
	assert.Refused(t, assert.ErrorOf(w.owner.StartCanary(t.Context(), change.ID, canary)), models.Conflicting, "replay")

	w.accept(change, "one user")
	assert.Must(w.owner.Schedule(t.Context(), change.ID, schedule))(t)
	next.Do("HSET", "u_2", "clk7", "0")
	w.again(change)
	assert.Contains(t, w.awaitHalt(change), "the replay differs") // long before it is due
}

func TestALaterStageIsComparedWithWhatWasApproved(t *testing.T) {
	w, _, _ := withCopy(t, 0)
	w.redis.fill("v2_", "clicks", 0, 90)
	w.redis.fill("u_", "clicks", 0, 5)
	w.redis.Do("HSET", "u_1", "clicks", "0") // so between the stages it has another value than at either end
	change := w.Proposed(setField("clicks"), editRegistration(`{"key_prefix": "v2_"}`))
	w.accept(change, "ten users have left")
	assert.Must(w.owner.Publish(t.Context(), change.ID, models.Publication{Staged: true}))(t)
	rest := assert.Must(w.owner.Rollout(t.Context(), change.ID))(t).NextStage
	w.ahead.Store(int64(6 * time.Minute))
	testkit.Eventually(t, func() error {
		if stage := assert.Must(w.owner.Change(t.Context(), rest))(t); stage.Status != models.Published {
			assert.Len(t, stage.Blockers, 0)
			return fmt.Errorf("the rest is %s", stage.Status)
		}
		return nil
	})
	is(t, w.verdict(&models.ChangeDetail{Change: models.Change{ID: rest}}), models.ReplayDiffers, "10% of")
}

func TestAPolicyCanRequireEvidence(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	policy := models.DefaultPolicy()
	policy.Replay = true
	assert.Must(w.SaveTeam(t.Context(), w.Admin, models.Team{Name: "default", Policy: policy}))(t)
	w.Published(newFeature(2, source, "nobody reads this"))
	w.redis.fill("u_", "copy", 0, users)
	w.redis.fill("u_", "second", 0, users)

	accepted := w.Approved(w.Proposed(setField("copy")))
	assert.Refused(t, w.publish(accepted), models.Conflicting, "the team default requires a replay", "no router")
	w.accept(accepted, "we have no router yet")
	assert.NoError(t, w.publish(accepted))

	r := w.router("router-1")
	tested := w.Approved(w.Proposed(setField("second")))
	assert.Refused(t, w.publish(tested), models.Conflicting, "requires a replay", "no router has lately read it")
	r.serveKeys(users, registration)
	assert.NoError(t, w.publish(tested))
}

func TestAStoreThatTheAuthorMayNotReadWaitsForItsTeam(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	r := w.router("router-1")
	r.Deploy("alias.json", rt.Redisson(w.redis.RedisServer))
	r.serveKeys(users, registration)
	author := w.Person("ann", "owner@ads")
	ownReviewer := w.Person("bob", "reviewer@ads")
	storeReviewer := w.Person("cy", "reviewer@default")
	stranger := w.Person("dee", "reviewer@other")
	const ownFeature = `{"team": "ads", "source_id": %d, "feature_config": {"field": "clk7", "v": 2}}`
	const ownRegistration = `{"team": "ads", "feature_id": 2, "key_type": 1, "key_prefix": "u_", "map_func": "double"}`
	alias := site.Put(models.Datasource, 2, `{"team": "ads", "source_type": 3, "source_config": {"clientId": "alias"}}`)
	ways := [][]models.Op{
		{site.Put(models.Feature, 2, fmt.Sprintf(ownFeature, source))},
		{site.Put(models.Feature, 2, fmt.Sprintf(ownFeature, 2)), alias},
	}
	for _, ops := range ways {
		proposal := models.Proposal{Title: "Peek", Ops: append(ops, site.Put(models.Registration, 2, ownRegistration))}
		change := assert.Must(w.Propose(t.Context(), author, proposal))(t)
		review := models.Review{Version: 1}
		assert.Must(w.Approve(t.Context(), ownReviewer, change.ID, review))(t)
		replay := w.verdict(change)
		is(t, replay, models.ReplayUntested, "waits for an approval from the team default")
		assert.Equal(t, replay.Items[0].ReplayCounts, models.ReplayCounts{})

		assert.Refused(t, assert.ErrorOf(w.Approve(t.Context(), stranger, change.ID, review)), models.Forbidden)
		assert.Must(w.Approve(t.Context(), storeReviewer, change.ID, review))(t)
		is(t, w.verdict(change), models.ReplaySame, "gains")
	}
}

func TestRoutersWithDifferentTrafficShareAReplayAcrossReplicas(t *testing.T) {
	t.Parallel()
	w := worldOn(t, testkit.MySQL(t))
	w.Published(newFeature(2, source, "second"), newRegistration(2, 2, "u_"))
	w.redis.fill("u_", "second", 0, users)
	otherReplica := rest.Serve(t, site.On(t, w.DB, services.Config{}), api.Options{})
	first, second := w.router("first"), w.routerOn(otherReplica, "second")
	w.routerOn(otherReplica, "idle")
	first.serveKeys(users, registration)
	second.serveIDs("u_", 50, 2)

	change := w.Approved(w.Proposed(setClient("never-deployed")))
	var failed []int
	for _, item := range w.verdict(change).Items {
		failed = append(failed, item.Failed)
	}
	assert.Equal(t, slices.Sorted(slices.Values(failed)), []int{50, users})
	_, err := otherReplica.Client(w.Owner).Publish(t.Context(), change.ID, models.Publication{})
	assert.Refused(t, err, models.Conflicting, "the replay differs")
	assert.Equal(t, w.again(change).Counts[models.ReplayDiffers], 2)
	w.accept(change, "it is deployed with the release")
	assert.NoError(t, w.publish(change))
	page := assert.Must(w.owner.Replay(t.Context(), change.ID, 0, client.Window{Limit: 1}))(t)
	assert.True(t, len(page.Items) == 1 && page.Total == 2 && page.Next != "", "the page is %+v", page.Page)
}

func TestARouterInACanaryGetsNoWorkAndDoesNotHoldItsOwnPromotion(t *testing.T) {
	w, r, _ := withCopy(t, users)
	policy := models.DefaultPolicy()
	policy.Replay = true
	assert.Must(w.SaveTeam(t.Context(), w.Admin, models.Team{Name: "default", Policy: policy}))(t)
	change := w.Approved(w.Proposed(setClient("next")))
	canary := models.NewCanary{Audience: models.Audience{Percent: 100}}
	testkit.Eventually(t, func() error { // once the router has reported
		return assert.ErrorOf(w.owner.StartCanary(t.Context(), change.ID, canary))
	})
	testkit.Eventually(t, func() error {
		if cursor := r.follower.Current().Cursor; cursor.Canary != change.ID {
			return fmt.Errorf("the router is at %s", cursor)
		}
		return nil
	})
	is(t, w.verdict(w.Proposed(setField("typo"))), models.ReplayUntested, "in a canary")
	w.ahead.Store(int64(11 * time.Minute))
	assert.Must(w.owner.PromoteCanary(t.Context(), change.ID))(t)
}

func TestAnAdoptedDriftShowsItsReplayAndIsNotHeld(t *testing.T) {
	w, _, _ := withCopy(t, 0)
	const byHand = `UPDATE t_feature_config SET feature_config = '{"field": "typo"}'`
	assert.NoError(t, w.Replica.DB().Exec(byHand).Error)
	change := w.Approved(assert.Must(w.AdoptDrift(t.Context(), w.Owner, nil))(t))
	replay := w.verdict(change)
	is(t, replay, models.ReplayDiffers, "loses clicks_7d for 100%")
	assert.True(t, replay.Exemption != "" && replay.Blocker.IsZero(), "it is held: %s", replay.Blocker)
	assert.NoError(t, w.publish(change))
}
