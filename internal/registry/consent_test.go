package registry_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// sharedSite has source 1 of the team platform, under features of the team rank. Its last release is two days old.
type sharedSite struct {
	*timedSite
	// platform and rank each review for that team alone.
	platform, rank state.Actor
}

func newSharedSite(t *testing.T, db *testkit.Database, features int) *sharedSite {
	s := &sharedSite{timedSite: &timedSite{clock: &clock{}, t: t}}
	s.Site = site.On(t, db, services.Config{Now: s.now})
	ops := []models.Op{site.Put(models.Datasource, 1,
		`{"team": "platform", "source_type": 3, "source_config": {"clientId": "old"}}`)}
	for i := range int64(features) {
		ops = append(ops, featureOf("rank", 100+i))
	}
	s.Published(ops...)
	s.pass(48 * time.Hour)
	s.platform = s.Person("pat", "reviewer@platform")
	s.rank = s.Person("rita", "reviewer@rank")
	return s
}

func featureOf(team string, id int64) models.Op {
	value := fmt.Sprintf(`{"team": %q, "source_id": 1, "feature_config": {"field": "f%d"}}`, team, id)
	return site.Put(models.Feature, id, value)
}

func moveTo(cluster string) models.Op {
	return site.Put(models.Datasource, 1, fmt.Sprintf(`{"source_config": {"clientId": %q}}`, cluster))
}

// approve returns the change after the last of the approvals.
func (s *sharedSite) approve(change *models.ChangeDetail, reviewers ...state.Actor) *models.ChangeDetail {
	s.t.Helper()
	for _, reviewer := range reviewers {
		change = assert.Must(s.Approve(s.t.Context(), reviewer, change.ID, models.Review{Version: change.Version}))(s.t)
	}
	return change
}

func (s *sharedSite) publish(change *models.ChangeDetail) error {
	return assert.ErrorOf(s.Publish(s.t.Context(), s.Owner, change.ID, models.Publication{}))
}

// freeze starts a day's freeze for a team.
func (s *sharedSite) freeze(team string) models.Freeze {
	window := models.NewFreeze{Reason: "Sale", Team: team, From: s.now(), Until: s.now().Add(24 * time.Hour)}
	return assert.Must(s.AddFreeze(s.t.Context(), s.Admin, window))(s.t)
}

// approvers lists the teams that must approve a change.
func approvers(change *models.ChangeDetail) string {
	var teams []string
	for _, approval := range change.Approvals {
		teams = append(teams, approval.Team)
	}
	return strings.Join(teams, " ")
}

func TestASourceDoesNotMoveUnderAnotherTeamsFeaturesWithoutItsConsent(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := newSharedSite(t, db, 76)
		hook := models.Endpoint{
			Name: "rank", Channel: models.Webhook, URL: "http://127.0.0.1:" + testkit.FreePort(t),
			Secret: models.NewWebhookSecret(), Teams: []string{"rank"},
		}
		s.endpoint = assert.Must(s.AddEndpoint(t.Context(), s.Admin, hook))(t).ID
		freeze := s.freeze("rank")

		change := s.approve(s.Proposed(moveTo("new")), s.platform)
		assert.Refused(t, s.publish(change), models.Conflicting, "the team rank has given 0 of the 1 approvals")
		assert.Equal(t, s.summary(change.ID), "in_review")
		assert.Equal(t, assert.Must(s.AwaitingReview(t.Context(), s.rank, state.Window{}))(t).Total, 1)
		approved := state.ChangeFilter{Statuses: []models.Status{models.Approved}}
		assert.Equal(t, assert.Must(s.Changes(t.Context(), s.Viewer, approved, state.Window{}))(t).Total, 0)

		assert.Equal(t, s.approve(change, s.rank).Status, models.Approved)
		assert.Equal(t, assert.Must(s.Changes(t.Context(), s.Viewer, approved, state.Window{}))(t).Total, 1)
		assert.Refused(t, s.publish(change), models.Conflicting, "frozen", "rank", "Sale")

		assert.NoError(t, s.DeleteFreeze(t.Context(), s.Admin, freeze.ID))
		assert.NoError(t, s.publish(change))
		assert.Equal(t, s.told(), "review.requested A change\nreview.decided A change\nrelease.published A change")
	})
}

