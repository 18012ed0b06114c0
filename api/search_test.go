package api_test

import (
	"testing"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit/assert"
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
	c := s.Client(s.Viewer)
	ctx := t.Context()

	hits := assert.Must(c.Search(ctx, "user-clicks", 0))(t).Kinds
	assert.Equal(t, hits[0].Items[0].Ref(), models.Ref{Kind: models.Datasource, ID: 12})
	match := assert.Must(c.MatchKey(ctx, "u_8812", 0))(t).Items[0]
	assert.Equal(t, []string{match.Input.Key, match.Read.Description.String()}, []string{
		"8812", "HGET u_8812 clk7 on user-clicks",
	})
	alike := assert.Must(c.LookAlikes(ctx, models.Likeness{SourceID: 12, Field: "clk7"}, 0))(t)[0]
	assert.Equal(t, alike.Reason.String(), "it reads the same field of the same source")
	count := func(query client.ItemQuery) int { return len(assert.Must(client.Collect(c.Items(ctx, query)))(t)) }
	assert.Equal(t, []int{
		count(client.ItemQuery{Kind: models.Registration, Key: "u_1"}),
		count(client.ItemQuery{Kind: models.Registration, Key: "v_1"}),
		count(client.ItemQuery{Kind: models.Feature, Unused: true}),
	}, []int{1, 0, 0})
	assert.Refused(t, assert.ErrorOf(c.MatchKey(ctx, "", 0)), models.Invalid)
}

func TestAPreviewMixesWhatIsPublishedWithWhatIsNot(t *testing.T) {
	s := rest.New(t)
	s.Published(site.Clicks()...)
	preview := func(registration, feature, source models.JSON) (models.Read, error) {
		return s.Client(s.Viewer).Preview(t.Context(), models.Sketch{
			Registration: registration.Object(), Feature: feature.Object(), Datasource: source.Object(),
			Input: models.KeyInput{Key: "9"},
		})
	}
	for _, test := range []struct {
		registration, feature, source models.JSON
		want                          string
	}{
		{`{"register_id":500231}`, "", "", "HGET u_9 clk7 on user-clicks"},
		{
			`{"register_id":500231,"key_prefix":"v_"}`,
			`{"feature_config":{"field":"a"}}`,
			"",
			"HGET v_9 a on user-clicks",
		},
		{`{"key_suffix":"!"}`, `{"source_id":12,"feature_config":{"field":"a"}}`, "", "HGET 9! a on user-clicks"},
		{
			`{"feature_id":100231}`,
			"",
			`{"source_type":4,"source_config":{"personasType":1}}`,
			"ask FaceTagADSvc for clk7 of wimei9",
		},
	} {
		read := assert.Must(preview(test.registration, test.feature, test.source))(t)
		assert.Equal(t, read.Description.String(), test.want)
	}
	assert.Refused(t, assert.ErrorOf(preview(`{"prefix":"u_"}`, "", "")), models.Invalid)
}
