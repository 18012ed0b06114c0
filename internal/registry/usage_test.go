package registry_test

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func reportReads(t *testing.T, s *site.Site, cursor models.Cursor, usage ...models.FeatureCounts) {
	t.Helper()
	status := models.RouterStatus{RouterIdentity: models.RouterIdentity{Name: "r1"}, Cursor: cursor.String()}
	report := models.RouterReport{RouterStatus: status, Usage: append([]models.FeatureCounts{}, usage...)}
	assert.NoError(t, s.ReportRouter(t.Context(), s.Router, report))
}

func readsOf(featureID, reads, misses, errors int64) models.FeatureCounts {
	counts := models.Counts{Reads: reads, Misses: misses, Errors: errors, Calls: reads, Micros: reads * 500}
	return models.FeatureCounts{FeatureID: featureID, Counts: counts}
}

func TestAFeatureIsUnreadOnlyAfterThirtyReportedDays(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		var days atomic.Int64
		noon := func() time.Time { return time.Date(2026, 3, 1+int(days.Load()), 12, 0, 0, 0, time.UTC) }
		s := site.On(t, db, services.Config{Now: noon})
		feature := func(id int64) models.Op {
			value := fmt.Sprintf(`{"source_id": 12, "feature_config": {"field": "f%d"}}`, id)
			return site.Put(models.Feature, id, value)
		}
		expect := func(want string) {
			t.Helper()
			var got []string
			for _, id := range []int64{1, 2, 3} {
				usage, _ := s.Usage(t.Context(), s.Viewer, id)
				got = append(got, fmt.Sprint(usage.State, "/", usage.Total.Reads))
			}
			unread := catalog.Query{Kind: models.Feature, Unread: true}
			page, err := s.List(t.Context(), s.Viewer, unread, state.Latest, state.Window{})
			if text := fmt.Sprintf("%s %d%s", got, page.Total, models.CodeOf(err)); text != want {
				t.Errorf("on day %d: got %s, want %s", days.Load(), text, want)
			}
		}
		s.Published(site.Clicks()[0], feature(1), feature(2))
		expect("[unknown/0 unknown/0 /0] 0conflict")
		reportReads(t, s, models.Cursor{}, readsOf(2, 5, 0, 0), readsOf(3, 5, 0, 0))
		deleteBoth := []models.Op{site.Delete(models.Feature, 1), site.Delete(models.Feature, 2)}
		wantChecks(t, s, models.CodeStillRead, "feature 2: it is still being read, last on 2026-03-01", deleteBoth...)
		for days.Add(1) <= models.UsageDays {
			reportReads(t, s, models.Cursor{}, readsOf(1, 1, 0, 0))
			assert.NoError(t, s.SaveUsage(t.Context()))
		}
		days.Add(-1)
		s.Published(feature(3))
		expect("[read/30 read/5 unknown/0] 0")
		reportReads(t, s, models.Cursor{}, readsOf(1, 10, 0, 0))
		days.Add(1)
		expect("[read/40 unread/0 unknown/0] 1")
		assert.NoError(t, s.SaveUsage(t.Context()))
		expect("[read/40 unread/0 unknown/0] 1")
		wantChecks(t, s, models.CodeStillRead, "feature 1: it is still being read, last on 2026-03-31", deleteBoth...)
		days.Add(1) // nobody reported yesterday
		expect("[read/39 unknown/0 unknown/0] 0conflict")
	})
}

func TestAReportWithImpossibleCountsIsRefused(t *testing.T) {
	s := site.New(t)
	for _, counts := range []models.FeatureCounts{readsOf(1, -1, 0, 0), readsOf(1, 1, 1, 1), readsOf(1, 1<<50, 0, 0)} {
		report := models.RouterReport{Usage: []models.FeatureCounts{counts}}
		report.Name = "r1"
		assert.Refused(t, s.ReportRouter(t.Context(), s.Router, report), models.Invalid)
	}
}

func TestACanaryIsJudgedOnlyByWhatItChanges(t *testing.T) {
	s := site.New(t)
	other := site.Put(models.Feature, 2, `{"source_id": 12, "feature_config": {"field": "other"}}`)
	s.Published(append(site.Clicks(), other)...)
	reportReads(t, s, models.Cursor{Revision: 1}, readsOf(100231, 1000, 600, 0), readsOf(2, 1000, 0, 0))
	change := s.Approved(s.Proposed(site.Put(models.Registration, 500231, `{"key_prefix": "v_"}`)))
	_, err := s.StartCanary(t.Context(), s.Owner, change.ID, models.NewCanary{Audience: models.Audience{Percent: 100}})
	assert.NoError(t, err)
	for _, step := range []struct {
		counts models.FeatureCounts
		want   string
	}{
		{counts: readsOf(100231, 1000, 600, 0)}, // from before the router had it
		{counts: readsOf(100231, 10, 0, 10)},    // too few to tell
		{counts: readsOf(100231, 990, 650, 0)},  // as many misses as ever
		{counts: readsOf(2, 1000, 0, 1000)},
		{counts: readsOf(100231, 1000, 0, 990), want: "the error rate of feature 100231 jumped from 0% to 50%"},
	} {
		reportReads(t, s, cursorOf(t, s, change.ID), step.counts)
		rollout, err := s.Rollout(t.Context(), s.Owner, change.ID)
		assert.NoError(t, err)
		if rollout.Rollout.Reason.String() != step.want {
			t.Fatalf("after %+v the reason is %q", step.counts, rollout.Rollout.Reason)
		}
	}
}
