package registry_test

import (
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// consumers says how each consumer of a change stands now, as in "ads asked, rank policy".
func (s *sharedSite) consumers(change *models.ChangeDetail) string {
	s.t.Helper()
	var words []string
	for _, consumer := range s.reread(change).Consumers {
		standing := string(consumer.OnlyTold)
		switch {
		case consumer.Overruled:
			standing = "overruled"
		case consumer.IsAwaited():
			standing = "asked"
		case consumer.IsAsked():
			standing = "approved"
		}
		words = append(words, consumer.Team+" "+standing)
	}
	return strings.Join(words, ", ")
}

func (s *sharedSite) reread(change *models.ChangeDetail) *models.ChangeDetail {
	s.t.Helper()
	return assert.Must(s.Change(s.t.Context(), s.Viewer, change.ID))(s.t)
}

func (s *sharedSite) update(user state.Actor, update models.UserUpdate) {
	s.t.Helper()
	assert.Must(s.UpdateUser(s.t.Context(), state.Operator(), user.Name, update))(s.t)
}

// withoutReviewersOfAllTeams leaves each team only its own reviewers. The admin cannot be removed, so it
// writes the changes from here on.
func (s *sharedSite) withoutReviewersOfAllTeams() {
	s.update(s.Reviewer, models.UserUpdate{Disabled: new(true)})
	s.Owner = s.Admin
}

func (s *sharedSite) setOnlyTold(team string, onlyTold bool) {
	policy := models.Policy{Approvals: 1, RiskyApprovals: 1, OnlyTold: onlyTold}
	assert.Must(s.SaveTeam(s.t.Context(), s.Admin, models.Team{Name: team, Policy: policy}))(s.t)
}

func (s *sharedSite) amend(change *models.ChangeDetail, ops ...models.Op) *models.ChangeDetail {
	s.t.Helper()
	amendment := models.Amendment{Version: change.Version, Ops: ops, Merge: true}
	return assert.Must(s.Amend(s.t.Context(), s.Owner, change.ID, amendment))(s.t)
}

func TestATeamThatStartsToDependLaterIsOnlyTold(t *testing.T) {
	s := newSharedSite(t, testkit.SQLite(t), 1)
	change := s.approve(s.Proposed(moveTo("new")), s.platform, s.rank)
	other := s.Proposed(moveTo("other"))
	s.Published(featureOf("ads", 200))
	s.freeze("ads")

	assert.Equal(t, s.consumers(change), "rank approved, ads started_later")
	assert.Equal(t, s.consumers(s.amend(other)), "ads asked, rank asked")
	ads := s.Person("adam", "reviewer@ads")
	_, err := s.Reject(t.Context(), ads, change.ID, models.Review{Version: 1})
	assert.Refused(t, err, models.Forbidden)
	assert.NoError(t, s.publish(change))

	// What happens afterwards does not rewrite history.
	s.update(s.rank, models.UserUpdate{Disabled: new(true)})
	s.setOnlyTold("rank", true)
	assert.Equal(t, s.consumers(change), "rank approved, ads started_later")
	assert.Equal(t, s.reread(change).Consumers[1].Why.String(), "one of its features reads through data source 1; "+
		"it is only told, because that began after this version entered review")
}

// Its conflict may go away, and then the version is published as it was written.
func TestAVersionThatEntersReviewInConflictAsksThoseWhoseReadItWouldAlter(t *testing.T) {
	s := newSharedSite(t, testkit.SQLite(t), 1)
	change := s.Proposed(moveTo("new"))
	sameMove := s.Published(moveTo("new"))
	change = s.amend(change)
	s.Shipped(s.revert(sameMove))

	assert.Len(t, s.reread(change).Conflicts, 0)
	assert.Equal(t, s.consumers(change), "rank asked")
	assert.Refused(t, s.publish(s.approve(change, s.platform)), models.Conflicting, "the team rank")
}

func TestATeamThatStartsToDependLaterHearsWhenTheChangeIsApproved(t *testing.T) {
	s := newSharedSite(t, testkit.SQLite(t), 1)
	change := s.Proposed(moveTo("new"))
	s.Published(featureOf("ads", 200))
	hook := models.Endpoint{
		Name: "ads", Channel: models.Webhook, URL: "http://127.0.0.1:" + testkit.FreePort(t),
		Secret: models.NewWebhookSecret(), Teams: []string{"ads"},
	}
	s.endpoint = assert.Must(s.AddEndpoint(t.Context(), s.Admin, hook))(t).ID

	s.approve(change, s.platform, s.rank)
	assert.Equal(t, s.told(), "review.decided A change")
}

func TestATeamWhosePolicySaysSoIsOnlyTold(t *testing.T) {
	s := newSharedSite(t, testkit.SQLite(t), 1)
	s.freeze("rank")
	earlier := s.approve(s.Proposed(moveTo("earlier")), s.platform)
	s.setOnlyTold("rank", true)
	assert.Equal(t, s.summary(earlier.ID), "approved")

	change := s.approve(s.Proposed(moveTo("new")), s.platform)
	s.setOnlyTold("rank", false)
	assert.Equal(t, s.consumers(earlier), "rank asked")
	assert.Equal(t, s.consumers(change), "rank policy")
	assert.NoError(t, s.publish(change))
}

func TestATeamThatLosesItsLastReviewerIsOnlyTold(t *testing.T) {
	for name, update := range map[string]models.UserUpdate{
		"disabled": {Disabled: new(true)},
		"demoted":  {Roles: []models.Grant{"owner@rank"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSharedSite(t, testkit.SQLite(t), 1)
			s.withoutReviewersOfAllTeams()
			s.Service("robot", "reviewer@rank")
			s.freeze("rank")
			change := s.approve(s.Proposed(moveTo("new")), s.platform)
			assert.Equal(t, s.consumers(change), "rank asked")

			s.update(s.rank, update)
			assert.Equal(t, s.consumers(change), "rank no_reviewer")
			approved := state.ChangeFilter{Statuses: []models.Status{models.Approved}}
			assert.Equal(t, assert.Must(s.Changes(t.Context(), s.Viewer, approved, state.Window{}))(t).Total, 1)
			assert.NoError(t, s.publish(change))
		})
	}
}

func TestATeamWhoseOnlyReviewerWroteTheChangeIsOnlyTold(t *testing.T) {
	s := newSharedSite(t, testkit.SQLite(t), 1)
	s.withoutReviewersOfAllTeams()
	s.update(s.rank, models.UserUpdate{Roles: []models.Grant{"reviewer@rank", "owner@platform"}})
	change := s.Proposed(moveTo("new"))
	assert.Equal(t, s.consumers(change), "rank asked")

	s.Owner = s.rank
	change = s.amend(change, moveTo("newer"))
	assert.Equal(t, s.consumers(change), "rank no_reviewer")
	assert.Refused(t, assert.ErrorOf(s.Approve(t.Context(), s.rank, change.ID, models.Review{Version: 2})),
		models.Forbidden, "wrote")
	assert.NoError(t, s.publish(s.approve(change, s.platform)))
}

func TestATeamThatStopsDependingOrIsDeletedBlocksNothingForGood(t *testing.T) {
	s := newSharedSite(t, testkit.SQLite(t), 1)
	change := s.approve(s.Proposed(moveTo("new")), s.platform)
	other := s.Proposed(moveTo("other"))
	s.Published(site.Delete(models.Feature, 100))

	assert.Equal(t, s.consumers(change), "rank asked")
	assert.True(t, s.reread(change).Consumers[0].NoLongerReads, "the change does not say that rank has left")
	assert.Equal(t, s.consumers(s.amend(other)), "")

	s.freeze("rank")
	s.update(s.rank, models.UserUpdate{Roles: []models.Grant{"viewer"}})
	assert.NoError(t, s.DeleteTeam(t.Context(), s.Admin, "rank"))
	assert.Equal(t, s.consumers(change), "rank no_reviewer")
	assert.NoError(t, s.publish(change))
}

func TestADraftShowsWhomItWouldAskAndIsFixedWhenSubmitted(t *testing.T) {
	s := newSharedSite(t, testkit.SQLite(t), 1)
	proposal := models.Proposal{Title: "Move", Ops: []models.Op{moveTo("new")}, Draft: true}
	draft := assert.Must(s.Propose(t.Context(), s.Owner, proposal))(t)
	assert.Equal(t, s.consumers(draft), "rank asked")

	s.Published(featureOf("ads", 200))
	assert.Equal(t, approvers(assert.Must(s.Submit(t.Context(), s.Owner, draft.ID))(t)), "platform ads rank")
}

func TestAChangeNamesATeamsSetsFirstAndASetsEditsAskNobody(t *testing.T) {
	s := newSharedSite(t, testkit.SQLite(t), 2)
	s.Published(
		site.Put(models.Registration, 7, `{"team": "rank", "feature_id": 100, "key_type": 1, "map_func": "double"}`),
		site.Set(1, "ctr_v3", "rank", 7), site.Set(2, "cvr_v1", "rank", 7), site.Set(3, "bids", "ads", 7))
	why := func(op models.Op) (reasons []string) {
		for _, consumer := range s.Proposed(op).Consent.Teams {
			reasons = append(reasons, consumer.Team+": "+consumer.Why.String())
		}
		return reasons
	}
	assert.Equal(t, why(moveTo("new")), []string{
		"ads: its feature set bids reads through data source 1",
		"rank: its feature sets ctr_v3, cvr_v1 read through data source 1",
	})
	assert.Equal(t, why(site.Put(models.Registration, 7, `{"map_func": "long"}`)),
		[]string{"ads: its feature set bids reads through registration 7"})
	assert.Len(t, why(site.Set(3, "renamed", "ads", 7)), 0)
	assert.Len(t, why(site.Set(4, "new", "search", 7)), 0)
	assert.Len(t, why(site.Delete(models.FeatureSet, 3)), 0)

	added := site.Put(models.Registration, 8, `{"team": "ads", "feature_id": 101, "key_type": 1, "map_func": "double"}`)
	members := s.Proposed(added, site.Set(3, "bids", "ads", 8, 7))
	assert.Equal(t, approvers(members), "ads")
	assert.Len(t, members.RiskyTeams, 0)

	s.freeze("ads")
	assert.Refused(t, s.publish(s.Approved(members)), models.Conflicting, "frozen")
}

func TestEachStageKeepsTheTeamsThatReadThroughIt(t *testing.T) {
	s := newSharedSite(t, testkit.SQLite(t), 1)
	s.Published(
		featureOf("ads", 200),
		site.Put(models.Registration, 7, `{"team": "rank", "feature_id": 100, "key_type": 1, "map_func": "double"}`),
		site.Set(1, "results", "search", 7))
	search := s.Person("sam", "reviewer@search")
	change := s.Proposed(moveTo("new"), site.Put(models.Registration, 7, `{"map_func": "long"}`))
	s.approve(change, s.platform, s.rank, search, s.Person("adam", "reviewer@ads"))
	assert.Must(s.Publish(t.Context(), s.Owner, change.ID, models.Publication{Staged: true}))(t)

	rest := &models.ChangeDetail{}
	rest.ID = assert.Must(s.Rollout(t.Context(), s.Viewer, change.ID))(t).NextStage
	assert.Equal(t, s.consumers(change), "search approved, ads approved, rank approved")
	assert.Equal(t, s.consumers(rest), "search approved")

	s.freeze("ads")
	assert.Len(t, s.reread(rest).Blockers, 0)
	freeze := s.freeze("search")
	assert.Refused(t, s.publish(rest), models.Conflicting, "frozen", "search")
	assert.NoError(t, s.DeleteFreeze(t.Context(), s.Admin, freeze.ID))
	s.pass(time.Hour)
	s.await(rest.ID, "published")
}

func TestAnEmergencyIsSignedOffByATeamThatItOverruled(t *testing.T) {
	s := newSharedSite(t, testkit.SQLite(t), 1)
	lead := s.Person("lead", "admin@platform")
	force := func(change *models.ChangeDetail) int64 {
		emergency := models.Publication{Emergency: true, Reason: "The cluster is down"}
		return assert.Must(s.Publish(t.Context(), lead, change.ID, emergency))(t).Revision
	}
	signOff := func(actor state.Actor, revision int64) error {
		return assert.ErrorOf(s.SignOff(t.Context(), actor, revision, ""))
	}

	draft := models.Proposal{Title: "Move", Ops: []models.Op{moveTo("a")}, Draft: true}
	unreviewed := assert.Must(s.Propose(t.Context(), s.Owner, draft))(t)
	revision := force(unreviewed)
	assert.Equal(t, s.consumers(unreviewed), "rank overruled")
	assert.Refused(t, signOff(s.platform, revision), models.Forbidden, "rank")
	assert.NoError(t, signOff(s.rank, revision))

	consented := s.approve(s.Proposed(moveTo("b")), s.rank)
	assert.NoError(t, signOff(s.platform, force(consented)))

	s.freeze("rank")
	s.withoutReviewersOfAllTeams()
	revision = force(s.approve(s.Proposed(moveTo("c")), s.platform, s.rank))
	assert.Refused(t, signOff(s.platform, revision), models.Forbidden, "rank")
	s.update(s.rank, models.UserUpdate{Disabled: new(true)})
	assert.NoError(t, signOff(s.platform, revision))
}
