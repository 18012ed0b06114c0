package registry_test

import (
	"testing"

	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestNobodyApprovesWhatTheyWrote(t *testing.T) {
	s := site.New(t)
	ctx, seen := t.Context(), models.Review{Version: 1}
	change := must(propose(t, s, s.Admin, site.Clicks()...))(t)
	refusal(s.Approve(ctx, s.Admin, change.ID, seen))(t, models.Forbidden, "wrote")
	refusal(s.Approve(ctx, s.Service("robot", "admin"), change.ID, seen))(t, models.Forbidden, "service")
	refusal(s.Approve(ctx, s.Owner, change.ID, seen))(t, models.Forbidden, "reviewer")

	edited := must(s.Amend(ctx, s.Reviewer, change.ID, models.Amendment{Version: 1, Title: "A better title"}))(t)
	refusal(s.Approve(ctx, s.Reviewer, change.ID, models.Review{Version: edited.Version}))(t, models.Forbidden, "wrote")
	refusal(s.Publish(ctx, s.Admin, change.ID, models.Publication{}))(t, models.Conflicting, "0 of the 1")
}

func TestAnEditVoidsApprovalsAndAnApprovalNamesItsVersion(t *testing.T) {
	s := site.New(t)
	ctx, change := t.Context(), s.Approved(s.Proposed(source(1, "seen")))
	edited := must(s.Amend(ctx, s.Owner, change.ID, models.Amendment{Version: 1, Ops: []models.Op{source(1, "slipped-in")}}))(t)

	equal(t, edited.Status, models.InReview)
	refusal(s.Publish(ctx, s.Owner, change.ID, models.Publication{}))(t, models.Conflicting, "approvals")
	refusal(s.Approve(ctx, s.Reviewer, change.ID, models.Review{Version: 1}))(t, models.Conflicting, "version 2")
	refusal(s.Approve(ctx, s.Reviewer, change.ID, models.Review{}))(t, models.Invalid, "version")
	refusal(s.Amend(ctx, s.Owner, change.ID, models.Amendment{Version: 1, Title: "Stale"}))(t, models.Conflicting, "version 2")
}

func TestAChangeNeedsEveryTeamThatItTouches(t *testing.T) {
	s := site.New(t)
	ctx, seen := t.Context(), models.Review{Version: 1}
	adsOwner, ads, feed := s.Person("ads-owner", "owner@ads"), s.Person("ads-reviewer", "reviewer@ads"), s.Person("feed-reviewer", "reviewer@feed")
	s.Shipped(must(propose(t, s, adsOwner, source(1, "ads")))(t))
	s.Published(source(2, "shared"))
	equal(t, item(t, s, models.Datasource, 1).Meta.Team, "ads")
	refusal(propose(t, s, adsOwner, site.Put(models.Datasource, 2, `{"team": "ads"}`)))(t, models.Forbidden, "default")

	move := must(propose(t, s, adsOwner, site.Put(models.Datasource, 1, `{"team": "feed"}`)))(t)
	equal(t, must(s.Approve(ctx, ads, move.ID, seen))(t).Status, models.InReview)
	refusal(s.Publish(ctx, adsOwner, move.ID, models.Publication{}))(t, models.Conflicting, "feed")
	equal(t, must(s.Approve(ctx, feed, move.ID, seen))(t).Status, models.Approved)
	must(s.Publish(ctx, adsOwner, move.ID, models.Publication{}))(t)
}

func TestDeletesAndKeyChangesCanNeedMoreApprovals(t *testing.T) {
	s := site.New(t)
	s.Published(site.Clicks()...)
	policy := models.DefaultPolicy()
	policy.RiskyApprovals = 2
	must(s.SaveTeam(t.Context(), s.Admin, models.Team{Name: models.DefaultTeam, Policy: policy}))(t)
	for want, ops := range map[models.Status][]models.Op{
		models.Approved: {site.Put(models.Registration, 500231, `{"map_func": "long"}`)},
		models.InReview: {site.Put(models.Registration, 500231, `{"key_prefix": "U_"}`), site.Delete(models.Registration, 500231)},
	} {
		for _, op := range ops {
			equal(t, s.Approved(s.Approved(s.Proposed(op))).Status, want) // one person twice is one approval
		}
	}
}

func TestAnApprovalLapsesWithItsReviewersRole(t *testing.T) {
	s := site.New(t)
	change := s.Approved(s.Proposed(site.Clicks()...))
	must(s.UpdateUser(t.Context(), s.Admin, "reviewer", models.UserUpdate{Disabled: new(true)}))(t)
	refusal(s.Publish(t.Context(), s.Owner, change.ID, models.Publication{}))(t, models.Conflicting, "approvals")
}

func TestADraftMayFailItsChecksButCannotBeSubmittedSo(t *testing.T) {
	s := site.New(t)
	ctx, ops := t.Context(), site.Clicks()
	refusal(propose(t, s, s.Owner, ops[1]))(t, models.Invalid, "data source 12")

	draft := must(s.AddToDraft(ctx, s.Owner, models.Proposal{Title: "Clicks", Ops: ops[1:]}))(t)
	equal(t, draft.Checks[0].Path, "ops[0].value.source_id")
	refusal(s.Submit(ctx, s.Owner, draft.ID))(t, models.Invalid)
	refusal(s.Approve(ctx, s.Reviewer, draft.ID, models.Review{Version: 1}))(t, models.Conflicting, "draft")

	equal(t, must(s.AddToDraft(ctx, s.Owner, models.Proposal{Ops: ops[:1]}))(t).ID, draft.ID)
	equal(t, s.Shipped(must(s.Submit(ctx, s.Owner, draft.ID))(t)).Tally.Added, 3)
}

func TestARejectedChangeCanComeBackAndAWithdrawnOneCannot(t *testing.T) {
	s := site.New(t)
	ctx, change := t.Context(), s.Proposed(site.Clicks()...)
	must(s.Reject(ctx, s.Reviewer, change.ID, models.Review{Version: 1, Comment: "Why?"}))(t)
	refusal(s.Publish(ctx, s.Owner, change.ID, models.Publication{}))(t, models.Conflicting, "rejected")
	must(s.Comment(ctx, s.Owner, change.ID, "For ranking"))(t)
	must(s.Submit(ctx, s.Owner, change.ID))(t)
	refusal(s.Withdraw(ctx, s.Reviewer, change.ID, ""))(t, models.Forbidden)
	must(s.Withdraw(ctx, s.Owner, change.ID, ""))(t)
	refusal(s.Submit(ctx, s.Owner, change.ID))(t, models.Conflicting, "withdrawn")

	equal(t, rows(t, s.DB, "SELECT actor, action FROM featreg_audit WHERE subject = 'change/1' ORDER BY id"),
		"owner|change.created\nreviewer|change.rejected\nowner|change.commented\nowner|change.submitted\nowner|change.withdrawn")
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
	equal(t, rows(t, s.DB, "SELECT feature_id, source_id FROM t_feature_config ORDER BY 1"), "100231|12\n100232|13\n100233|14")
	refusal(propose(t, s, s.Owner, ops("c")[0]))(t, models.Invalid, "$s")
}
