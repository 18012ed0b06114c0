package registry_test

import (
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestNobodyApprovesWhatTheyWrote(t *testing.T) {
	s := site.New(t)
	ctx := t.Context()
	seen := models.Review{Version: 1}
	change := assert.Must(propose(t, s, s.Admin, site.Clicks()...))(t)
	assert.Refused(t, assert.ErrorOf(s.Approve(ctx, s.Admin, change.ID, seen)), models.Forbidden, "wrote")
	_, err := s.Approve(ctx, s.Service("robot", "admin"), change.ID, seen)
	assert.Refused(t, err, models.Forbidden, "service")
	assert.Refused(t, assert.ErrorOf(s.Approve(ctx, s.Owner, change.ID, seen)), models.Forbidden, "reviewer")

	edited := assert.Must(s.Amend(ctx, s.Reviewer, change.ID, models.Amendment{Version: 1, Title: "A better title"}))(t)
	_, err = s.Approve(ctx, s.Reviewer, change.ID, models.Review{Version: edited.Version})
	assert.Refused(t, err, models.Forbidden, "wrote")
	_, err = s.Publish(ctx, s.Admin, change.ID, models.Publication{})
	assert.Refused(t, err, models.Conflicting, "0 of the 1")
}

func TestAnEditVoidsApprovalsAndAnApprovalNamesItsVersion(t *testing.T) {
	s := site.New(t)
	ctx := t.Context()
	change := s.Approved(s.Proposed(source(1, "seen")))
	amendment := models.Amendment{Version: 1, Ops: []models.Op{source(1, "slipped-in")}}
	edited := assert.Must(s.Amend(ctx, s.Owner, change.ID, amendment))(t)

	assert.Equal(t, edited.Status, models.InReview)
	_, err := s.Publish(ctx, s.Owner, change.ID, models.Publication{})
	assert.Refused(t, err, models.Conflicting, "approvals")
	_, err = s.Approve(ctx, s.Reviewer, change.ID, models.Review{Version: 1})
	assert.Refused(t, err, models.Conflicting, "version 2")
	assert.Refused(t, assert.ErrorOf(s.Approve(ctx, s.Reviewer, change.ID, models.Review{})), models.Invalid, "version")
	_, err = s.Amend(ctx, s.Owner, change.ID, models.Amendment{Version: 1, Title: "Stale"})
	assert.Refused(t, err, models.Conflicting, "version 2")
}

func TestAChangeNeedsEveryTeamThatItTouches(t *testing.T) {
	s := site.New(t)
	ctx := t.Context()
	seen := models.Review{Version: 1}
	adsOwner := s.Person("ads-owner", "owner@ads")
	ads := s.Person("ads-reviewer", "reviewer@ads")
	feed := s.Person("feed-reviewer", "reviewer@feed")
	s.Shipped(assert.Must(propose(t, s, adsOwner, source(1, "ads")))(t))
	s.Published(source(2, "shared"))
	assert.Equal(t, item(t, s, models.Datasource, 1).Meta.Team, "ads")
	_, err := propose(t, s, adsOwner, site.Put(models.Datasource, 2, `{"team": "ads"}`))
	assert.Refused(t, err, models.Forbidden, "default")

	move := assert.Must(propose(t, s, adsOwner, site.Put(models.Datasource, 1, `{"team": "feed"}`)))(t)
	assert.Equal(t, assert.Must(s.Approve(ctx, ads, move.ID, seen))(t).Status, models.InReview)
	_, err = s.Publish(ctx, adsOwner, move.ID, models.Publication{})
	assert.Refused(t, err, models.Conflicting, "feed")
	assert.Equal(t, assert.Must(s.Approve(ctx, feed, move.ID, seen))(t).Status, models.Approved)
	assert.Must(s.Publish(ctx, adsOwner, move.ID, models.Publication{}))(t)
}

func TestDeletesAndAlteredReadsCanNeedMoreApprovals(t *testing.T) {
	s := site.New(t)
	s.Published(site.Clicks()...)
	policy := models.DefaultPolicy()
	policy.RiskyApprovals = 2
	assert.Must(s.SaveTeam(t.Context(), s.Admin, models.Team{Name: models.DefaultTeam, Policy: policy}))(t)
	for want, ops := range map[models.Status][]models.Op{
		models.Approved: {site.Put(models.Registration, 500231, `{"description": "Words"}`), orders()},
		models.InReview: {
			site.Put(models.Registration, 500231, `{"map_func": "long"}`),
			site.Put(models.Registration, 500231, `{"key_prefix": "U_"}`),
			site.Delete(models.Registration, 500231),
		},
	} {
		for _, op := range ops {
			assert.Equal(t, s.Approved(s.Approved(s.Proposed(op))).Status, want) // one person twice is one approval
		}
	}
}

func TestAnApprovalLapsesWithItsReviewersRole(t *testing.T) {
	s := site.New(t)
	change := s.Approved(s.Proposed(site.Clicks()...))
	assert.Must(s.UpdateUser(t.Context(), s.Admin, "reviewer", models.UserUpdate{Disabled: new(true)}))(t)
	_, err := s.Publish(t.Context(), s.Owner, change.ID, models.Publication{})
	assert.Refused(t, err, models.Conflicting, "approvals")
}

func TestADraftMayFailItsChecksButCannotBeSubmittedSo(t *testing.T) {
	s := site.New(t)
	ctx := t.Context()
	ops := site.Clicks()
	assert.Refused(t, assert.ErrorOf(propose(t, s, s.Owner, ops[1])), models.Invalid, "data source 12")

	draft := assert.Must(s.AddToDraft(ctx, s.Owner, models.Proposal{Title: "Clicks", Ops: ops[1:]}))(t)
	assert.Equal(t, draft.Checks[0].Path, "ops[0].value.source_id")
	assert.Refused(t, assert.ErrorOf(s.Submit(ctx, s.Owner, draft.ID)), models.Invalid)
	_, err := s.Approve(ctx, s.Reviewer, draft.ID, models.Review{Version: 1})
	assert.Refused(t, err, models.Conflicting, "draft")

	assert.Equal(t, assert.Must(s.AddToDraft(ctx, s.Owner, models.Proposal{Ops: ops[:1]}))(t).ID, draft.ID)
	assert.Equal(t, s.Shipped(assert.Must(s.Submit(ctx, s.Owner, draft.ID))(t)).Tally.Added, 3)
}

func TestARejectedChangeCanComeBackAndAWithdrawnOneCannot(t *testing.T) {
	s := site.New(t)
	ctx := t.Context()
	change := s.Proposed(site.Clicks()...)
	assert.Must(s.Reject(ctx, s.Reviewer, change.ID, models.Review{Version: 1, Comment: "Why?"}))(t)
	_, err := s.Publish(ctx, s.Owner, change.ID, models.Publication{})
	assert.Refused(t, err, models.Conflicting, "rejected")
	assert.Must(s.Comment(ctx, s.Owner, change.ID, "For ranking"))(t)
	assert.Must(s.Submit(ctx, s.Owner, change.ID))(t)
	assert.Refused(t, assert.ErrorOf(s.Withdraw(ctx, s.Reviewer, change.ID, "")), models.Forbidden)
	assert.Must(s.Withdraw(ctx, s.Owner, change.ID, ""))(t)
	assert.Refused(t, assert.ErrorOf(s.Submit(ctx, s.Owner, change.ID)), models.Conflicting, "withdrawn")

	assert.Equal(t, rows(t, s.DB, "SELECT actor, action FROM featreg_audit WHERE subject = 'change/1' ORDER BY id"),
		"owner|change.created\nreviewer|change.rejected\nowner|change.commented\n"+
			"owner|change.submitted\nowner|change.withdrawn")
}

func TestNewItemsGetFreeIDsThatOtherOperationsCanUse(t *testing.T) {
	s := site.New(t)
	s.Published(site.Clicks()...)
	named := func(placeholder string, op models.Op) models.Op {
		op.ID = models.Quote(placeholder)
		return op
	}
	ops := func(clientID string) []models.Op {
		return []models.Op{
			named("$f", site.Put(models.Feature, 0, `{"source_id": "$s", "feature_config": {"field": "f"}}`)),
			named("$s", source(0, clientID)),
		}
	}
	first, second := s.Proposed(ops("a")...), s.Proposed(ops("b")...)
	s.Shipped(second)
	s.Shipped(first)
	features := rows(t, s.DB, "SELECT feature_id, source_id FROM t_feature_config ORDER BY 1")
	assert.Equal(t, features, "100231|12\n100232|13\n100233|14")
	assert.Refused(t, assert.ErrorOf(propose(t, s, s.Owner, ops("c")[0])), models.Invalid, "$s")
}
