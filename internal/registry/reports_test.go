package registry_test

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// cursorOf works out, as docs/feed.md does, the cursor of the latest revision
// with a running canary, or with none for 0.
func cursorOf(t *testing.T, s *site.Site, change int64) models.Cursor {
	t.Helper()
	assert.NoError(t, s.Sync(t.Context()))
	var latest atomic.Pointer[state.Advance]
	s.Observe(func(advance state.Advance) { latest.Store(&advance) })
	advance := latest.Load()
	cursor := advance.Cursor
	cursor.Canary = change
	for _, canary := range advance.Canaries {
		if canary.Change != change {
			continue
		}
		for _, edit := range canary.Edits {
			cursor.Digest += edit.After.Digest() - advance.Catalog.Unmasked(edit.Ref()).Digest()
		}
	}
	return cursor
}

// withToken returns the routers' account as it is when it presents a new token.
func (s *timedSite) withToken() state.Actor {
	return assert.Must(s.ByToken(s.t.Context(), s.Token(s.Router), ""))(s.t)
}

func serving(name, tier string, cursor models.Cursor) models.RouterReport {
	identity := models.RouterIdentity{Name: name, Labels: models.Labels{"tier": tier}}
	return models.RouterReport{RouterStatus: models.RouterStatus{RouterIdentity: identity, Cursor: cursor.String()}}
}

func refusing(name, tier string, has, refused models.Cursor) models.RouterReport {
	report := serving(name, tier, has)
	report.Refused = &models.RouterRefusal{Cursor: refused.String(), Reason: "no"}
	return report
}

func (s *timedSite) report(actor state.Actor, report models.RouterReport) {
	s.t.Helper()
	assert.NoError(s.t, s.ReportRouter(s.t.Context(), actor, report))
}

// canaryOn starts a canary of a new change on a tier.
func (s *timedSite) canaryOn(tier string) int64 {
	id := s.ready(fleet.SetField("clk14"))
	assert.Must(s.StartCanary(s.t.Context(), s.Owner, id, onTier(tier)))(s.t)
	return id
}

func TestOnlyAChosenRoutersRefusalOfThatVeryStateAbortsACanary(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	published := cursorOf(t, s.Site, 0)
	s.report(s.Router, serving("r1", "canary", published))
	id := s.canaryOn("canary")
	earlier := cursorOf(t, s.Site, id)
	amendment := models.Amendment{Version: 1, Ops: []models.Op{fleet.SetField("clk30")}}
	s.Approved(assert.Must(s.Amend(t.Context(), s.Owner, id, amendment))(t))
	assert.Must(s.StartCanary(t.Context(), s.Owner, id, onTier("canary")))(t)
	current := cursorOf(t, s.Site, id)

	readsTables := refusing("java", "canary", published, current)
	readsTables.ReadsTables = true
	for what, report := range map[string]models.RouterReport{
		"a made-up digest":    refusing("r1", "canary", published, models.Cursor{Revision: 1, Digest: 5, Canary: id}),
		"an earlier version":  refusing("r1", "canary", published, earlier),
		"a router not chosen": refusing("r2", "stable", published, current),
		"a reader of tables":  readsTables,
	} {
		s.report(s.Router, report)
		if got := s.summary(id); got != "approved, canary active" {
			t.Fatalf("after the refusal of %s the change is %s", what, got)
		}
	}
	s.report(s.Router, refusing("r1", "canary", published, current))
	assert.Equal(t, s.summary(id), "in_review, canary halted the router r1 refused it: no")
}

func TestOnlyACursorThatTheFeedGaveCountsAsServingACanary(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := newTimedSite(t, db)
		s.serves("r1", 0, "tier=canary")
		id, request := s.ready(fleet.SetField("clk14")), onTier("canary")
		request.PromoteAfterSeconds = 10
		assert.Must(s.StartCanary(t.Context(), s.Owner, id, request))(t)
		servingIt := func() int { return assert.Must(s.Rollout(t.Context(), s.Viewer, id))(t).Serving }
		for _, madeUp := range []models.Cursor{{Canary: id}, {Revision: 1, Digest: 5, Canary: id}} {
			s.report(s.Router, serving("r1", "canary", madeUp))
			assert.Equal(t, servingIt(), 0)
			assert.Equal(t, s.fleetLine("state"), "behind")
			s.tick()
			s.pass(11 * time.Second)
		}
		assert.Equal(t, s.summary(id), "approved, canary active")

		s.report(s.Router, serving("r1", "canary", cursorOf(t, s.Site, id)))
		s.Published(orders())
		assert.Equal(t, servingIt(), 1) // another change's release does not start the healthy time again
	})
}

