package registry_test

import (
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestAdoptedDriftIsReviewedAndLeavesTheTablesAlone(t *testing.T) {
	s, _ := site.Legacy(t)
	s.Published(site.Put(models.Feature, 100002, `{"name": "clicks_30d", "team": "ads"}`))
	s.DB.Exec(t, editWithSQL)
	before := rows(t, s.DB, "CHECKSUM TABLE t_feature_config EXTENDED")

	assert.Refused(t, assert.ErrorOf(s.AdoptDrift(t.Context(), s.Viewer, nil)), models.Forbidden)
	_, err := s.AdoptDrift(t.Context(), s.Person("outsider", "owner@default"), nil)
	assert.Refused(t, err, models.Forbidden, "ads")
	change := assert.Must(s.AdoptDrift(t.Context(), s.Owner, nil))(t)
	assert.Equal(t, assert.Must(s.AdoptDrift(t.Context(), s.Owner, nil))(t).ID, change.ID)
	_, err = s.Publish(t.Context(), s.Owner, change.ID, models.Publication{})
	assert.Refused(t, err, models.Conflicting, "approvals")
	assert.Equal(t, driftNow(t, s), driftOfEditWithSQL)

	assert.Equal(t, s.Shipped(change).Tally, models.Tally{Added: 1, Changed: 1, Deleted: 1})

	left, _, _ := s.LastDrift(s.Viewer)
	assert.Equal(t, driftLines(left)+driftNow(t, s), "")
	assert.Equal(t, rows(t, s.DB, "CHECKSUM TABLE t_feature_config EXTENDED"), before)
	adopted := item(t, s, models.Feature, 100002)
	assert.Equal(t, adopted.Meta.Name+" "+adopted.Text(models.ColFeatureConfig), `clicks_30d {"field":"clk_31d"}`)
	_, err = s.AdoptDrift(t.Context(), s.Owner, nil)
	assert.Refused(t, err, models.Conflicting, "nothing has drifted")
}

func TestDriftThatBreaksRulesCanBeAdoptedAndPutBack(t *testing.T) {
	s, _ := site.Legacy(t)
	s.DB.Exec(t, `UPDATE t_feature_config SET feature_config = '{broken' WHERE feature_id = 100002;
		DELETE FROM t_feature_datasource WHERE source_id = 2;
		UPDATE t_feature_config SET source_id = 1 WHERE feature_id = 800001`)

	s.Shipped(assert.Must(s.PutBackDrift(t.Context(), s.Owner, []models.Ref{featureRef(800001)}))(t))
	s.Shipped(assert.Must(s.AdoptDrift(t.Context(), s.Owner, nil))(t))

	assert.Equal(t, driftNow(t, s), "")
	faults := []string{"100002 error invalid_json", "200001 error missing_reference", "800001 error missing_reference"}
	for _, want := range faults {
		assert.Contains(t, problems(t, s), want)
	}
}

func TestDriftIsPutBackAfterReview(t *testing.T) {
	db, registerSchema := testkit.Legacy(t)
	s := site.On(t, db, services.Config{RegisterSchema: registerSchema, DriftInterval: time.Hour})
	published := rows(t, s.DB, legacyFeatures)
	s.DB.Exec(t, editWithSQL)

	_, err := s.PutBackDrift(t.Context(), s.Owner, []models.Ref{featureRef(100001)})
	assert.Refused(t, err, models.Conflicting, "100001 has not drifted")
	one := assert.Must(s.PutBackDrift(t.Context(), s.Owner, []models.Ref{featureRef(100009)}))(t)
	assert.Equal(t, driftNow(t, s), driftOfEditWithSQL)
	s.Shipped(one)
	awaitDrift(t, s, strings.Replace(driftOfEditWithSQL, "feature 100009 added\n", "", 1))
	s.Shipped(assert.Must(s.PutBackDrift(t.Context(), s.Owner, nil))(t))

	assert.Equal(t, rows(t, s.DB, legacyFeatures), published)
	assert.Equal(t, driftNow(t, s), "")
	assert.Equal(t, driftNow(t, site.On(t, s.DB, services.Config{})), "")
}

func TestDriftThatMovesAgainVoidsItsSettlement(t *testing.T) {
	s, _ := site.Legacy(t)
	s.DB.Exec(t, editWithSQL)
	adoption := s.Approved(assert.Must(s.AdoptDrift(t.Context(), s.Owner, nil))(t))
	putBack := s.Approved(assert.Must(s.PutBackDrift(t.Context(), s.Owner, nil))(t))

	s.DB.Exec(t, "UPDATE t_feature_config SET feature_desc = 'unreviewed' WHERE feature_id = 100002")

	for _, change := range []*models.ChangeDetail{adoption, putBack} {
		_, err := s.Publish(t.Context(), s.Owner, change.ID, models.Publication{})
		assert.Refused(t, err, models.Conflicting, "100002 was edited with SQL")
	}
}
