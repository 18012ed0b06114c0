package browse_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func effectLines(impact models.Impact) string {
	side := func(read *models.Read) string {
		if read == nil {
			return "nothing"
		}
		return read.Description.String()
	}
	var lines []string
	for _, effect := range impact.Items {
		line := fmt.Sprintf("%s %d: %s -> %s", effect.Kind, effect.ID, side(effect.Before), side(effect.After))
		if effect.Through != nil {
			line += ", through " + effect.Through.Message().String()
		}
		if effect.ChangesKey {
			line += ", KEY"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func TestImpactFollowsEditsDownToEveryRegistration(t *testing.T) {
	s := site.New(t)
	s.Published(append(site.Clicks(),
		site.Put(models.Registration, 500232,
			`{"feature_id": 100231, "key_type": 2, "key_prefix": "d_", "map_func": "double"}`),
		site.Put(models.Registration, 500233, `{"feature_id": 100231, "key_type": 3, "map_func": "double"}`))...)

	for name, test := range map[string]struct {
		ops  []models.Op
		want string
	}{
		"metadata reaches no reader": {ops: []models.Op{site.Put(models.Datasource, 12, `{"name": "clicks"}`)}},
		"key changes come first, then deletes": {
			ops: []models.Op{
				site.Put(models.Datasource, 12, `{"source_config": {"clientId": "new"}}`),
				site.Put(models.Registration, 500233, `{"key_suffix": "_v2"}`),
				site.Delete(models.Registration, 500232),
			},
			want: `registration 500233: HGET 7 clk7 on user-clicks -> HGET 7_v2 clk7 on new, KEY
registration 500232: HGET d_7 clk7 on user-clicks -> nothing
feature 100231: HGET {id} clk7 on user-clicks -> HGET {id} clk7 on new, through data source 12
registration 500231: HGET u_7 clk7 on user-clicks -> HGET u_7 clk7 on new, through data source 12`,
		},
		"a registration that moves is listed once": {
			ops: []models.Op{
				site.Put(models.Feature, 100232, `{"source_id": 12, "feature_config": {"field": "clk30"}}`),
				site.Put(models.Registration, 500231, `{"feature_id": 100232}`),
			},
			want: `feature 100232: nothing -> HGET {id} clk30 on user-clicks
registration 500231: HGET u_7 clk7 on user-clicks -> HGET u_7 clk30 on user-clicks`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			change := s.Proposed(test.ops...)
			sample := models.KeyInput{Key: "7"}
			impact := assert.Must(s.Impact(t.Context(), s.Viewer, change.ID, sample, state.Window{}))(t)
			assert.Equal(t, effectLines(impact), test.want)
			assert.Equal(t, impact.KeyChanges, strings.Count(test.want, "KEY"))
			assert.Equal(t, impact.Features+impact.Registrations, len(impact.Items))
		})
	}
}

func TestImpactIsPagedAndStaysWhatItWasOncePublished(t *testing.T) {
	s := site.New(t)
	s.Published(site.Many(60)...)
	change := s.Proposed(site.Put(models.Datasource, site.FirstSource, `{"source_config": {"clientId": "moved"}}`))
	impactAt := func(actor state.Actor, cursor string) (models.Impact, error) {
		return s.Impact(t.Context(), actor, change.ID, models.KeyInput{}, state.Window{Cursor: cursor, Limit: 4})
	}
	first := assert.Must(impactAt(s.Viewer, ""))(t)
	last := assert.Must(impactAt(s.Viewer, first.Next))(t)
	counts := fmt.Sprint(first.Features, first.Registrations, len(first.Items), len(last.Items), last.Next)
	assert.Equal(t, counts, "3 3 4 2")

	s.Shipped(change)
	s.Published(site.Put(models.Registration, site.FirstRegistration, `{"key_prefix": "later_"}`))
	assert.Equal(t, effectLines(assert.Must(impactAt(s.Viewer, ""))(t)), effectLines(first))

	assert.Refused(t, assert.ErrorOf(impactAt(s.Viewer, "-1")), models.Invalid, "cursor")
	assert.Refused(t, assert.ErrorOf(impactAt(s.Router, "")), models.Forbidden)
}
