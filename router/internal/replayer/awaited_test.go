package replayer_test

import (
	"testing"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// outsiders are the team ads, which may not read the world's store.
type outsiders struct {
	*world
	author, reviewer state.Actor
}

func newOutsiders(t *testing.T) (*outsiders, *liveRouter) {
	t.Parallel()
	w := newWorld(t)
	return &outsiders{world: w, author: w.Person("ann", "owner@ads"), reviewer: w.Person("bob", "reviewer@ads")},
		w.router("router-1")
}

// approvedTypo registers the world's feature under a prefix that nobody writes.
func (o *outsiders) approvedTypo() *models.ChangeDetail {
	const value = `{"team": "ads", "feature_id": 100231, "key_type": 1, "key_prefix": "usr_", "map_func": "double"}`
	proposal := models.Proposal{Title: "Ours", Ops: []models.Op{site.Put(models.Registration, 2, value)}}
	change := assert.Must(o.Propose(o.t.Context(), o.author, proposal))(o.t)
	return assert.Must(o.Approve(o.t.Context(), o.reviewer, change.ID, models.Review{Version: 1}))(o.t)
}

func TestAChangeCannotBePublishedAheadOfTheReplayThatWaitsForAStoresTeam(t *testing.T) {
	o, r := newOutsiders(t)
	r.serveKeys(users, registration)
	change := o.approvedTypo()
	assert.Equal(t, change.Status, models.Approved)
	assert.Refused(t, o.publish(change), models.Conflicting, "waits for an approval from the team default")

	// The approval lets it run, and the publish that follows at once waits for it.
	assert.Must(o.Approve(t.Context(), o.Person("cy", "reviewer@default"), change.ID, models.Review{Version: 1}))(t)
	assert.Refused(t, o.publish(change), models.Conflicting, "the replay differs", "finds no value")
}

func TestAReviewerCanAcceptThatAStoresTeamHasNotAnswered(t *testing.T) {
	o, r := newOutsiders(t)
	r.serveKeys(users, registration)
	change := o.approvedTypo()
	review := models.Review{Version: 1, Accept: "they are away"}
	assert.Must(o.Approve(t.Context(), o.reviewer, change.ID, review))(t)
	assert.Len(t, o.verdict(change).Acceptances, 1)
	assert.NoError(t, o.publish(change))
}

func TestAStoresTeamIsNotWaitedForWithoutTraffic(t *testing.T) {
	o, _ := newOutsiders(t)
	change := o.approvedTypo()
	replay := o.verdict(change)
	is(t, replay, models.ReplayUntested, "no router was lately asked")
	assert.Len(t, replay.AwaitedTeams, 0)
	assert.NoError(t, o.publish(change))
}
