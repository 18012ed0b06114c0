package health_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/health"
	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/receiver"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// monitored is a site that judges its thresholds all the time.
func monitored(t *testing.T, db *testkit.Database, limits models.Thresholds) *site.Site {
	config := health.MonitorConfig{Interval: 50 * time.Millisecond, Thresholds: &limits}
	return site.On(t, db, services.Config{Monitor: config})
}

// everyThreshold also turns on the one that is off by default.
func everyThreshold() models.Thresholds {
	limits := models.DefaultThresholds()
	limits.MissRate = 0.5
	return limits
}

func batchReport(load string, at time.Time, low, high int) []byte {
	const report = `{"batch_id": %d, "records_ingested": %d, "duration_ms": 100, "load_id": %q, "at": %q,
		"distributions": {"count": {"bounds": [1], "counts": [%d, %d]}}}`
	return fmt.Appendf(nil, report, at.Unix(), low+high, load, at.Format(time.RFC3339), low, high)
}

func awaitMonitor(t *testing.T, s *site.Site, done func(*models.Monitor) bool) (m *models.Monitor) {
	t.Helper()
	testkit.Eventually(t, func() (err error) {
		m, err = s.Monitor(t.Context(), s.Viewer)
		if err != nil {
			return err
		}
		if !done(m) {
			return fmt.Errorf("the monitor shows %+v", m)
		}
		return nil
	})
	return m
}

func TestMonitorCountsAReportOnceOnAnyReplicaAndKeepsABoundedHistory(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		a, b := monitored(t, db, everyThreshold()), monitored(t, db, everyThreshold())
		awaitMonitor(t, a, (*models.Monitor).IsEmpty)
		assert.True(t, !a.HasMonitor(), "an empty monitor is offered")
		now := time.Now()
		bodies := [][]byte{
			[]byte(`{"batch_id": "least", "records_ingested": 7, "duration_ms": 100, "host": "x"}`),
			[]byte(`{"batch_id": 1}`), []byte("\xff"),
			[]byte(`{"batch_id": 1, "records_ingested": 1, "duration_ms": 1,
				"distributions": {"count": {"bounds": [1], "counts": [1]}}}`),
		}
		for i := 90; i > 0; i-- {
			age := time.Duration(i) * time.Minute
			if i > 45 { // so exactly 45 are within the last hour, even if the minute turns meanwhile
				age += time.Hour
			}
			bodies = append(bodies, batchReport(fmt.Sprint("load", i), now.Add(-age), 9, 1))
		}
		assert.NoError(t, a.TakeReports(t.Context(), slices.Concat(bodies[:50], bodies[:5])))
		assert.NoError(t, b.TakeReports(t.Context(), bodies))

		m := awaitMonitor(t, a, func(*models.Monitor) bool { return true })
		assert.Equal(t, m.Ingestion.Records, 457)
		assert.Equal(t, m.Ingestion.Batches, 46)
		assert.Equal(t, m.Ingestion.Malformed, 3)
		p99 := m.Ingestion.P99Micros
		assert.True(t, p99 >= 100_000 && p99 <= 109_000, "the p99 is %d µs", p99)

		distribution := m.Distributions[0]
		assert.Len(t, distribution.Loads, models.MonitorLoads)
		assert.Equal(t, distribution.Baseline.ID, "load90")
		assert.Equal(t, distribution.Latest().ID, "load1")
		assert.Equal(t, distribution.Latest().Total(), 10)
		assert.True(t, a.HasMonitor(), "the monitor is not offered")
	})
}

func TestMonitorNotifiesOfEachCrossingOnceAcrossReplicas(t *testing.T) {
	db := testkit.SQLite(t)
	hook := receiver.New(t)
	a, b := monitored(t, db, everyThreshold()), monitored(t, db, everyThreshold())
	a.Published(site.Clicks()...)
	endpoint, err := a.AddEndpoint(t.Context(), a.Admin, hook.Endpoint("alerts", models.TopicThresholdCrossed))
	assert.NoError(t, err)
	assert.NoError(t, b.Sync(t.Context()))
	receiver.Notify(t, a.Services, notify.Config{})

	earlier := time.Now().Add(-2 * time.Minute)
	assert.NoError(t, a.TakeReports(t.Context(), [][]byte{
		batchReport("monday", earlier.Add(-time.Minute), 90, 10), batchReport("tuesday", earlier, 50, 50),
		[]byte(`{"batch_id": 1, "records_ingested": 1, "duration_ms": 60000}`),
	}))
	assert.NoError(t, a.ReportNode(t.Context(), a.Router, models.NodeStatus{Name: "node-1", Lag: 100_001}))
	for _, s := range []*site.Site{a, b} { // neither has enough reads alone
		times := models.Latencies{models.LatencyBucket(time.Millisecond): 48, models.LatencyBucket(time.Second): 2}
		report := models.RouterReport{
			Sources: []models.SourceCounts{
				{SourceID: 12, Reads: 50, Misses: 40, Times: times}, {SourceID: 99, Reads: 1},
			},
		}
		report.Name = "router-1"
		assert.NoError(t, s.ReportRouter(t.Context(), s.Router, report))
	}
	var details []string
	for _, request := range hook.Await(5) {
		details = append(details, request.Event().Data.Detail)
	}
	assert.Contains(t, strings.Join(details, "\n"),
		"count has drifted 0.879",
		"p99 of graph batches",
		"node-1 is 100001 messages",
		"p99 of data source 12",
		"data source 12 is 80.0%",
	)

	assert.NoError(t, a.SetBaseline(t.Context(), a.Admin, "count", "tuesday"))
	m := awaitMonitor(t, b, func(m *models.Monitor) bool { return len(m.Alerts) == 4 })
	assert.Len(t, m.Sources, 1)
	assert.Equal(t, m.Sources[0].Calls, 100)
	sent := assert.Must(a.Deliveries(t.Context(), a.Admin, endpoint.ID, "", state.Window{}))(t)
	assert.Equal(t, sent.Total, 5)
}
