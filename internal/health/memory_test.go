package health_test

import (
	"encoding/json"
	"fmt"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/heap"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// peakLiveMiB returns the most that any collection during work found in use.
func peakLiveMiB(work func()) int {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	peak := 0
	for {
		metrics.Read(sample)
		peak = max(peak, int(sample[0].Value.Uint64()>>20))
		select {
		case <-done:
			return peak
		case <-time.After(time.Millisecond):
		}
	}
}

func TestTheMonitorHoldsOneSourcesHistoryAtATime(t *testing.T) {
	const sources = 150
	s := site.New(t)
	times := models.Latencies{}
	for bucket := range models.LatencyBucket(24 * time.Hour) {
		times[bucket] = 1
	}
	var ops []models.Op
	for id := int64(1); id <= sources; id++ {
		source := fmt.Sprintf(`{"source_type": 3, "source_config": {"clientId": "c%d"}}`, id)
		ops = append(ops, site.Put(models.Datasource, id, source))
		history := map[int64]models.SourceCounts{}
		for ago := range int64(models.MonitorMinutes) {
			history[s.Now().Unix()/60-ago] = models.SourceCounts{SourceID: id, Reads: 1, Times: times}
		}
		const insert = `INSERT INTO featreg_monitor (series, name, history, saved_at, stamp)
			VALUES ('source', ?, ?, 1, 's')`
		encoded := assert.Must(json.Marshal(history))(t)
		s.DB.Exec(t, insert, fmt.Sprint(id), string(encoded))
	}
	s.Published(ops...)

	before := heap.LiveMiB()
	var monitor *models.Monitor
	var err error
	peak := peakLiveMiB(func() { monitor, err = s.Monitor(t.Context(), s.Viewer) })
	assert.NoError(t, err)
	assert.Equal(t, len(monitor.Sources), sources)
	if peak-before > 25 {
		t.Errorf("it took %d MiB", peak-before)
	}
}

func TestHugeCountsDoNotKeepOthersFromBeingSaved(t *testing.T) {
	t.Parallel()
	s := site.New(t)
	s.Published(site.Clicks()...)
	usage := make([]models.FeatureCounts, models.MaxReportedFeatures)
	for i := range usage {
		usage[i] = models.FeatureCounts{FeatureID: 100231, Counts: models.Counts{Reads: models.MaxCount}}
	}
	report := models.RouterReport{Usage: usage}
	report.Name = "r1"
	for range 2 {
		assert.NoError(t, s.ReportRouter(t.Context(), s.Router, report))
		assert.NoError(t, s.SaveUsage(t.Context()))
	}
	assert.Equal(t, assert.Must(s.Usage(t.Context(), s.Viewer, 100231))(t).State, models.UsageRead)
}
