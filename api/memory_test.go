package api_test

import (
	"context"
	"errors"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/internal/budget"
	"github.com/featreg/featreg/internal/feed"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// duringAnImport serves a replica with 1 GiB, in which someone else holds all the memory for large work.
// The context ends a call that waits for that memory.
func duringAnImport(t *testing.T) (context.Context, *rest.Server) {
	memory := budget.New(1 << 30)
	s := rest.Serve(t, site.New(t), api.Options{Budget: memory})
	s.Published(site.Clicks()...)
	importer := memory.Request("importer")
	assert.NoError(t, importer.Reserve(t.Context(), 1<<30))
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	t.Cleanup(cancel)
	return ctx, s
}

func TestASmallUploadDoesNotWaitForAnImport(t *testing.T) {
	t.Parallel()
	ctx, s := duringAnImport(t)
	upload := []models.File{{Name: "one.csv", Data: []byte("name,source_id,field\nclicks_1d,12,clk1\n")}}
	plan := assert.Must(s.Client(s.Viewer).PlanFiles(ctx, upload, models.ImportOptions{}))(t)
	assert.Equal(t, plan.Tally.Total(), 1)
}

func TestTheReportOfALargeRouterDoesNotWaitForAnImport(t *testing.T) {
	t.Parallel()
	ctx, s := duringAnImport(t)
	var report models.RouterReport
	report.Name = "ranker"
	for id := range int64(40_000) {
		counts := models.Counts{Calls: 10, Reads: 1000}
		report.Usage = append(report.Usage, models.FeatureCounts{FeatureID: 100_000 + id, Counts: counts})
	}
	assert.NoError(t, s.Client(s.Router).Report(ctx, report))
}

func TestAWatchHoldsNoMemoryForABodyThatItNeverReads(t *testing.T) {
	t.Parallel()
	memory := budget.New(1 << 30)
	registry := site.New(t)
	routerFeed := feed.New(registry.Replica)
	s := rest.Serve(t, registry, api.Options{Budget: memory, Feed: routerFeed})

	address := s.URL + api.Prefix + "/feed/watch?wait=5m&after=" + models.Cursor{}.String()
	brackets := strings.NewReader(strings.Repeat("[", 1<<20))
	watch := assert.Must(http.NewRequestWithContext(t.Context(), http.MethodGet, address, brackets))(t)
	watch.Header.Set("Authorization", "Bearer "+s.Token(s.Router))
	go http.DefaultClient.Do(watch) //nolint:errcheck // it gets no answer, and ends with the test
	testkit.Eventually(t, func() error {
		if routerFeed.Watchers() == 0 {
			return errors.New("the watch has not begun")
		}
		return nil
	})

	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
	defer cancel()
	importer := memory.Request("importer")
	assert.NoError(t, importer.Reserve(ctx, 1<<30))
}

func TestALargeBodyIsTakenWithoutATemporaryFolder(t *testing.T) {
	s := rest.New(t)
	token := s.Token(s.Viewer)
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	body := `{"ops":` + strings.Repeat(" ", 2<<20) + `[]}`
	curl(t, s, token, "POST /plan", body).is(t, http.StatusOK)
}
