package health

import (
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func TestMonitorTellsOfAFlappingValueAgainOnlyAfterARest(t *testing.T) {
	crossed := []models.Alert{{Measure: models.MeasureNodeLag, Subject: "node-1"}}
	steps := []struct {
		minute int
		alerts []models.Alert
		news   int
	}{
		{minute: 0, alerts: crossed, news: 1},
		{minute: 30, alerts: crossed},
		{minute: 31},
		{minute: 40, alerts: crossed},
		{minute: 41},
		{minute: 45},
		{minute: 52, alerts: crossed, news: 1},
	}
	start := time.Now()
	var told announcedAlerts
	for _, step := range steps {
		now := start.Add(time.Duration(step.minute) * time.Minute)
		var news []models.Alert
		told, news = told.with(step.alerts, now)
		assert.True(t, len(news) == step.news, "minute %d: got %v", step.minute, news)
	}
}
