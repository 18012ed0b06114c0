package api_test

import (
	"testing"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestAChangeCountsItsConsumersAndListsThemApart(t *testing.T) {
	s := rest.New(t)
	s.Published(site.SharedSource(1000, 500)...)
	id := s.Proposed(site.MoveSharedSource("new")).ID
	reviewer := s.Client(s.Person("rita", "reviewer@team-499"))

	awaiting := assert.Must(reviewer.AwaitingReview(t.Context()))(t)
	assert.Len(t, awaiting, 1)
	assert.Equal(t, awaiting[0].AskedOf, []string{"team-499"})

	change := assert.Must(reviewer.Approve(t.Context(), id, models.Review{Version: 1}))(t)
	assert.Equal(t, [3]int{change.Consent.Asked, change.Consent.Approved, change.Consent.Told}, [3]int{500, 1, 0})
	assert.Len(t, change.Consent.Teams, 20)
	own := change.Consent.Teams[0]
	assert.Equal(t, own.Approvers, []string{"rita"})
	assert.Equal(t, own.Why.String(), "2 of its features read through data source 1")
	assert.Len(t, change.Approvals, 501)
	assert.Len(t, change.Blockers, 5)
	assert.Contains(t, change.Blockers[4].String(), "have yet to approve: 496")

	assert.Len(t, assert.Must(client.Collect(reviewer.Consumers(t.Context(), id)))(t), 500)
	assert.Len(t, assert.Must(reviewer.AwaitingReview(t.Context()))(t), 0)
}
