package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/web"
)

// reporter is a router that reports its counts, on a clock of the test's.
type reporter struct {
	t       *testing.T
	site    *site.Site
	passed  atomic.Int64
	reports int
}

const reportPeriod = 15 * time.Second

// newReporter opens a site whose clock is ahead of another by the time that the reports have taken.
func newReporter(t *testing.T, clock func() time.Time) *reporter {
	r := &reporter{t: t}
	now := func() time.Time { return clock().Add(time.Duration(r.passed.Load())) }
	r.site = site.On(t, testkit.SQLite(t), services.Config{Now: now})
	return r
}

// run sends the same counts again and again.
func (r *reporter) run(length time.Duration, counts models.ReadCounts) {
	for range length / reportPeriod {
		r.passed.Add(int64(reportPeriod))
		r.reports++
		counts.ID = fmt.Sprint(r.reports)
		report := models.RouterReport{Counts: &counts}
		report.Name = "r2"
		assert.NoError(r.t, r.site.Sync(r.t.Context()))
		assert.NoError(r.t, r.site.ReportRouter(r.t.Context(), r.site.Router, report))
		assert.NoError(r.t, r.site.WatchReads(r.t.Context()))
		assert.NoError(r.t, r.site.TidyReads(r.t.Context()))
	}
}

// readsOf is 100 calls for each of some items, of which some miss.
func readsOf(misses int64, ids ...int64) (rows []models.ItemCounts) {
	for _, id := range ids {
		outcomes := models.Outcomes{Reads: 100, Misses: misses, Calls: 100, EmptyCalls: misses}
		rows = append(rows, models.ItemCounts{ID: id, Outcomes: outcomes})
	}
	return rows
}

// withOutage has features and registrations 1 to 4, all in one set. Nobody reads 4, and 1 has a source of its own.
// Revision 2, at 12:10 UTC, darkens the source of 2 and 3.
func withOutage(t *testing.T) *pages.Server {
	router := newReporter(t, func() time.Time { return time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC) })
	source := func(id int64, name string) models.Op {
		const value = `{"name": %q, "source_type": 3, "source_config": {"clientId": %[1]q}}`
		return site.Put(models.Datasource, id, fmt.Sprintf(value, name))
	}
	ops := []models.Op{source(11, "items"), source(12, "profiles")}
	for id := int64(1); id <= 4; id++ {
		const feature = `{"name": "f%d", "source_id": %d, "feature_config": {"field": "f%[1]d"}}`
		const registration = `{"feature_id": %d, "register_type": 0, "key_type": 1, "key_prefix": "u_",
			"map_func": "double", "register_config": {}}`
		ops = append(ops,
			site.Put(models.Feature, id, fmt.Sprintf(feature, id, min(10+id, 12))),
			site.Put(models.Registration, id, fmt.Sprintf(registration, id)))
	}
	router.site.Published(append(ops, site.Set(1, "ctr", "rank", 4, 1, 2, 3))...)
	counts := func(misses int64) models.ReadCounts {
		rows := append(readsOf(5, 1), readsOf(misses, 2, 3)...)
		return models.ReadCounts{Features: rows, Registrations: rows, Sets: readsOf(misses/2, 1)}
	}
	router.run(10*time.Minute, counts(0))
	router.site.Published(site.Put(models.Datasource, 12, `{"source_config": {"clientId": "half-copied"}}`))
	router.run(2*time.Minute, counts(100))
	return pages.Serve(t, router.site, web.Options{})
}

func TestHomeLeadsFromAnOutageToItsRevert(t *testing.T) {
	t.Parallel()
	s := withOutage(t)
	owner := s.As(s.Owner)
	home := owner.Get(paths.Home).Shows("#unwell", "2 features on profiles", "ctr", "Suspect: Revision 2")
	assert.Len(t, home.Texts("#unwell li"), 1)
	link := home.Document.Find("#unwell a.revert").AttrOr("href", "")

	revert := owner.Get(link).Is(http.StatusOK).
		Shows("#edits .before", "half-copied").Shows("#edits .after", "profiles")
	viewed := s.As(s.Viewer).Get(link).Shows("#not-yours", "default")
	assert.True(t, !viewed.Has("#revert"), "a viewer is offered the revert")
	open := state.ChangeFilter{Statuses: models.OpenStatuses()}
	assert.Equal(t, assert.Must(s.Changes(t.Context(), s.Viewer, open, state.Window{}))(t).Total, 0)

	change := expectOps(t, s, revert.Submit("#revert").Path, `datasource 12 {"source_config":{"clientId":"profiles"}}`)
	owner.Get(link).Shows(".already-open", "owner has already opened change 3")
	s.Shipped(change)
	owner.Get(link).Shows("#undone", "Nothing of this release is left")
}

