package api_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/featreg/featreg/client"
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
		page := got(c.viewer.ItemPage(t.Context(), test.query, client.Window{Limit: 1})).ok(t)
		if expect(t, name, page.Total, test.total); page.Total > 0 {
			expect(t, name, page.Items[0].ID, int64(site.FirstFeature+test.first))
		}
	}
	expect(t, "facet", got(c.viewer.Facets(t.Context(), models.Feature)).ok(t).Tags["trip"], 8)
}

func TestAPublishBetweenPagesSkipsNothing(t *testing.T) {
	t.Parallel()
	const features = models.MaxPageSize + 1
	c := teamOf(rest.New(t))
	c.Published(site.Many(features)...)
	seen := int64(0)
	for item, err := range c.viewer.Items(t.Context(), client.ItemQuery{Kind: models.Registration}) {
		site.Check(t, err)
		if seen == 0 {
			c.Published(site.Delete(models.Registration, item.ID))
		}
		expect(t, "id", item.ID, site.FirstRegistration+seen)
		seen++
	}
	expect(t, "items", seen, features)
	expect(t, "edits", len(gotAll(c.viewer.ReleaseEdits(t.Context(), 1)).ok(t)), 2*features+20)
}

func TestAnItemHasAHistoryToGoBackTo(t *testing.T) {
	t.Parallel()
	c, ctx := withClicks(t), t.Context()
	c.Published(describeClicks("second"))
	third := c.Published(describeClicks("third"))

	versions := gotAll(c.viewer.Versions(ctx, clicksFeature)).ok(t)
	expect(t, "versions", []any{len(versions), versions[0].Release, versions[0].Before.Meta.Description}, []any{3, third, "second"})
	expect(t, "at 2", got(c.viewer.ItemAt(ctx, clicksFeature, 2)).ok(t).Meta.Description, "second")
	got(c.viewer.ItemAt(ctx, clicksFeature, 4)).refused(t, models.NotFound)
	expect(t, "3 to 1", gotAll(c.viewer.Compare(ctx, 3, 1)).ok(t)[0].Diff(), []models.FieldDiff{{Field: "description", Before: `"third"`, After: `""`}})
	expect(t, "0 to 1", len(gotAll(c.viewer.Compare(ctx, 0, 1)).ok(t)), 3)
	expect(t, "now", got(c.viewer.RevisionAt(ctx, third.At.In(time.FixedZone("", 8*3600)))).ok(t), 3)
	expect(t, "yesterday", got(c.viewer.RevisionAt(ctx, third.At.AddDate(0, 0, -1))).ok(t), 0)

	c.ship(t, got(c.owner.RevertItem(ctx, clicksFeature, 2)).ok(t))
	expect(t, "reverted", got(c.viewer.Item(ctx, clicksFeature)).ok(t).Meta.Description, "second")
	info := got(c.viewer.Info(ctx)).ok(t)
	expect(t, "info", []any{info.Revision, info.Tables.Table(models.Feature).Name}, []any{int64(4), "t_feature_config"})
}

func TestTheQuickPathAnswersAsTheGeneralOneDoes(t *testing.T) {
	t.Parallel()
	c := withClicks(t)
	c.Published(describeClicks("<\"a\"\n\u2028😀>"))
	token := c.Token(c.Viewer)
	quick := curl(t, c.Server, token, "GET /features/100231", "").is(t, http.StatusOK)
	general := curl(t, c.Server, token, "GET /features/100231?revision=2", "")
	quick.header.Del("Date")
	general.header.Del("Date")
	expect(t, "answer", quick, general)
}

func TestProblemsAndMapFuncsAreListed(t *testing.T) {
	t.Parallel()
	c, ctx := withClicks(t), t.Context()
	c.Published(site.Put(models.Registration, clicksRegistration.ID, `{"key_prefix":"u_ "}`))
	problems := got(c.viewer.ItemProblems(ctx, clicksRegistration)).ok(t)
	expect(t, "code", problems[0].Code, models.CodeSuspectText)
	expect(t, "warnings", gotAll(c.viewer.Problems(ctx, client.ProblemFilter{Severity: models.SeverityWarning})).ok(t), problems)
	expect(t, "of features", gotAll(c.viewer.Problems(ctx, client.ProblemFilter{Kind: models.Feature})).ok(t), nil)
	got(c.viewer.ItemProblems(ctx, models.Ref{Kind: models.Feature, ID: 1})).refused(t, models.NotFound)

	retired := models.MapFunc{Name: "a/b", Description: "Old", Listed: true, Retired: true}
	site.Check(t, c.admin.SaveMapFunc(ctx, retired))
	expect(t, "map_funcs", got(c.viewer.MapFuncs(ctx)).ok(t), []models.MapFunc{retired, {Name: "double", Uses: 1}})
}
