package web_test

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// replaying is a site whose router the test plays, so that it decides when a replay ends, and how. The tests in
// router/internal/replayer have real routers.
type replaying struct {
	*pages.Server
	t *testing.T
}

var thirdLost = models.ReplayCounts{Keys: 200, Same: 132, Lost: 68}

func newReplaying(t *testing.T) *replaying {
	s := &replaying{Server: withClicks(t), t: t}
	s.Published(site.Set(1, "ctr_v3", "default", 500231))
	s.ask()
	return s
}

func (s *replaying) ask() *models.ReplayWork {
	offer := models.ReplayOffer{Router: "r1", Cursor: s.View().CursorFor(true).String()}
	offer.SourceTypes = []int64{models.SourceRedis}
	offer.Features = []int64{100231}
	return assert.Must(s.Services.Replay.Lease(s.t.Context(), s.Router, offer))(s.t)
}

// finds gives each task of a change's replay the same counts, and returns when the replay has ended.
func (s *replaying) finds(id int64, counts models.ReplayCounts) {
	testkit.Eventually(s.t, func() error {
		if work := s.ask(); work.Lease != "" {
			report := models.ReplayReport{Lease: work.Lease}
			for _, task := range work.Tasks {
				report.Results = append(report.Results, models.ReplayResult{Ref: task.Ref, ReplayCounts: counts})
			}
			assert.NoError(s.t, s.Services.Replay.Report(s.t.Context(), s.Router, report))
		}
		replay := assert.Must(s.Services.Replay.Verdict(s.t.Context(), s.Viewer, id, state.Window{}))(s.t)
		if replay.Counts[models.ReplayPending] > 0 {
			return errors.New("the replay is pending")
		}
		return nil
	})
	assert.NoError(s.t, s.Services.Replay.Await(s.t.Context(), id, time.Now().Add(time.Minute)))
}

func TestAVerdictArrivesAndIsAcceptedAsSeenInChromium(t *testing.T) {
	s := newReplaying(t)
	tab := s.Browse(s.Reviewer)
	s.ask()
	id := s.Approved(s.Proposed(newPrefix("v_"))).ID
	tab.Open(paths.Change(id))
	tab.Await("#replay-verdict", "Replaying")
	tab.Await("#next-step", "Publishing will wait for the replay")
	tab.Fill("comment", "Those users have left")

	s.finds(id, thirdLost)
	tab.Await("#replay", "ctr_v3 loses clicks_7d for 34% of 200 recent users")
	tab.Await("#verdicts", "Accept the differences")

	// Another kind of difference turns up while the reviewer is typing.
	assert.NoError(t, s.Services.Replay.Repeat(t.Context(), s.Owner, id))
	tab.Await("#replay-verdict", "Replaying")
	s.finds(id, models.ReplayCounts{Keys: 200, Same: 130, Lost: 68, Changed: 2})
	tab.Await("#replay", "gets another value")
	tab.Follow("#accept")
	tab.Await("#refusal", "other differences now")
	assert.Equal(t, tab.Value("comment"), "Those users have left")

	tab.Follow("#accept")
	tab.Await("#timeline", "accepted what the replay found")
	tab.Await("#next-step", "Ready to publish, with differences")
	tab.Follow("#publish")
	tab.Follow("#release")
	tab.Await("#replay", "Those users have left")
}

func TestUntestedNeverLooksLikeAPass(t *testing.T) {
	t.Parallel()
	s := withClicks(t)
	page := s.As(s.Owner).Get(paths.Change(s.Approved(s.Proposed(newPrefix("v_"))).ID))
	page.Shows("#replay", "Untested is not a pass", "No router that replays", "Run featreg router")
	page.Shows("#next-step h2", "but untested")
	assert.True(t, !page.Has("#replay .ok, #next-step h2 .ok"), "it has the colour of a pass")
	page.Submit("#publish").Is(http.StatusOK)
}

func TestAHeldChangeIsOnTheHomePageUntilItsReplayClears(t *testing.T) {
	t.Parallel()
	s := newReplaying(t)
	id := s.Approved(s.Proposed(newPrefix("v_"))).ID
	s.finds(id, thirdLost)
	assert.True(t, !s.As(s.Viewer).Get(paths.Home).Has(".stopped"), "a viewer is alerted")
	assert.True(t, !s.As(s.Viewer).Get(paths.Change(id)).Has("#replay-again, #accept"), "a viewer has buttons")
	s.As(s.Reviewer).Get(paths.Change(id)).Submit("#accept", "comment", " ").Shows("#refusal", "needs a reason")

	page := s.As(s.Owner).Get(paths.Home).Shows(".stopped", "ctr_v3 loses clicks_7d").Follow(".stopped a")
	assert.True(t, !page.Has("#accept"), "the author may accept")
	page.Submit("#replay-again").Shows("#replay-verdict", "Replaying")
	s.finds(id, models.ReplayCounts{Keys: 200, Same: 200})
	s.As(s.Owner).Get(paths.Change(id)).Shows("#replay .ok", "Same").Lacks("#next-step h2", "untested")
	assert.True(t, !s.As(s.Owner).Get(paths.Home).Has(".stopped"), "it is still on the home page")
}

func TestAVerdictOfManyItemsHasATab(t *testing.T) {
	t.Parallel()
	s := newReplaying(t)
	var ops []models.Op
	for id := range int64(60) {
		const value = `{"feature_id": 100231, "key_type": 1, "key_prefix": "u_", "map_func": "double"}`
		ops = append(ops, site.Put(models.Registration, id+1, value))
	}
	id := s.Proposed(ops...).ID
	s.finds(id, models.ReplayCounts{Keys: 200, Same: 200, Empty: 200})
	page := s.As(s.Viewer).Get(paths.Change(id)).Follow("#replay-all").Shows("#replay-items", "finds no value")
	assert.Len(t, page.Texts("#replay-items tbody tr"), 50)
	assert.Len(t, page.Follow("#replay-items a[rel=next]").Texts("#replay-items tbody tr"), 10)
}

func TestAnExemptChangeShowsItsVerdict(t *testing.T) {
	t.Parallel()
	s := &replaying{Server: withClicks(t), t: t}
	release := s.Published(newPrefix("v_"))
	s.ask()
	id := s.Approved(assert.Must(s.Revert(t.Context(), s.Owner, release.Revision))(t)).ID
	s.finds(id, thirdLost)
	page := s.As(s.Owner).Get(paths.Change(id)).Shows("#replay", "Differs", "ends an incident")
	page.Submit("#publish").Is(http.StatusOK).Shows("#replay", "loses clicks_7d")
}

func TestAStoresTeamLetsAChangeBeReplayedFromItsPage(t *testing.T) {
	t.Parallel()
	s := newReplaying(t)
	const value = `{"team": "ads", "feature_id": 100231, "key_type": 1, "key_prefix": "usr_", "map_func": "double"}`
	proposal := models.Proposal{Title: "Ours", Ops: []models.Op{site.Put(models.Registration, 2, value)}}
	id := assert.Must(s.Propose(t.Context(), s.Person("ann", "owner@ads"), proposal))(t).ID
	s.finds(id, thirdLost)
	s.As(s.Person("bob", "reviewer@ads")).Get(paths.Change(id)).Shows("#accept", "Accept it untested")
	s.As(s.Person("cy", "reviewer@default")).Get(paths.Change(id)).
		Shows("#replay", "waits for an approval from the team default").
		Submit("#allow").Shows("#replay-verdict", "Replaying")
}