func TestEachKindIsChartedWithWhatTouchedItInTheReadersZone(t *testing.T) {
	t.Parallel()
	s := withOutage(t)
	viewer := s.As(s.Viewer)
	viewer.Get(paths.Account).Submit("#time-zone button", "zone", "Asia/Shanghai")
	for _, path := range []string{"/features/2", "/registrations/2", "/featuresets/1", "/datasources/12"} {
		page := viewer.Get(path).Shows("#health header", "Unwell").Shows("#unwell", "Revision 2").
			Shows("#health .touches li:first-child", "01-01 20:10", "Revision 2", "data source 12")
		assert.True(t, page.Has(`#health svg a[href="/releases/2"]`), "%s has no mark on its chart", path)
	}
	minutes := viewer.Get("/features/2").Texts("#health g title")
	assert.Contains(t, minutes[5], "01-01 20:05 · 400 reads, 0 misses")
	assert.Contains(t, minutes[11], "01-01 20:11 · 400 reads, 400 misses")
	hours := viewer.Get("/features/2?period=30d").Texts("#health g title")
	assert.Len(t, hours, 1)
	assert.Contains(t, hours[0], "01-01 20:00 · ")

	steady := viewer.Get("/features/1").Shows("#health header", "Steady").Lacks("#health", "Revision 2")
	assert.True(t, !steady.Has("#unwell"), "another source's outage shows")
	unread := viewer.Get("/features/4").Shows("#health", "Unknown", "nothing says that it works")
	assert.True(t, !unread.Has("#health svg"), "no reads are charted")
	assert.True(t, !viewer.Get("/features/2?revision=1").Has("#health"), "the past has today's health")
}

func TestListsAndMembersSortByHealth(t *testing.T) {
	t.Parallel()
	s := withOutage(t)
	viewer := s.As(s.Viewer)
	for _, path := range []string{"/features", "/registrations", "/featuresets/1"} {
		link := viewer.Get(path).Document.Find(`th a[href*="sort=health"]`).AttrOr("href", "")
		address, _, _ := strings.Cut(link, "#")
		page := viewer.Get(address).Shows("tbody tr:nth-child(3) .health", "5.00% miss")
		assert.Equal(t, page.Texts("td.label .title"), []string{"f2", "f3", "f1", "f4"})
		assert.Equal(t, page.Texts("td.health .badge"), []string{"Unwell", "Unwell", "Steady", "Unknown"})
	}
	assert.True(t, !viewer.Get("/features?revision=1").Has("td.health"), "the past has today's health")
}

func TestAFeatureThatNeverFindsAValueDoesNotLookSteady(t *testing.T) {
	t.Parallel()
	router := newReporter(t, time.Now)
	router.site.Published(site.Clicks()...)
	router.run(time.Minute, models.ReadCounts{Features: readsOf(100, 100231)})
	viewer := pages.Serve(t, router.site, web.Options{}).As(router.site.Viewer)
	viewer.Get("/features").Shows("td.health", "No values", "100.00% miss")
}

func TestHistoryPagesFilterAndGoUpstream(t *testing.T) {
	t.Parallel()
	s := withOutage(t)
	const ofAds = `{"team": "ads", "source_type": 3, "source_config": {"clientId": "x"}}`
	s.Published(site.Put(models.Datasource, 13, ofAds))
	viewer := s.As(s.Viewer)
	viewer.Get("/featuresets/1").Shows("#history li:first-child", "Upstream: data source 12", "half-copied")
	viewer.Get("/featuresets/1?own_history=true").Lacks("#history", "Upstream")

	viewer.Get(paths.Account).Submit("#time-zone button", "zone", "Asia/Shanghai")
	list := viewer.Get(paths.Releases).Shows("#releases", "3 results")
	list.Submit("#filter", "team", "ads").Shows("#releases", "1 result", "Revision 3")
	list.Submit("#filter", "featureset", "ctr", "since", "2030-01-01T20:05").
		Shows("#releases", "1 result", "Revision 2")
	list.Submit("#filter", "until", "2030-01-01T19:00").Shows("#releases", "Nothing matches")
	refused := list.Submit("#filter", "featureset", "nothing").Shows("#refusal", `"nothing"`)
	assert.Equal(t, refused.Value("featureset"), "nothing")
}
