package registry_test

import (
	"fmt"
	"sync/atomic"
	"testing"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestAListTakesNoMoreQueriesForMoreApprovedChanges(t *testing.T) {
	t.Parallel()
	s := site.On(t, testkit.SQLite(t), services.Config{})
	s.Published(site.Clicks()...)
	strict := models.Team{Name: models.DefaultTeam, Policy: models.DefaultPolicy()}
	strict.Policy.Replay = true
	assert.Must(s.SaveTeam(t.Context(), s.Admin, strict))(t)

	// This replica runs no jobs, so all its queries are the test's.
	idle := assert.Must(services.Open(t.Context(), services.Config{DatabaseURL: s.DB.URL}))(t)
	t.Cleanup(func() { assert.NoError(t, idle.Close()) })
	var queries atomic.Int64
	count := func(*gorm.DB) { queries.Add(1) }
	callbacks := idle.Replica.DB().Callback()
	assert.NoError(t, callbacks.Query().Register("count", count))
	assert.NoError(t, callbacks.Row().Register("count", count))
	assert.NoError(t, idle.Load(t.Context()))
	list := func() {
		assert.Must(idle.Registry.Changes(t.Context(), s.Viewer, state.ChangeFilter{}, state.Window{}))(t)
	}

	features := int64(0)
	queriesAfterAdding := func(changes int) int64 {
		for range changes {
			features++
			value := fmt.Sprintf(`{"source_id": 12, "feature_config": {"field": "f%d"}}`, features)
			s.Approved(s.Proposed(site.Put(models.Feature, features, value)))
		}
		assert.NoError(t, idle.Replica.Sync(t.Context()))
		list() // a version's edits are read once, and then cached
		queries.Store(0)
		list()
		return queries.Load()
	}
	forOne := queriesAfterAdding(1)
	assert.True(t, forOne > 0, "no query was counted")
	assert.Equal(t, queriesAfterAdding(10), forOne)
}
