package web_test

import (
	"testing"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestEveryFormThatStagesWarnsOfAGap(t *testing.T) {
	const gap = "reads find nothing"
	s := withClicks(t)
	newKey := site.Put(models.Registration, 500231, `{"key_prefix": "v_"}`)
	newFeature := site.Put(models.Feature, 100232, `{"source_id": 12, "feature_config": {"field": "ord7"}}`)
	newRegistration := site.Put(models.Registration, 500232,
		`{"feature_id": 100232, "key_type": 1, "map_func": "double"}`)
	change := s.Approved(s.Proposed(fleet.SetField("clk14"), newKey, newFeature, newRegistration))

	page := s.As(s.Owner).Get(paths.Change(change.ID)).
		Shows("#stages", gap, "HGET u_42 clk14").Shows("#canary", gap).Shows("#schedule", gap)
	assert.True(t, !page.Has("input[name=staged][checked]"), "stages are chosen although they open a gap")

	harmless := s.Approved(s.Proposed(newFeature, newRegistration))
	s.As(s.Owner).Get(paths.Change(harmless.ID)).Lacks("#rollout", gap)
}

func TestALaterStageShowsItsCanaryAndWhatStopsIt(t *testing.T) {
	s := withClicks(t)
	change := s.Approved(s.Proposed(fleet.SetField("clk14"), newPrefix("v_")))
	status := models.RouterStatus{RouterIdentity: models.RouterIdentity{Name: "r1"}}
	assert.NoError(t, s.ReportRouter(t.Context(), s.Router, models.RouterReport{RouterStatus: status}))
	rest := s.As(s.Owner).Get(paths.Change(change.ID)).
		Submit("#start-canary", "percent", "100", "staged", "true").Shows("#rollout-state", "reads find nothing").
		Submit("#promote").Follow("#next-stage a").Shows("#rollout-state", "Scheduled", "serve it already: 100%")

	s.Shipped(assert.Must(s.Revert(t.Context(), s.Owner, 2))(t))
	const undone = "100231 is no longer as an earlier stage left it"
	rest.Follow(`.tabs a`).Shows("#status-panel", undone).Shows("#halted", undone)
}
