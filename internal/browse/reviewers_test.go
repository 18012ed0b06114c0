package browse_test

import (
	"fmt"
	"testing"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestReviewersAreThePeopleWhoseApprovalWouldCount(t *testing.T) {
	s := site.New(t)
	s.Person("lead", "reviewer@default")
	s.Person("outsider", "reviewer@ads")
	s.Service("robot", "reviewer")
	team := models.Team{Name: models.DefaultTeam, Policy: models.Policy{Approvals: 2, RiskyApprovals: 2}}
	assert.Must(s.SaveTeam(t.Context(), s.Admin, team))(t)
	change := assert.Must(s.Propose(t.Context(), s.Admin, models.Proposal{Title: "Clicks", Ops: site.Clicks()}))(t)
	reviewers := func() map[string][]string { return assert.Must(s.Reviewers(t.Context(), s.Viewer, change))(t) }
	approve := func(name string) {
		change = assert.Must(s.Approve(t.Context(), state.As(name), change.ID, models.Review{Version: 1}))(t)
	}

	assert.Equal(t, reviewers(), map[string][]string{models.DefaultTeam: {"lead", "reviewer"}})
	approve("lead")
	assert.Equal(t, reviewers(), map[string][]string{models.DefaultTeam: {"reviewer"}})
	approve("reviewer")
	assert.Equal(t, reviewers(), map[string][]string{})
	assert.Refused(t, assert.ErrorOf(s.Reviewers(t.Context(), s.Router, change)), models.Forbidden)
}

func TestOnlyAFewReviewersAreNamedAndNoneForAClosedChange(t *testing.T) {
	s := site.New(t)
	for i := range 8 {
		s.Person(fmt.Sprint("lead-", i), "reviewer")
	}
	change := s.Proposed(site.Clicks()...)
	assert.Len(t, assert.Must(s.Reviewers(t.Context(), s.Viewer, change))(t)[models.DefaultTeam], 5)

	withdrawn := assert.Must(s.Withdraw(t.Context(), s.Owner, change.ID, ""))(t)
	assert.Equal(t, assert.Must(s.Reviewers(t.Context(), s.Viewer, withdrawn))(t), map[string][]string{})
}
