package web_test

import (
	"net/http"
	"testing"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestAnOwnerIsOfferedANewItemWhateverTheListHolds(t *testing.T) {
	t.Parallel()
	s := withClicks(t)
	newcomer := s.As(s.Person("li", "owner@ads"))
	for _, kind := range models.AllKinds() {
		page := newcomer.Get(paths.List(kind))
		assert.True(t, page.Has(`.page-head a[href="`+paths.NewItem(kind)+`"]`), "there is no way to add a %s", kind)
	}
}

func TestOtherTeamsRowsCanBeTickedForASet(t *testing.T) {
	t.Parallel()
	s := withClicks(t)
	owner := s.As(s.Person("li", "owner@ads"))
	assert.True(t, owner.Get("/registrations").Has("[name=id]:not([disabled])"), "the row cannot be ticked")
	assert.True(t, !owner.Get("/datasources").Has("[name=id]"), "a source that they cannot edit can be ticked")
}

func TestABulkEditLeavesOtherTeamsItemsOutAndSaysSo(t *testing.T) {
	t.Parallel()
	s := withClicks(t)
	owner := s.As(s.Person("li", "owner@ads"))
	const everyFeature = "/features/bulk?do=owner&all=true"
	owner.Get(everyFeature).Is(http.StatusForbidden).Shows("#refusal", "default")

	s.Published(site.Put(models.Feature, 7, `{"team": "ads", "source_id": 12, "feature_config": {"field": "ad7"}}`))
	page := owner.Get(everyFeature).Shows("#left-out", "1 item").Lacks("#selected", "100231")
	page = page.Submit(forReview, "value", "wang").Is(http.StatusOK)
	expectOps(t, s, page.Path, `feature 7 {"owner":"wang"}`)
}
