package registry_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func needApprovals(t *testing.T, s *site.Site, team string, approvals int) {
	t.Helper()
	policy := models.Policy{Approvals: approvals, RiskyApprovals: approvals}
	assert.Must(s.SaveTeam(t.Context(), s.Admin, models.Team{Name: team, Policy: policy}))(t)
}

func updateReviewer(t *testing.T, s *site.Site, update models.UserUpdate) {
	t.Helper()
	assert.Must(s.UpdateUser(t.Context(), s.Admin, s.Reviewer.Name, update))(t)
}

// assertStatusEverywhere checks the status of a site's only open change in every place that shows or counts it.
func assertStatusEverywhere(t *testing.T, s *site.Site, id int64, want models.Status) {
	t.Helper()
	assert.NoError(t, s.Sync(t.Context()))
	change := assert.Must(s.Change(t.Context(), s.Owner, id))(t)
	assert.Equal(t, change.Status, want)
	assert.Equal(t, change.Can.Publish, want == models.Approved)
	assert.Refused(t, assert.ErrorOf(s.Submit(t.Context(), s.Owner, id)), models.Conflicting, want.Label().String())

	all := assert.Must(s.Changes(t.Context(), s.Viewer, state.ChangeFilter{}, state.Window{}))(t)
	assert.Equal(t, all.Items[0].Status, want)
	stats := assert.Must(s.Stats(t.Context()))(t)
	for _, status := range []models.Status{models.InReview, models.Approved} {
		count := 0
		if status == want {
			count = 1
		}
		filter := state.ChangeFilter{Statuses: []models.Status{status}}
		page := assert.Must(s.Changes(t.Context(), s.Viewer, filter, state.Window{}))(t)
		assert.Len(t, page.Items, count)
		assert.Equal(t, page.Total, count)
		assert.Equal(t, stats.Changes[status], count)
	}
}

func TestApprovedFollowsTodaysPolicyAndRolesOnEveryReplica(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := site.On(t, db, services.Config{})
		replica := site.On(t, db, services.Config{})
		id := s.Approved(s.Proposed(site.Clicks()...)).ID
		assertStatusEverywhere(t, replica, id, models.Approved)

		needApprovals(t, s, models.DefaultTeam, 2)
		assertStatusEverywhere(t, replica, id, models.InReview)
		needApprovals(t, s, models.DefaultTeam, 1)
		assertStatusEverywhere(t, replica, id, models.Approved)

		updateReviewer(t, s, models.UserUpdate{Disabled: new(true)})
		assertStatusEverywhere(t, replica, id, models.InReview)
		updateReviewer(t, s, models.UserUpdate{Disabled: new(false)})
		assertStatusEverywhere(t, replica, id, models.Approved)

		updateReviewer(t, s, models.UserUpdate{Roles: []models.Grant{"reviewer@ads"}})
		assertStatusEverywhere(t, replica, id, models.InReview)
	})
}

func TestAStoredApprovedIsWorkedOutLikeAnyOther(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := site.On(t, db, services.Config{})
		id := s.Approved(s.Proposed(site.Clicks()...)).ID
		assert.Equal(t, rows(t, db, "SELECT status FROM featreg_changes"), "in_review")

		db.Exec(t, "UPDATE featreg_changes SET status = 'approved'") // as the first release stored it
		assertStatusEverywhere(t, s, id, models.Approved)
		needApprovals(t, s, models.DefaultTeam, 2)
		assertStatusEverywhere(t, s, id, models.InReview)
		assert.Len(t, assert.Must(s.AwaitingReview(t.Context(), s.Admin, state.Window{}))(t).Items, 1)
		assert.Must(s.Approve(t.Context(), s.Admin, id, models.Review{Version: 1}))(t)
		assert.Must(s.Publish(t.Context(), s.Owner, id, models.Publication{}))(t)
	})
}