func TestOnlyAChosenRoutersCountsJudgeACanary(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	s.serves("r1", 0, "tier=canary")
	id := s.canaryOn("canary")
	failing := func(report models.RouterReport) string {
		report.Usage = []models.FeatureCounts{}
		s.report(s.Router, report)
		report.Usage = []models.FeatureCounts{readsOf(fleet.Clicks().ID, 1000, 0, 1000)}
		s.report(s.Router, report)
		return s.summary(id)
	}
	current := cursorOf(t, s.Site, id)
	s.report(s.Router, models.RouterReport{
		RouterStatus: serving("r1", "canary", current).RouterStatus,
		Usage:        []models.FeatureCounts{readsOf(fleet.Clicks().ID, 1000, 0, 0)},
	})
	assert.Equal(t, failing(serving("r2", "stable", current)), "approved, canary active")
	assert.Equal(t, failing(serving("r1", "canary", models.Cursor{Revision: 1, Canary: id})), "approved, canary active")
	assert.Equal(t, failing(serving("r1", "canary", current)),
		"in_review, canary halted the error rate of feature 100231 jumped from 0% to 100%")
}

func TestMadeUpCursorsNeitherApplyNorRefuseARelease(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	first := cursorOf(t, s.Site, 0)
	release := s.Published(fleet.SetField("clk14"))
	second := cursorOf(t, s.Site, 0)
	s.Published(fleet.SetField("clk30"))
	s.report(s.Router, serving("has-it", "a", second))
	s.report(s.Router, serving("older", "a", models.Cursor{Revision: 2, Digest: 5}))
	s.report(s.Router, serving("no-such-canary", "a", models.Cursor{Revision: 3, Digest: 5, Canary: 99}))
	s.report(s.Router, refusing("refuses-it", "a", first, second))
	s.report(s.Router, refusing("refuses-the-future", "a", first, models.Cursor{Revision: 99}))
	s.report(s.Router, refusing("refuses-another", "a", first, models.Cursor{Revision: 2, Digest: 5}))
	uptake := assert.Must(s.Uptake(t.Context(), s.Viewer, release.Revision))(t)
	assert.Equal(t, fmt.Sprint(uptake.Applied, uptake.Refused, uptake.Total), "1 1 6")
}

func TestANameBelongsToTheTokenThatReportsUnderIt(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := newTimedSite(t, db)
		other := s.replica()
		owner, stranger := s.withToken(), s.withToken()
		published := cursorOf(t, s.Site, 0)
		s.report(owner, serving("r1", "canary", published))
		becomes(t, "1", func() string { return rows(t, db, "SELECT COUNT(*) FROM featreg_routers") })
		id := s.canaryOn("canary")
		current := cursorOf(t, other.Site, id)
		goodbye := serving("r1", "canary", published)
		goodbye.Stopped = true
		forgeries := []models.RouterReport{
			refusing("r1", "canary", published, current), serving("r1", "canary", current), goodbye,
		}
		refused := func(replica *timedSite) {
			t.Helper()
			for _, report := range forgeries {
				s.pass(time.Second)
				err := replica.ReportRouter(t.Context(), stranger, report)
				assert.Refused(t, err, models.Conflicting, "another token")
			}
		}
		refused(other) // which may not have heard of r1 yet
		refused(s)
		assert.Equal(t, s.summary(id), "approved, canary active")
		assert.Equal(t, other.fleetLine("name state"), "r1 current")

		s.pass(2 * time.Minute)
		refused(s) // the canary may be what silenced it
		assert.Must(s.AbortCanary(t.Context(), s.Owner, id, ""))(t)
		s.report(stranger, serving("r1", "canary", published))
		becomes(t, "r1 current", func() string { return other.fleetLine("name state") })
	})
}

func TestARouterKeepsItsNameWhenItsTokenIsReplaced(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	running := serving("r1", "a", cursorOf(t, s.Site, 0))
	goodbye := running
	goodbye.Stopped = true
	first := s.withToken()
	s.report(first, running)
	s.report(first, goodbye)
	s.report(s.withToken(), running)

	for _, token := range assert.Must(s.Tokens(t.Context(), s.Admin, s.Router.Name))(t) {
		assert.NoError(t, s.RevokeToken(t.Context(), s.Admin, token.ID))
	}
	s.report(s.withToken(), running)
	assert.Equal(t, s.fleetLine("name state"), "r1 current")
}

func TestANodesNameBelongsToItsToken(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	owner, stranger := s.withToken(), s.withToken()
	assert.NoError(t, s.ReportNode(t.Context(), owner, models.NodeStatus{Name: "n1", Lag: 7}))
	for _, status := range []models.NodeStatus{{Name: "n1"}, {Name: "n1", Stopped: true}} {
		assert.Refused(t, s.ReportNode(t.Context(), stranger, status), models.Conflicting, "another token")
	}
	assert.Equal(t, assert.Must(s.Nodes(t.Context(), s.Viewer))(t)[0].Lag, 7)
	s.pass(2 * time.Minute)
	assert.NoError(t, s.ReportNode(t.Context(), stranger, models.NodeStatus{Name: "n1"}))
}
