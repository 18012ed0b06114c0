package web_test

import (
	"net/http"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestThePreviewFollowsEachRuleOfKeys(t *testing.T) {
	s := withClicks(t)
	s.Published(site.Put(models.Datasource, 4, `{"source_type": 4, "source_config": {"personasType": 1}}`))
	form := s.As(s.Owner).Get("/register?parent=12").
		Submit(refresh, "feature.feature_config.field", "f", "registration.key_prefix", "n_", "key", "9")
	form.Shows("#preview-read", "HGET n_9 f on user-clicks").Shows("#outcome", "user-clicks.json")

	nid := form.Submit(refresh, "registration.key_type", "9", "registration.register_config.dyprefix", "entitytype1_")
	nid.Submit(refresh, "entity_type", "3").Shows("#preview-id", "3_n_9")
	nid.Submit(refresh, "registration.key_suffix", "vector").Submit(refresh, "bucket", "5").
		Shows("#preview-id", "n_5vector")
	form.Submit(refresh, "registration.register_config.keyTemplate", "{uid}:{city}").
		Submit(refresh, "sample.city", "2").Shows("#preview-id", "n_9:2")
	form.Submit(refresh, "feature.source_id", "4").Shows("#preview-read", "ask FaceTagADSvc for f of wimein_9").
		Shows(`[id="f-registration.key_prefix-notes"]`, "persona features normally have none")
}

func TestCopyingAFeatureShowsTheOriginalAsALookAlike(t *testing.T) {
	s := withClicks(t)
	form := s.As(s.Owner).Get("/features/100231").Follow(`a:contains("Copy this feature")`).
		Shows("#look-alikes", "clicks_7d", "same field of the same source")
	form = form.Submit(refresh,
		"feature.name", "clicks_14d", "feature.feature_config.field", "clk14", "registration.map_func", "duoble")
	form.Shows("#look-alikes", "is similar").
		Shows(`[id="f-registration.map_func-notes"]`, `no registration uses the map_func "duoble"`)

	change := changeAt(t, s, form.Submit(forReview).Is(http.StatusOK).Path)
	feature, registration := change.Edits[0].After, change.Edits[1].After
	assert.Equal(t, change.Title, "Register a feature (clicks_14d)")
	assert.Equal(t, feature.ID, 100232)
	assert.Equal(t, feature.Int(models.ColSourceID), 12)
	assert.Equal(t, registration.Int(models.ColFeatureID), feature.ID)
	assert.Equal(t, registration.Text(models.ColKeyPrefix), "u_")
}

func TestALocalFillIsOnlyARegistration(t *testing.T) {
	s := pages.New(t)
	form := s.As(s.Owner).Get("/register").
		Submit(refresh, "origin", "local", "feature.name", "cross_city", "registration.map_func", "Loader")
	form.Shows("#preview-read", "runs the loader Loader")
	edits := changeAt(t, s, form.Submit(forReview).Is(http.StatusOK).Path).Edits
	if len(edits) != 1 || !edits[0].After.IsLocalFill(s.Assumptions()) || edits[0].After.Meta.Name != "cross_city" {
		t.Errorf("got %d edits, the first to %s", len(edits), edits[0].After.AppendJSON(nil))
	}
}

func TestEachStepOfARefusedRegistrationShowsItsOwnProblem(t *testing.T) {
	s := pages.New(t)
	s.As(s.Owner).Get("/register").
		Submit(forReview, "datasource.source_config.clientId", "a/b").Is(http.StatusUnprocessableEntity).
		Shows("#store", "cannot hold a slash").Shows("#feature .problems", `"field" is required`).
		Shows("#registration .problems", "map_func").
		Shows("#preview-read", "HGET 42 {field} on a/b")
}
