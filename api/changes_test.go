package api_test

import (
	"slices"
	"testing"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit/assert"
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
	c := withClicks(t)
	ctx := t.Context()
	late := c.propose(t, describeClicks("mine"))
	assert.Must(c.reviewer.Approve(ctx, late.ID, models.Review{Version: 1}))(t)
	c.ship(t, c.propose(t, describeClicks("theirs")))

	conflict := refusalOf(t, assert.ErrorOf(c.owner.Publish(ctx, late.ID, models.Publication{})),
		models.Conflicting).Conflicts[0]
	assert.Equal(t, []string{
		conflict.Base.Meta.Description, conflict.Current.Meta.Description, conflict.Proposed.Meta.Description,
	}, []string{"", "theirs", "mine"})

	c.ship(t, assert.Must(c.owner.Rebase(ctx, late.ID, 1))(t))
	assert.Equal(t, assert.Must(c.viewer.Item(ctx, clicksFeature))(t).Meta.Description, "mine")
}

func TestADraftGrowsIsSubmittedAndDiscussed(t *testing.T) {
	t.Parallel()
	c := teamOf(rest.New(t))
	ctx := t.Context()
	assert.Refused(t, assert.ErrorOf(c.owner.Draft(ctx)), models.NotFound)
	assert.Must(c.owner.AddToDraft(ctx, models.Proposal{Title: "Clicks", Ops: site.Clicks()[1:]}))(t)
	id := assert.Must(c.owner.Draft(ctx))(t).ID
	assert.Refused(t, assert.ErrorOf(c.owner.Submit(ctx, id)), models.Invalid) // its source is missing
	assert.Must(c.owner.AddToDraft(ctx, models.Proposal{Ops: site.Clicks()[:1]}))(t)
	assert.Must(c.owner.Submit(ctx, id))(t)

	assert.Equal(t, assert.Must(c.reviewer.AwaitingReview(ctx))(t)[0].ID, id)
	assert.Equal(t, len(assert.Must(client.Collect(c.reviewer.Edits(ctx, id)))(t)), 3)
	unseen := assert.Must(client.Collect(c.reviewer.ChangedSince(ctx, id, 1)))(t)
	assert.Equal(t, []any{len(unseen), unseen[0].Ref()}, []any{1, clicksSource})
	assert.Must(c.reviewer.Comment(ctx, id, "Why?"))(t)
	assert.Must(c.reviewer.Reject(ctx, id, models.Review{Version: 2, Comment: "No"}))(t)
	assert.Must(c.owner.Withdraw(ctx, id, "Never mind"))(t)

	var said []string
	for _, event := range assert.Must(c.viewer.Conversation(ctx, id))(t) {
		said = append(said, string(event.Type)+":"+event.Comment)
	}
	assert.Equal(t, said, []string{
		"created:", "edited:", "submitted:", "commented:Why?", "rejected:No", "withdrawn:Never mind",
	})
}

func TestOperationsThatWereReadCanBeSentBackWithTheirSecretsMasked(t *testing.T) {
	t.Parallel()
	c := withClicks(t)
	ctx := t.Context()
	const config = `{"clientId":"user-clicks","password":"` + plantedSecret + `"}`
	change := c.propose(t, site.Put(models.Datasource, clicksSource.ID, `{"source_config":`+config+`}`))
	amendment := assert.Must(c.owner.Ops(ctx, change.ID))(t)
	amendment.Ops = append(amendment.Ops, describeClicks("more"))
	amendment.Description = new("")

	amended := assert.Must(c.owner.Amend(ctx, change.ID, amendment))(t)
	assert.Equal(t, amended.Tally.Changed, 2)
	// It names the old version.
	assert.Refused(t, assert.ErrorOf(c.owner.Amend(ctx, change.ID, amendment)), models.Conflicting)
	c.ship(t, amended)
	var stored string
	assert.NoError(t, c.DB.SQL.QueryRowContext(ctx, "SELECT source_config FROM t_feature_datasource").Scan(&stored))
	assert.Equal(t, models.JSON(stored).Equal(config), true)
}

func TestAPlanSavesNothingAndAnImportOpensOneChange(t *testing.T) {
	t.Parallel()
	c := teamOf(rest.New(t))
	ctx := t.Context()
	assert.Equal(t, models.TallyOf(assert.Must(c.viewer.Plan(ctx, site.Clicks()))(t).Edits), models.Tally{Added: 3})
	for range 2 {
		assert.Equal(t, assert.Must(c.owner.Import(ctx, models.Proposal{Title: "Clicks", Ops: site.Clicks()}))(t).ID, 1)
	}
}

