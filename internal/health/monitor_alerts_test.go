package health

import (
	"testing"
	"time"

	"github.com/featreg/featreg/models"
)

func TestMonitorTellsOfAFlappingValueAgainOnlyAfterARest(t *testing.T) {
	crossed, start := []models.Alert{{Measure: models.MeasureNodeLag, Subject: "node-1"}}, time.Now()
	var told announcedAlerts
	for _, step := range []struct {
		minute int
		alerts []models.Alert
		news   int
	}{{0, crossed, 1}, {30, crossed, 0}, {31, nil, 0}, {40, crossed, 0}, {41, nil, 0}, {45, nil, 0}, {52, crossed, 1}} {
		var news []models.Alert
		if told, news = told.after(step.alerts,
			start.Add(time.Duration(step.minute)*time.Minute)); len(news) != step.news {
			t.Errorf("minute %d: got %v", step.minute, news)
		}
	}
}