func TestOnlyAnEditThatAltersAReadAsksOthersAndIsRisky(t *testing.T) {
	db := testkit.SQLite(t)
	s := newSharedSite(t, db, 1)
	s.Published(
		site.Put(models.Registration, 7, `{"team": "ads", "feature_id": 100, "key_type": 1, "map_func": "double"}`),
		featureOf("platform", 200))
	db.Exec(t, "ALTER TABLE t_feature_datasource ADD COLUMN remark TEXT")
	source := func(value string) models.Op { return site.Put(models.Datasource, 1, value) }
	registration := func(value string) models.Op { return site.Put(models.Registration, 7, value) }
	const everyone = "platform ads rank"
	cases := []struct {
		op    models.Op
		teams string
		risky bool
	}{
		{op: moveTo("new"), teams: everyone, risky: true},
		{op: source(`{"source_config": {"clientId": "old", "password": "example"}}`), teams: everyone, risky: true},
		{op: source(`{"source_config": {"clientId": "old", "unknown": 1}}`), teams: everyone, risky: true},
		{op: site.Put(models.Feature, 100, `{"feature_config": {"field": "other"}}`), teams: "rank ads", risky: true},
		{op: registration(`{"map_func": "long"}`), teams: "ads", risky: true},
		{op: registration(`{"key_prefix": "u_"}`), teams: "ads", risky: true},
		{op: site.Delete(models.Feature, 200), teams: "platform", risky: true},
		{op: source(`{"name": "profiles", "description": "Words", "tags": ["a"]}`), teams: "platform"},
		{op: source(`{"remark": "The site's own column"}`), teams: "platform"},
		{op: source(`{"team": "infra"}`), teams: "infra platform"},
		{op: featureOf("search", 300), teams: "search"},
	}
	for _, c := range cases {
		change := s.Proposed(c.op)
		got := fmt.Sprint(c.op.Value.JSON(), ": ", approvers(change), ", risky ", len(change.RiskyTeams) > 0)
		assert.Equal(t, got, fmt.Sprint(c.op.Value.JSON(), ": ", c.teams, ", risky ", c.risky))
	}
}

func TestAnAskedTeamGivesOneApprovalAndMayReject(t *testing.T) {
	s := newSharedSite(t, testkit.SQLite(t), 1)
	strict := models.Team{Name: "rank", Policy: models.Policy{Approvals: 3, RiskyApprovals: 3}}
	assert.Must(s.SaveTeam(t.Context(), s.Admin, strict))(t)
	change := s.Proposed(moveTo("new"))

	rejected := assert.Must(s.Reject(t.Context(), s.rank, change.ID, models.Review{Version: 1}))(t)
	assert.Equal(t, rejected.Status, models.Rejected)
	assert.Must(s.Submit(t.Context(), s.Owner, change.ID))(t)
	assert.Equal(t, s.approve(change, s.rank).Status, models.InReview)
	assert.Equal(t, s.approve(change, s.platform).Status, models.Approved)

	outsider := s.Person("olga", "reviewer@ads")
	assert.Refused(t, assert.ErrorOf(s.Approve(t.Context(), outsider, change.ID, models.Review{Version: 1})),
		models.Forbidden)
	for _, reviewer := range []state.Actor{s.Person("both", "reviewer@platform", "admin@rank"), s.Reviewer} {
		assert.Equal(t, s.approve(s.Proposed(moveTo("new")), reviewer).Status, models.Approved)
	}
}

func TestAnAskedTeamsFreezeHoldsSchedulesCanariesAndStages(t *testing.T) {
	s := newSharedSite(t, testkit.SQLite(t), 1)
	s.serves("east-1", 0)
	registration := site.Put(models.Registration, 7,
		`{"team": "platform", "feature_id": 100, "key_type": 1, "map_func": "double"}`)
	change := s.approve(s.Proposed(moveTo("new"), registration), s.platform, s.rank)
	schedule := func(after time.Duration) error {
		return assert.ErrorOf(s.Schedule(t.Context(), s.Owner, change.ID, models.NewSchedule{At: s.now().Add(after)}))
	}
	assert.NoError(t, schedule(time.Hour))
	s.freeze("rank")
	s.pass(time.Hour)
	testkit.Eventually(t, func() error {
		if got := s.summary(change.ID); !strings.Contains(got, "schedule halted") || !strings.Contains(got, "rank") {
			return fmt.Errorf("the change is %s", got)
		}
		return nil
	})

	assert.Refused(t, schedule(time.Hour), models.Invalid, "frozen")
	canary := models.NewCanary{Audience: models.Audience{Percent: 100}}
	assert.Refused(t, assert.ErrorOf(s.StartCanary(t.Context(), s.Owner, change.ID, canary)),
		models.Conflicting, "frozen")
	assert.Refused(t, assert.ErrorOf(s.Publish(t.Context(), s.Owner, change.ID, models.Publication{Staged: true})),
		models.Conflicting, "frozen")
}
