package replay_test

import (
	"testing"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestWithoutRoutersAPanelAsksForNoneIfNoReadIsAltered(t *testing.T) {
	t.Parallel()
	r := newRig(t, testkit.SQLite(t))
	for name, op := range map[string]models.Op{
		"a description": site.Put(models.Feature, 100231, `{"description": "clicks"}`),
		"a feature set": site.Set(1, "ctr_v3", "default", clicks.ID),
	} {
		t.Run(name, func(t *testing.T) {
			change := r.Proposed(op)
			panel := assert.Must(r.Services.Replay.Glance(t.Context(), r.Viewer, change.ID, state.Window{}))(t)
			assert.Equal(t, panel.Summary.String(), r.verdict(change).Summary.String())
			assert.True(t, panel.Advice.IsZero(), "it advises: %s", panel.Advice)
		})
	}
}
