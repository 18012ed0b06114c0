package browse_test

import (
	"testing"

	"github.com/featreg/featreg/internal/browse"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// deletionOfClicks publishes a source, a feature and a registration, and plans to delete the source.
func deletionOfClicks(t *testing.T) (*site.Site, browse.Deletion) {
	s := site.New(t)
	s.Published(site.Clicks()...)
	seen := s.View().Catalog.Masked()
	source := seen.Item(models.Ref{Kind: models.Datasource, ID: 12})
	return s, browse.PlanDeletion(seen, []*models.Item{source})
}

func proposeDeletion(t *testing.T, s *site.Site, ops []models.Op) error {
	return assert.ErrorOf(s.Propose(t.Context(), s.Owner, models.Proposal{Title: "Retire clicks", Ops: ops}))
}

func TestACascadeDeletesAllThatReadsThroughASource(t *testing.T) {
	s, deletion := deletionOfClicks(t)
	assert.Len(t, deletion.Dependents, 2)
	assert.Refused(t, proposeDeletion(t, s, deletion.Ops(false)), models.Invalid, "100231")

	s.Published(deletion.Ops(true)...)
	for _, kind := range models.Kinds() {
		assert.Equal(t, s.View().Catalog.Len(kind), 0)
	}
}

func TestACascadeSparesADependentThatItsAuthorDidNotSee(t *testing.T) {
	s, deletion := deletionOfClicks(t)
	s.Published(site.Put(models.Feature, 7, `{"source_id": 12, "feature_config": {"field": "new"}}`))
	assert.Refused(t, proposeDeletion(t, s, deletion.Ops(true)), models.Invalid, "7")
}

func TestACascadeConflictsWithAnEditThatItsAuthorDidNotSee(t *testing.T) {
	s, deletion := deletionOfClicks(t)
	s.Published(site.Put(models.Registration, 500231, `{"key_prefix": "v_"}`))
	assert.Refused(t, proposeDeletion(t, s, deletion.Ops(true)), models.Conflicting, "500231")
}
