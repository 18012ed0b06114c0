package api_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestAPageOfLargeVersionsEndsEarlyAndSkipsNone(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		const versions = 16
		s := rest.Serve(t, site.On(t, db, services.Config{}), api.Options{})
		for version := range versions {
			config := fmt.Sprintf(`{"clientId": "c%d", "notes": %q}`, version, strings.Repeat("n ", 30_000))
			s.Published(site.Put(models.Datasource, 12, `{"source_type": 3, "source_config": `+config+`}`))
		}

		page, _ := getPage[struct{}](t, s.URL+"/api/v1/datasources/12/versions?limit=1000", s.Token(s.Viewer))
		assert.True(t, len(page.Items) < versions && page.Next != "", "a page holds %d versions", len(page.Items))
		assert.Equal(t, page.Total, versions)

		all := assert.Must(client.Collect(s.Client(s.Viewer).Versions(t.Context(), clicksSource)))(t)
		assert.Len(t, all, versions)
		for i, version := range all {
			assert.Equal(t, version.Release.Revision, int64(versions-i))
		}
	})
}

func TestAPageOfChangesWithLongDescriptionsEndsEarly(t *testing.T) {
	t.Parallel()
	const changes = 50
	s := rest.New(t)
	for id := range int64(changes) {
		proposal := models.Proposal{
			Title:       "A new source",
			Description: strings.Repeat("字", models.MaxDescriptionChars),
			Ops: []models.Op{
				site.Put(models.Datasource, id+1, `{"source_type": 3, "source_config": {"clientId": "c"}}`),
			},
		}
		assert.Must(s.Propose(t.Context(), s.Owner, proposal))(t)
	}
	for _, list := range []string{"/changes", "/reviews"} {
		address := s.URL + api.Prefix + list + "?limit=1000"
		token := s.Token(s.Reviewer)
		first, _ := getPage[models.Change](t, address, token)
		if first.Next == "" {
			t.Errorf("a page of %s holds %d changes", list, len(first.Items))
			continue
		}
		second, _ := getPage[models.Change](t, address+"&cursor="+first.Next, token)
		assert.Equal(t, len(first.Items)+len(second.Items), changes)
	}
}
