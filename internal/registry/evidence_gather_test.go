package registry_test

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"github.com/featreg/featreg/internal/demo"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestTheKeysThatAnAuthorTriedBecomeEvidence(t *testing.T) {
	router := assert.Must(demo.NewRouter(filepath.Join(t.TempDir(), "clients")))(t)
	t.Cleanup(router.Close)
	s := site.On(t, testkit.SQLite(t), services.Config{Trier: router.Try})
	s.Published(site.Clicks()...)
	change := s.Proposed(site.Put(models.Datasource, 12, `{"source_config": {"clientId": "user-profile"}}`))
	proven := func() int { return assert.Must(s.Evidence(t.Context(), s.Viewer, change.ID))(t).Proven }

	assert.NoError(t, s.GatherEvidence(t.Context(), s.Owner, change.ID, models.SampleKeys{}))
	assert.Equal(t, proven(), 0)
	assert.NoError(t, s.GatherEvidence(t.Context(), s.Owner, change.ID, keysOfUser("42")))
	assert.Equal(t, proven(), 1)
}

func TestGatheringEvidenceFailsOnlyWhereThereCouldHaveBeenSome(t *testing.T) {
	keys := keysOfUser("42")
	withoutRouter := site.New(t)
	change := withoutRouter.Proposed(site.Clicks()...)
	assert.NoError(t, withoutRouter.GatherEvidence(t.Context(), withoutRouter.Owner, change.ID, keys))

	down := func(context.Context, models.Trial) (models.TrialAnswer, error) {
		return models.TrialAnswer{}, errors.New("connection refused")
	}
	s := site.On(t, testkit.SQLite(t), services.Config{Trier: down})
	change = s.Proposed(site.Clicks()...)
	assert.Refused(t, s.GatherEvidence(t.Context(), s.Owner, change.ID, keys), models.Unavailable, "connection refused")
	assert.Refused(t, s.GatherEvidence(t.Context(), s.Viewer, change.ID, keys), models.Forbidden)
}

func keysOfUser(uid string) models.SampleKeys {
	var keys models.SampleKeys
	keys.UID = uid
	return keys
}