func TestAListOfApprovedChangesPagesAndCombinesWithOtherFilters(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := site.On(t, db, services.Config{})
		s.Published(site.Clicks()...)
		// Changes 2, 4 and 6 are of the team ads, and 3, 5 and 7 of the team risk. All but the last have one approval.
		for i, team := range []string{"ads", "risk", "ads", "risk", "ads", "risk"} {
			source := fmt.Sprintf(`{"team": %q, "source_type": 3, "source_config": {"clientId": "c%d"}}`, team, i)
			change := s.Proposed(site.Put(models.Datasource, int64(20+i), source))
			if change.ID < 7 {
				s.Approved(change)
			}
		}
		needApprovals(t, s, "risk", 2)

		pages := func(team string, statuses ...models.Status) string {
			var words []string
			filter := state.ChangeFilter{Team: team, Statuses: statuses}
			for window := (state.Window{Limit: 2}); ; {
				page := assert.Must(s.Changes(t.Context(), s.Viewer, filter, window))(t)
				for _, change := range page.Items {
					assert.True(t, slices.Contains(statuses, change.Status), "%d is %s", change.ID, change.Status)
					words = append(words, fmt.Sprint(change.ID))
				}
				words = append(words, fmt.Sprintf("(of %d)", page.Total))
				if page.Next == "" {
					return strings.Join(words, " ")
				}
				window.Cursor = page.Next
			}
		}
		assert.Equal(t, pages("", models.Approved), "6 4 (of 3) 2 (of 3)")
		assert.Equal(t, pages("", models.InReview), "7 5 (of 3) 3 (of 3)")
		assert.Equal(t, pages("", models.Approved, models.Published), "6 4 (of 4) 2 1 (of 4)")
		assert.Equal(t, pages("ads", models.Approved, models.Published), "6 4 (of 3) 2 (of 3)")
		assert.Equal(t, pages("risk", models.Approved), "(of 0)")
		assert.Equal(t, pages("risk", models.Approved, models.InReview), "7 5 (of 3) 3 (of 3)")
	})
}

func TestPeopleHearWhenAPolicyOrARoleMovesAChange(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	s.ready(fleet.SetField("clk14"))
	s.Proposed(orders())
	s.endpoint = assert.Must(s.AddEndpoint(t.Context(), s.Admin, models.Endpoint{
		Name: "reviews", Channel: models.Webhook, URL: "http://127.0.0.1:" + testkit.FreePort(t),
		Secret: "whsec_" + strings.Repeat("A", 32),
		Topics: []models.Topic{models.TopicReviewRequested, models.TopicReviewDecided},
	}))(t).ID

	needApprovals(t, s.Site, models.DefaultTeam, 2)
	needApprovals(t, s.Site, models.DefaultTeam, 3)
	s.Person("newcomer", "reviewer")
	assert.Equal(t, s.told(), "review.requested A change")
	needApprovals(t, s.Site, models.DefaultTeam, 1)
	updateReviewer(t, s.Site, models.UserUpdate{Disabled: new(true)})
	assert.Equal(t, s.told(), "review.requested A change\nreview.decided A change\nreview.requested A change")
}

func TestASuspendedScheduleShowsThatItsChangeIsInReviewAgain(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	id := s.scheduled(s.Owner, time.Hour, orders())
	needApprovals(t, s.Site, models.DefaultTeam, 2)
	s.await(id, "in_review, schedule halted the team default has given 1 of the 2 approvals needed")
}

func TestATeamCannotBeDeletedFromUnderAChangeThatMayStillBePublished(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := site.On(t, db, services.Config{})
		needApprovals(t, s, "ads", 2)
		needApprovals(t, s, "ad", 2)
		source := site.Put(models.Datasource, 13,
			`{"team": "ads", "source_type": 3, "source_config": {"clientId": "a"}}`)
		proposal := models.Proposal{Title: "A source", Ops: []models.Op{source}, Draft: true}
		change := assert.Must(s.Propose(t.Context(), s.Owner, proposal))(t)
		assertKept := func() {
			t.Helper()
			assert.Refused(t, s.DeleteTeam(t.Context(), s.Admin, "ADS"), models.Conflicting, "change 1")
		}

		assertKept()
		assert.Must(s.Submit(t.Context(), s.Owner, change.ID))(t)
		s.Approved(change)
		assertKept()
		assert.NoError(t, s.DeleteTeam(t.Context(), s.Admin, "ad"))
		assert.Must(s.Reject(t.Context(), s.Reviewer, change.ID, models.Review{Version: 1}))(t)
		assertKept()

		assert.Must(s.Withdraw(t.Context(), s.Admin, change.ID, ""))(t)
		assert.NoError(t, s.DeleteTeam(t.Context(), s.Admin, "ads"))
	})
}
