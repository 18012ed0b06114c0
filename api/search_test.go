package api_test

import (
	"testing"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func searchCases() []routeCase {
	return []routeCase{
		{"GET /search", readers, just("/search?q=clicks", "")},
		{"GET /key-matches", readers, just("/key-matches?key=u_1", "")},
		{"GET /look-alikes", readers, just("/look-alikes?name=clicks_7d", "")},
		{"POST /preview", readers, just("/preview", `{"registration":{"register_id":500231},"input":{"key":"1"}}`)},
	}
}

func TestSearchKeysAndLookAlikesThroughTheClient(t *testing.T) {
	s := rest.New(t)
	s.Published(site.Clicks()...)
	c, ctx := s.Client(s.Viewer), t.Context()

	hits := got(c.Search(ctx, "user-clicks", 0)).ok(t).Kinds
	expect(t, "the hit", hits[0].Items[0].Ref(), models.Ref{Kind: models.Datasource, ID: 12})
	match := got(c.MatchKey(ctx, "u_8812", 0)).ok(t).Items[0]
	expect(t, "the match", []string{match.Input.Key, match.Read.Description.String()}, []string{"8812", "HGET u_8812 clk7 on user-clicks"})
	alike := got(c.LookAlikes(ctx, models.Likeness{SourceID: 12, Field: "clk7"}, 0)).ok(t)[0]
	expect(t, "the reason", alike.Reason.String(), "it reads the same field of the same source")
	count := func(query client.ItemQuery) int { return len(gotAll(c.Items(ctx, query)).ok(t)) }
	expect(t, "the lists", []int{
		count(client.ItemQuery{Kind: models.Registration, Key: "u_1"}), count(client.ItemQuery{Kind: models.Registration, Key: "v_1"}),
		count(client.ItemQuery{Kind: models.Feature, Unused: true}),
	}, []int{1, 0, 0})
	got(c.MatchKey(ctx, "", 0)).refused(t, models.Invalid)
}

func TestAPreviewMixesWhatIsPublishedWithWhatIsNot(t *testing.T) {
	s := rest.New(t)
	s.Published(site.Clicks()...)
	preview := func(registration, feature, source models.JSON) result[models.Read] {
		return got(s.Client(s.Viewer).Preview(t.Context(), models.Sketch{
			Registration: registration.Object(), Feature: feature.Object(), Datasource: source.Object(), Input: models.KeyInput{Key: "9"},
		}))
	}
	for _, test := range []struct {
		registration, feature, source models.JSON
		want                          string
	}{
		{`{"register_id":500231}`, "", "", "HGET u_9 clk7 on user-clicks"},
		{`{"register_id":500231,"key_prefix":"v_"}`, `{"feature_config":{"field":"a"}}`, "", "HGET v_9 a on user-clicks"},
		{`{"key_suffix":"!"}`, `{"source_id":12,"feature_config":{"field":"a"}}`, "", "HGET 9! a on user-clicks"},
		{`{"feature_id":100231}`, "", `{"source_type":4,"source_config":{"personasType":1}}`, "ask FaceTagADSvc for clk7 of wimei9"},
	} {
		expect(t, "the read", preview(test.registration, test.feature, test.source).ok(t).Description.String(), test.want)
	}
	preview(`{"prefix":"u_"}`, "", "").refused(t, models.Invalid)
}
