package registry_test

import (
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func (s *sharedSite) revert(release models.Release) *models.ChangeDetail {
	s.t.Helper()
	return assert.Must(s.Revert(s.t.Context(), s.Owner, release.Revision))(s.t)
}

func TestRevertingAReleaseOfTheLastDayOnlyTellsConsumers(t *testing.T) {
	s := newSharedSite(t, testkit.SQLite(t), 1)
	release := s.Published(moveTo("broken"))
	s.pass(24 * time.Hour)
	revert := s.approve(s.revert(release), s.platform)
	assert.Equal(t, s.consumers(revert), "rank recent_revert")

	s.pass(time.Second)
	assert.Equal(t, s.consumers(s.revert(release)), "rank asked")
	s.freeze("rank")
	assert.NoError(t, s.publish(revert))
}

func TestARevertThatDoesAnythingElseAsksConsumers(t *testing.T) {
	s := newSharedSite(t, testkit.SQLite(t), 1)
	s.Published(featureOf("platform", 200))
	field := site.Put(models.Feature, 200, `{"feature_config": {"field": "moved"}}`)
	release := s.Published(moveTo("broken"), field, featureOf("platform", 201))
	without := func(feature int64) *models.ChangeDetail {
		amendment := models.Amendment{Version: 1, Drop: []models.Ref{{Kind: models.Feature, ID: feature}}}
		return assert.Must(s.Amend(t.Context(), s.Owner, s.revert(release).ID, amendment))(t)
	}

	assert.Equal(t, s.consumers(s.amend(s.revert(release), moveTo("elsewhere"))), "rank asked")
	assert.Equal(t, s.consumers(s.amend(s.revert(release), featureOf("platform", 202))), "rank asked")
	assert.Equal(t, s.consumers(without(200)), "rank asked")

	words := site.Put(models.Datasource, 1, `{"description": "Moved back"}`)
	assert.Equal(t, s.consumers(s.amend(s.revert(release), words)), "rank recent_revert")
	assert.Equal(t, s.consumers(without(201)), "rank recent_revert") // it keeps an addition
}

func TestARevertOfTheEndOfAnIncidentAsksConsumers(t *testing.T) {
	s := newSharedSite(t, testkit.SQLite(t), 1)
	broken := s.Published(moveTo("broken"))
	ended := s.Shipped(s.revert(broken))
	source := models.Ref{Kind: models.Datasource, ID: 1}
	assert.Equal(t, s.consumers(assert.Must(s.RevertItem(t.Context(), s.Owner, source, broken.Revision))(t)),
		"rank asked")
	again := s.revert(ended)
	assert.Equal(t, s.consumers(again), "rank asked")

	// That one had their consent, like any release, so it can be undone like any.
	assert.Equal(t, s.consumers(s.revert(s.Shipped(again))), "rank recent_revert")
}

func TestTakingAnItemBackIsExemptOnlyAsFarAsItsLastRelease(t *testing.T) {
	s := newSharedSite(t, testkit.SQLite(t), 1)
	settled := s.Published(moveTo("settled"))
	s.Published(featureOf("rank", 101))
	s.pass(48 * time.Hour)
	s.Published(moveTo("broken"))
	backTo := func(revision int64) *models.ChangeDetail {
		source := models.Ref{Kind: models.Datasource, ID: 1}
		return assert.Must(s.RevertItem(t.Context(), s.Owner, source, revision))(t)
	}
	assert.Equal(t, s.consumers(backTo(settled.Revision)), "rank recent_revert")
	assert.Equal(t, s.consumers(backTo(settled.Revision-1)), "rank asked")
}

func TestAdoptingDriftOnlyTellsConsumers(t *testing.T) {
	db := testkit.SQLite(t)
	s := newSharedSite(t, db, 1)
	db.Exec(t, `UPDATE t_feature_datasource SET source_config = '{"clientId": "standby"}'`)
	adopt := func() *models.ChangeDetail { return assert.Must(s.AdoptDrift(t.Context(), s.Owner, nil))(t) }

	assert.Equal(t, s.consumers(assert.Must(s.PutBackDrift(t.Context(), s.Owner, nil))(t)), "rank asked")
	assert.Equal(t, s.consumers(s.amend(adopt(), moveTo("elsewhere"))), "rank asked")

	s.freeze("rank")
	adoption := s.approve(adopt(), s.platform)
	assert.Equal(t, s.consumers(adoption), "rank adopts_drift")
	assert.NoError(t, s.publish(adoption))
}
