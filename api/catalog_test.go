package api_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestListsAreFilteredAndSorted(t *testing.T) {
	t.Parallel()
	c := teamOf(rest.New(t))
	c.Published(site.Many(40)...)
	c.Published(site.Put(models.Feature, site.FirstFeature+7, `{"deprecated":true,"owner":"someone"}`))
	for name, test := range map[string]struct {
		query        client.ItemQuery
		total, first int
	}{
		"none":        {client.ItemQuery{}, 40, 0},
		"text":        {client.ItemQuery{Text: "近4天 行程"}, 1, 3},
		"team":        {client.ItemQuery{Team: "team-2"}, 4, 2},
		"tag":         {client.ItemQuery{Tag: "order"}, 8, 1},
		"owner":       {client.ItemQuery{Owner: "someone"}, 1, 7},
		"parent":      {client.ItemQuery{Parent: site.FirstSource + 5}, 2, 5},
		"source type": {client.ItemQuery{SourceType: 1}, 0, 0},
		"map_func":    {client.ItemQuery{MapFunc: "other"}, 0, 0},
		"problems":    {client.ItemQuery{WithProblems: true}, 0, 0},
		"deprecated":  {client.ItemQuery{Deprecated: true}, 1, 7},
		"back then":   {client.ItemQuery{Deprecated: true, Revision: 1}, 0, 0},
		"sorted":      {client.ItemQuery{Sort: "updated", Descending: true}, 40, 7},
	} {
		test.query.Kind = models.Feature
		page := assert.Must(c.viewer.ItemPage(t.Context(), test.query, client.Window{Limit: 1}))(t)
		assert.True(t, page.Total == test.total, "%s: got %d", name, page.Total)
		if page.Total > 0 {
			assert.True(t, page.Items[0].ID == int64(site.FirstFeature+test.first), "%s: got %d", name,
				page.Items[0].ID)
		}
	}
	assert.Equal(t, assert.Must(c.viewer.Facets(t.Context(), models.Feature))(t).Tags["trip"], 8)
}

func TestAPublishBetweenPagesSkipsNothing(t *testing.T) {
	t.Parallel()
	const features = models.MaxPageSize + 1
	c := teamOf(rest.New(t))
	c.Published(site.Many(features)...)
	seen := int64(0)
	for item, err := range c.viewer.Items(t.Context(), client.ItemQuery{Kind: models.Registration}) {
		assert.NoError(t, err)
		if seen == 0 {
			c.Published(site.Delete(models.Registration, item.ID))
		}
		assert.Equal(t, item.ID, site.FirstRegistration+seen)
		seen++
	}
	assert.Equal(t, seen, features)
	assert.Equal(t, len(assert.Must(client.Collect(c.viewer.ReleaseEdits(t.Context(), 1)))(t)), 2*features+20)
}

func TestAnItemHasAHistoryToGoBackTo(t *testing.T) {
	t.Parallel()
	c := withClicks(t)
	ctx := t.Context()
	c.Published(describeClicks("second"))
	third := c.Published(describeClicks("third"))

	versions := assert.Must(client.Collect(c.viewer.Versions(ctx, clicksFeature)))(t)
	assert.Equal(t, []any{len(versions), versions[0].Release, versions[0].Before.Meta.Description},
		[]any{3, third, "second"})
	assert.Equal(t, assert.Must(c.viewer.ItemAt(ctx, clicksFeature, 2))(t).Meta.Description, "second")
	assert.Refused(t, assert.ErrorOf(c.viewer.ItemAt(ctx, clicksFeature, 4)), models.NotFound)
	assert.Equal(t, assert.Must(client.Collect(c.viewer.Compare(ctx, 3, 1)))(t)[0].Diff(), []models.FieldDiff{
		{Field: "description", Before: `"third"`, After: `""`},
	})
	assert.Equal(t, len(assert.Must(client.Collect(c.viewer.Compare(ctx, 0, 1)))(t)), 3)
	assert.Equal(t, assert.Must(c.viewer.RevisionAt(ctx, third.At.In(time.FixedZone("", 8*3600))))(t), 3)
	assert.Equal(t, assert.Must(c.viewer.RevisionAt(ctx, third.At.AddDate(0, 0, -1)))(t), 0)

	c.ship(t, assert.Must(c.owner.RevertItem(ctx, clicksFeature, 2))(t))
	assert.Equal(t, assert.Must(c.viewer.Item(ctx, clicksFeature))(t).Meta.Description, "second")
	info := assert.Must(c.viewer.Info(ctx))(t)
	assert.Equal(t, []any{info.Revision, info.Tables.Table(models.Feature).Name}, []any{int64(4), "t_feature_config"})
}

func TestAnItemIsTheSameWithAndWithoutItsLatestRevision(t *testing.T) {
	t.Parallel()
	c := withClicks(t)
	c.Published(describeClicks("<\"a\"\n\u2028😀>"))
	token := c.Token(c.Viewer)
	latest := curl(t, c.Server, token, "GET /features/100231", "").is(t, http.StatusOK)
	named := curl(t, c.Server, token, "GET /features/100231?revision=2", "")
	latest.header.Del("Date")
	named.header.Del("Date")
	assert.Equal(t, latest, named)
}

func TestProblemsAndMapFuncsAreListed(t *testing.T) {
	t.Parallel()
	c := withClicks(t)
	ctx := t.Context()
	c.Published(site.Put(models.Registration, clicksRegistration.ID, `{"key_prefix":"u_ "}`))
	problems := assert.Must(c.viewer.ItemProblems(ctx, clicksRegistration))(t)
	assert.Equal(t, problems[0].Code, models.CodeSuspectText)
	assert.Equal(t, assert.Must(client.Collect(c.viewer.Problems(ctx, client.ProblemFilter{
		Severity: models.SeverityWarning,
	})))(t), problems)
	assert.Equal(t, assert.Must(client.Collect(c.viewer.Problems(ctx, client.ProblemFilter{Kind: models.Feature})))(t),
		nil)
	assert.Refused(t, assert.ErrorOf(c.viewer.ItemProblems(ctx, models.Ref{Kind: models.Feature, ID: 1})),
		models.NotFound)

	retired := models.MapFunc{Name: "a/b", Description: "Old", Listed: true, Retired: true}
	assert.NoError(t, c.admin.SaveMapFunc(ctx, retired))
	retired.Seen = models.SeenOfMapFunc(retired)
	unlisted := models.MapFunc{Name: "double", Uses: 1, Seen: models.SeenNothing}
	assert.Equal(t, assert.Must(c.viewer.MapFuncs(ctx))(t), []models.MapFunc{retired, unlisted})
}
