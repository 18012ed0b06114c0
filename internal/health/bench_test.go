//go:build unix

package health_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	assert.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// rowsOf makes up the JSON of one report's rows for 5,000 items, from an id on.
func rowsOf(b *testing.B, first int64) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	rows := make([]models.ItemCounts, 5000)
	for i := range rows {
		calls := 1 + random.Int64N(3000)
		reads := calls * (1 + random.Int64N(100))
		outcomes := models.Outcomes{Reads: reads, Misses: random.Int64N(reads), Calls: calls, EmptyCalls: calls / 10}
		rows[i] = models.ItemCounts{ID: first + int64(i), Outcomes: outcomes, Micros: 900 * calls}
	}
	return assert.Must(json.Marshal(rows))(b)
}

// BenchmarkFleetReports takes one simulated minute for each operation: 200 routers each report 5,000 features four
// times over HTTP, and the replica saves, judges and folds. The CPU includes SQLite's and the senders'.
func BenchmarkFleetReports(b *testing.B) {
	features := fmt.Sprintf(`"features":%s`, rowsOf(b, site.FirstFeature))
	both := fmt.Sprintf(`%s,"registrations":%s`, features, rowsOf(b, site.FirstRegistration))
	b.Run("features", func(b *testing.B) { benchmarkFleet(b, features) })
	b.Run("and-registrations", func(b *testing.B) { benchmarkFleet(b, both) })
}

func benchmarkFleet(b *testing.B, rows string) {
	var saves atomic.Int64
	now := func() time.Time {
		return time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(saves.Load()) * savePeriod)
	}
	s := site.On(b, testkit.SQLite(b), services.Config{Now: now})
	s.Published(site.Many(5000)...)
	server := rest.Serve(b, s, api.Options{})
	token := s.Token(s.Router)
	report := func(router int) {
		head := fmt.Appendf(nil, `{"name":"r%d","counts":{"id":"%d",`, router, saves.Load())
		body := io.MultiReader(bytes.NewReader(head), strings.NewReader(rows), strings.NewReader("}}"))
		url := server.URL + "/api/v1/feed/report"
		request := assert.Must(http.NewRequestWithContext(b.Context(), http.MethodPost, url, body))(b)
		request.ContentLength = int64(len(head) + len(rows) + len("}}"))
		request.Header.Set("Authorization", "Bearer "+token)
		request.Header.Set("Content-Type", "application/json")
		response, err := http.DefaultClient.Do(request)
		assert.NoError(b, err)
		defer response.Body.Close()
		assert.Equal(b, response.StatusCode, http.StatusNoContent)
	}
	const savesPerReport = int(reportPeriod / savePeriod)
	minute := func(routers int) {
		for save := range int(time.Minute / savePeriod) {
			for router := save % savesPerReport; router < routers; router += savesPerReport {
				report(router)
			}
			saves.Add(1)
			assert.NoError(b, s.WatchReads(b.Context()))
			if routers > 1 && save%savesPerReport == 0 {
				assert.NoError(b, s.SaveUsage(b.Context()))
			}
		}
		assert.NoError(b, s.TidyReads(b.Context()))
	}
	for range 31 { // fills the baselines
		minute(1)
	}
	before := cpuTime(b)
	for b.Loop() {
		minute(200)
	}
	b.ReportMetric((cpuTime(b)-before).Minutes()/float64(b.N), "cores")

	// An hour's rows are a little larger than a minute's, and there are 720 of them beside 360 minutes.
	var hour float64
	const query = "SELECT SUM(LENGTH(counts)) FROM featreg_read_counts WHERE span = 3600 AND started_at = ?"
	db := s.Replica.DB().WithContext(b.Context())
	saves.Add(int64(10 * time.Minute / savePeriod))
	assert.NoError(b, s.TidyReads(b.Context()))
	assert.NoError(b, db.Raw(query, now().Truncate(24*time.Hour).UnixMilli()).Scan(&hour).Error)
	periods := float64(models.HealthHoursKept/time.Hour + models.HealthMinutesKept/time.Minute)
	b.ReportMetric(hour/(1<<10), "KiB/hour")
	b.ReportMetric(hour*periods/(1<<20), "MiB-kept")
}
