package api_test

import (
	"testing"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func withClicks(t *testing.T) team {
	c := teamOf(rest.New(t))
	c.Published(site.Clicks()...)
	return c
}

func TestAConflictCarriesBothVersionsAndARebaseSettlesIt(t *testing.T) {
	t.Parallel()
	c, ctx := withClicks(t), t.Context()
	late := c.propose(t, describeClicks("mine"))
	got(c.reviewer.Approve(ctx, late.ID, models.Review{Version: 1})).ok(t)
	c.ship(t, c.propose(t, describeClicks("theirs")))

	conflict := got(c.owner.Publish(ctx, late.ID, models.Publication{})).refused(t, models.Conflicting).Conflicts[0]
	expect(t, "versions", []string{conflict.Base.Meta.Description, conflict.Current.Meta.Description, conflict.Proposed.Meta.Description},
		[]string{"", "theirs", "mine"})

	c.ship(t, got(c.owner.Rebase(ctx, late.ID, 1)).ok(t))
	expect(t, "description", got(c.viewer.Item(ctx, clicksFeature)).ok(t).Meta.Description, "mine")
}

func TestADraftGrowsIsSubmittedAndDiscussed(t *testing.T) {
	t.Parallel()
	c, ctx := teamOf(rest.New(t)), t.Context()
	got(c.owner.Draft(ctx)).refused(t, models.NotFound)
	got(c.owner.AddToDraft(ctx, models.Proposal{Title: "Clicks", Ops: site.Clicks()[1:]})).ok(t)
	id := got(c.owner.Draft(ctx)).ok(t).ID
	got(c.owner.Submit(ctx, id)).refused(t, models.Invalid) // its source is missing
	got(c.owner.AddToDraft(ctx, models.Proposal{Ops: site.Clicks()[:1]})).ok(t)
	got(c.owner.Submit(ctx, id)).ok(t)

	expect(t, "awaiting", got(c.reviewer.AwaitingReview(ctx)).ok(t)[0].ID, id)
	expect(t, "edits", len(gotAll(c.reviewer.Edits(ctx, id)).ok(t)), 3)
	unseen := gotAll(c.reviewer.ChangedSince(ctx, id, 1)).ok(t)
	expect(t, "since version 1", []any{len(unseen), unseen[0].Ref()}, []any{1, clicksSource})
	got(c.reviewer.Comment(ctx, id, "Why?")).ok(t)
	got(c.reviewer.Reject(ctx, id, models.Review{Version: 2, Comment: "No"})).ok(t)
	got(c.owner.Withdraw(ctx, id, "Never mind")).ok(t)

	var said []string
	for _, event := range got(c.viewer.Conversation(ctx, id)).ok(t) {
		said = append(said, string(event.Type)+":"+event.Comment)
	}
	expect(t, "conversation", said, []string{"created:", "edited:", "submitted:", "commented:Why?", "rejected:No", "withdrawn:Never mind"})
}

func TestOperationsThatWereReadCanBeSentBackWithTheirSecretsMasked(t *testing.T) {
	t.Parallel()
	c, ctx := withClicks(t), t.Context()
	const config = `{"clientId":"user-clicks","password":"` + plantedSecret + `"}`
	change := c.propose(t, site.Put(models.Datasource, clicksSource.ID, `{"source_config":`+config+`}`))
	amendment := got(c.owner.Ops(ctx, change.ID)).ok(t)
	amendment.Ops = append(amendment.Ops, describeClicks("more"))
	amendment.Description = new("")

	amended := got(c.owner.Amend(ctx, change.ID, amendment)).ok(t)
	expect(t, "changed", amended.Tally.Changed, 2)
	got(c.owner.Amend(ctx, change.ID, amendment)).refused(t, models.Conflicting) // it names the old version
	c.ship(t, amended)
	var stored string
	site.Check(t, c.DB.SQL.QueryRowContext(ctx, "SELECT source_config FROM t_feature_datasource").Scan(&stored))
	expect(t, "stored", models.JSON(stored).Equal(config), true)
}

func TestAPlanSavesNothingAndAnImportOpensOneChange(t *testing.T) {
	t.Parallel()
	c, ctx := teamOf(rest.New(t)), t.Context()
	expect(t, "planned", models.TallyOf(got(c.viewer.Plan(ctx, site.Clicks())).ok(t).Edits), models.Tally{Added: 3})
	for range 2 {
		expect(t, "id", got(c.owner.Import(ctx, models.Proposal{Title: "Clicks", Ops: site.Clicks()})).ok(t).ID, 1)
	}
}

func TestChangesAreFiltered(t *testing.T) {
	t.Parallel()
	c, ctx := withClicks(t), t.Context()
	c.propose(t, describeClicks("open"))
	got(c.admin.Propose(ctx, models.Proposal{Title: "Later", Draft: true})).ok(t)
	for name, test := range map[string]struct {
		filter client.ChangeFilter
		want   []int64
	}{
		"none":     {client.ChangeFilter{}, []int64{3, 2, 1}},
		"statuses": {client.ChangeFilter{Statuses: []models.Status{models.Draft, models.Published}}, []int64{3, 1}},
		"author":   {client.ChangeFilter{Author: "admin"}, []int64{3}},
		"team":     {client.ChangeFilter{Team: "ads"}, nil},
		"text":     {client.ChangeFilter{Text: "Later"}, []int64{3}},
		"item":     {client.ChangeFilter{Item: clicksSource}, []int64{1}},
	} {
		var ids []int64
		for _, change := range gotAll(c.viewer.Changes(ctx, test.filter)).ok(t) {
			ids = append(ids, change.ID)
		}
		expect(t, name, ids, test.want)
	}
	first := got(c.viewer.ChangePage(ctx, client.ChangeFilter{}, client.Window{Limit: 2})).ok(t)
	expect(t, "second page", got(c.viewer.ChangePage(ctx, client.ChangeFilter{}, client.Window{Cursor: first.Next})).ok(t).Items[0].ID, 1)
}

func TestAnEmergencyPublishStaysFlaggedUntilItIsSignedOff(t *testing.T) {
	t.Parallel()
	c, ctx := withClicks(t), t.Context()
	id := c.propose(t, describeClicks("now")).ID
	emergency := models.Publication{Emergency: true}
	expect(t, "path", got(c.admin.Publish(ctx, id, emergency)).refused(t, models.Invalid).Errors[0].Path, "reason")
	emergency.Reason = "An outage"
	got(c.owner.Publish(ctx, id, emergency)).refused(t, models.Forbidden)
	release := got(c.admin.Publish(ctx, id, emergency)).ok(t)

	expect(t, "flagged", gotAll(c.viewer.Releases(ctx, true)).ok(t), []models.Release{release})
	got(c.admin.SignOff(ctx, release.Revision, "")).refused(t, models.Forbidden)
	got(c.reviewer.SignOff(ctx, release.Revision, "Seen")).ok(t)
	expect(t, "signed off by", got(c.viewer.Release(ctx, release.Revision)).ok(t).SignedOffBy, "reviewer")
	expect(t, "still flagged", got(c.viewer.ReleasePage(ctx, true, client.Window{})).ok(t).Total, 0)
}

func TestAWaiterHearsOfAnApproval(t *testing.T) {
	t.Parallel()
	c := withClicks(t)
	change, looks := c.propose(t, describeClicks("soon")), 0
	approved := got(c.owner.AwaitChange(t.Context(), change.ID, func(seen *models.ChangeDetail) bool {
		if looks++; looks == 1 {
			c.Approved(change)
		}
		return seen.Status == models.Approved
	})).ok(t)
	expect(t, "looks and approvers", []any{looks, approved.Approvers}, []any{2, []string{"reviewer"}})
}

func TestDriftIsAdoptedOrPutBack(t *testing.T) {
	t.Parallel()
	c, ctx := withClicks(t), t.Context()
	c.DB.Exec(t, `UPDATE t_feature_config SET feature_config = '{"field":"by_hand"}'; UPDATE t_feature_register SET key_prefix = 'x_'`)
	drifts := got(c.viewer.Drift(ctx)).ok(t)
	expect(t, "diff", drifts[1].Diff, []models.FieldDiff{{Field: "key_prefix", Before: `"u_"`, After: `"x_"`}})
	last := got(c.viewer.LastDrift(ctx)).ok(t)
	expect(t, "last", []any{last.Total, last.CheckedAt.IsZero()}, []any{2, false})

	c.ship(t, got(c.owner.AdoptDrift(ctx, []models.Ref{clicksFeature})).ok(t))
	c.ship(t, got(c.owner.PutBackDrift(ctx, nil)).ok(t))
	expect(t, "field", got(c.viewer.Item(ctx, clicksFeature)).ok(t).Config().Get("field"), `"by_hand"`)
	expect(t, "prefix", got(c.viewer.Item(ctx, clicksRegistration)).ok(t).Text(models.ColKeyPrefix), "u_")
	expect(t, "drift", len(got(c.viewer.Drift(ctx)).ok(t)), 0)
}