func TestChangesAreFiltered(t *testing.T) {
	t.Parallel()
	c := withClicks(t)
	ctx := t.Context()
	c.propose(t, describeClicks("open"))
	assert.Must(c.admin.Propose(ctx, models.Proposal{Title: "Later", Draft: true}))(t)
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
		for _, change := range assert.Must(client.Collect(c.viewer.Changes(ctx, test.filter)))(t) {
			ids = append(ids, change.ID)
		}
		assert.True(t, slices.Equal(ids, test.want), "%s: got %v, want %v", name, ids, test.want)
	}
	first := assert.Must(c.viewer.ChangePage(ctx, client.ChangeFilter{}, client.Window{Limit: 2}))(t)
	assert.Equal(t, assert.Must(c.viewer.ChangePage(ctx, client.ChangeFilter{},
		client.Window{Cursor: first.Next}))(t).Items[0].ID, 1)
}

func TestAnEmergencyPublishStaysFlaggedUntilItIsSignedOff(t *testing.T) {
	t.Parallel()
	c := withClicks(t)
	ctx := t.Context()
	id := c.propose(t, describeClicks("now")).ID
	emergency := models.Publication{Emergency: true}
	assert.Equal(t, refusalOf(t, assert.ErrorOf(c.admin.Publish(ctx, id, emergency)), models.Invalid).Errors[0].Path,
		"reason")
	emergency.Reason = "An outage"
	assert.Refused(t, assert.ErrorOf(c.owner.Publish(ctx, id, emergency)), models.Forbidden)
	release := assert.Must(c.admin.Publish(ctx, id, emergency))(t)

	assert.Equal(t, assert.Must(client.Collect(c.viewer.Releases(ctx, true)))(t), []models.Release{release})
	assert.Refused(t, assert.ErrorOf(c.admin.SignOff(ctx, release.Revision, "")), models.Forbidden)
	assert.Must(c.reviewer.SignOff(ctx, release.Revision, "Seen"))(t)
	assert.Equal(t, assert.Must(c.viewer.Release(ctx, release.Revision))(t).SignedOffBy, "reviewer")
	assert.Equal(t, assert.Must(c.viewer.ReleasePage(ctx, true, client.Window{}))(t).Total, 0)
}

func TestAWaiterHearsOfAnApproval(t *testing.T) {
	t.Parallel()
	c := withClicks(t)
	change := c.propose(t, describeClicks("soon"))
	checks := 0
	approved := assert.Must(c.owner.AwaitChange(t.Context(), change.ID, func(seen *models.ChangeDetail) bool {
		checks++
		if checks == 1 {
			c.Approved(change)
		}
		return seen.Status == models.Approved
	}))(t)
	assert.Equal(t, []any{checks, approved.Approvers}, []any{2, []string{"reviewer"}})
}

func TestDriftIsAdoptedOrPutBack(t *testing.T) {
	t.Parallel()
	c := withClicks(t)
	ctx := t.Context()
	c.DB.Exec(t, `UPDATE t_feature_config SET feature_config = '{"field":"by_hand"}';
		UPDATE t_feature_register SET key_prefix = 'x_'`)
	drifts := assert.Must(c.viewer.Drift(ctx))(t)
	assert.Equal(t, drifts[1].Diff, []models.FieldDiff{{Field: "key_prefix", Before: `"u_"`, After: `"x_"`}})
	last := assert.Must(c.viewer.LastDrift(ctx))(t)
	assert.Equal(t, []any{last.Total, last.CheckedAt.IsZero()}, []any{2, false})

	c.ship(t, assert.Must(c.owner.AdoptDrift(ctx, []models.Ref{clicksFeature}))(t))
	c.ship(t, assert.Must(c.owner.PutBackDrift(ctx, nil))(t))
	assert.Equal(t, assert.Must(c.viewer.Item(ctx, clicksFeature))(t).Config().Get("field"), `"by_hand"`)
	assert.Equal(t, assert.Must(c.viewer.Item(ctx, clicksRegistration))(t).Text(models.ColKeyPrefix), "u_")
	assert.Equal(t, len(assert.Must(c.viewer.Drift(ctx))(t)), 0)
}
