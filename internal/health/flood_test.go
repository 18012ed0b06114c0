package health_test

import (
	"fmt"
	"testing"

	"github.com/featreg/featreg/internal/fleet"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func TestAFloodOfReportsIsCountedWithoutStoringEveryID(t *testing.T) {
	t.Parallel()
	s := newTraffic(t, testkit.SQLite(t), 1)
	s.onSource12(1)
	const reports = 11_000
	rows := []models.ItemCounts{{ID: 1, Outcomes: calls(0, 0)}}
	for id := range reports {
		counts := &models.ReadCounts{ID: fmt.Sprint(id), Features: rows}
		s.Count(t.Context(), fleet.Report{View: s.View(), Router: "r1", Counts: counts})
	}
	assert.NoError(t, s.SaveReads(t.Context()))
	assert.Equal(t, readsIn(t, s.Site, feature(1), models.ByMinute), []int64{10 * reports})
	var stored int64
	assert.NoError(t, s.Replica.DB().WithContext(t.Context()).Table("featreg_counted_reports").Count(&stored).Error)
	assert.True(t, stored < reports, "%d ids are stored", stored)
}
