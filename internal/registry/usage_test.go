package registry_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func reportReads(t *testing.T, s *site.Site, cursor models.Cursor, usage ...models.FeatureCounts) {
	t.Helper()
	status := models.RouterStatus{RouterIdentity: models.RouterIdentity{Name: "r1"}, Cursor: cursor.String()}
	site.Check(t, s.ReportRouter(t.Context(), s.Router, models.RouterReport{RouterStatus: status, Usage: append([]models.FeatureCounts{}, usage...)}))
}

func readsOf(featureID, reads, misses, errors int64) models.FeatureCounts {
	return models.FeatureCounts{FeatureID: featureID, Counts: models.Counts{Reads: reads, Misses: misses, Errors: errors, Calls: reads, Micros: reads * 500}}
}

// wantChecks expects one problem with the code if there are words to find in it, and else none.
func wantChecks(t *testing.T, s *site.Site, code models.ProblemCode, words string, ops ...models.Op) {
	t.Helper()
	plan, err := s.Plan(t.Context(), s.Owner, ops)
	site.Check(t, err)
	var found []string
	for _, problem := range plan.Checks {
		if problem.Code == code {
			found = append(found, problem.Sentence().String())
		}
	}
	if len(found) != min(1, len(words)) || !strings.Contains(fmt.Sprint(found), words) {
		t.Errorf("the %s checks are %q, want %q", code, found, words)
	}
}

func TestAFeatureIsUnreadOnlyAfterThirtyReportedDays(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		var days atomic.Int64
		s := site.On(t, db, services.Config{Now: func() time.Time { return time.Date(2026, 3, 1+int(days.Load()), 12, 0, 0, 0, time.UTC) }})
		feature := func(id int64) models.Op {
			return site.Put(models.Feature, id, fmt.Sprintf(`{"source_id": 12, "feature_config": {"field": "f%d"}}`, id))
		}
		expect := func(want string) {
			t.Helper()
			var got []string
			for _, id := range []int64{1, 2, 3} {
				usage, _ := s.Usage(t.Context(), s.Viewer, id)
				got = append(got, fmt.Sprint(usage.State, "/", usage.Total.Reads))
			}
			page, err := s.List(t.Context(), s.Viewer, catalog.Query{Kind: models.Feature, Unread: true}, state.Latest, state.Window{})
			if text := fmt.Sprintf("%s %d%s", got, page.Total, models.CodeOf(err)); text != want {
				t.Errorf("on day %d: got %s, want %s", days.Load(), text, want)
			}
		}
		s.Published(site.Clicks()[0], feature(1), feature(2))
		expect("[unknown/0 unknown/0 /0] 0conflict")
		reportReads(t, s, models.Cursor{}, readsOf(2, 5, 0, 0), readsOf(3, 5, 0, 0))
		wantChecks(t, s, models.CodeStillRead, "feature 2: it is still being read, last on 2026-03-01", site.Delete(models.Feature, 1), site.Delete(models.Feature, 2))
		for days.Add(1) <= models.UsageDays {
			reportReads(t, s, models.Cursor{}, readsOf(1, 1, 0, 0))
			site.Check(t, s.SaveUsage(t.Context()))
		}
		days.Add(-1)
		s.Published(feature(3))
		expect("[read/30 read/5 unknown/0] 0")
		reportReads(t, s, models.Cursor{}, readsOf(1, 10, 0, 0))
		days.Add(1)
		expect("[read/40 unread/0 unknown/0] 1")
		site.Check(t, s.SaveUsage(t.Context()))
		expect("[read/40 unread/0 unknown/0] 1")
		wantChecks(t, s, models.CodeStillRead, "feature 1: it is still being read, last on 2026-03-31", site.Delete(models.Feature, 1), site.Delete(models.Feature, 2))
		days.Add(1) // nobody reported yesterday
		expect("[read/39 unknown/0 unknown/0] 0conflict")
	})
}

func TestAReportWithImpossibleCountsIsRefused(t *testing.T) {
	s := site.New(t)
	for _, counts := range []models.FeatureCounts{readsOf(1, -1, 0, 0), readsOf(1, 1, 1, 1), readsOf(1, 1<<50, 0, 0)} {
		report := models.RouterReport{Usage: []models.FeatureCounts{counts}}
		report.Name = "r1"
		if err := s.ReportRouter(t.Context(), s.Router, report); models.CodeOf(err) != models.Invalid {
			t.Errorf("%+v gave %v", counts, err)
		}
	}
}

func TestACanaryIsJudgedOnlyByWhatItChanges(t *testing.T) {
	s := site.New(t)
	s.Published(append(site.Clicks(), site.Put(models.Feature, 2, `{"source_id": 12, "feature_config": {"field": "other"}}`))...)
	reportReads(t, s, models.Cursor{Revision: 1}, readsOf(100231, 1000, 600, 0), readsOf(2, 1000, 0, 0))
	change := s.Approved(s.Proposed(site.Put(models.Registration, 500231, `{"key_prefix": "v_"}`)))
	_, err := s.StartCanary(t.Context(), s.Owner, change.ID, models.NewCanary{Audience: models.Audience{Percent: 100}})
	site.Check(t, err)
	for _, step := range []struct {
		counts models.FeatureCounts
		want   string
	}{
		{readsOf(100231, 1000, 600, 0), ""}, // from before the router had it
		{readsOf(100231, 10, 0, 10), ""},    // too few to tell
		{readsOf(100231, 990, 650, 0), ""},  // as many misses as ever
		{readsOf(2, 1000, 0, 1000), ""},
		{readsOf(100231, 1000, 0, 990), "the error rate of feature 100231 jumped from 0% to 50%"},
	} {
		reportReads(t, s, cursorOf(t, s, change.ID), step.counts)
		rollout, err := s.Rollout(t.Context(), s.Owner, change.ID)
		if site.Check(t, err); rollout.Rollout.Reason.String() != step.want {
			t.Fatalf("after %+v the reason is %q", step.counts, rollout.Rollout.Reason)
		}
	}
}

func TestAChangeIsCheckedAgainstWhatRoutersHave(t *testing.T) {
	template := site.Put(models.Registration, 500231, `{"register_config": {"keyTemplate": "{uid}_{city}"}}`)
	mixed := site.New(t)
	mixed.Published(site.Clicks()...)
	wantChecks(t, mixed, models.CodeNotUnderstood, "read the tables with SQL ignore", template)

	s := site.On(t, testkit.SQLite(t), services.Config{NoSQLRouters: true})
	report := func(name string, files, understands []string) {
		site.Check(t, s.ReportRouter(t.Context(), s.Router, models.RouterReport{RouterStatus: models.RouterStatus{
			RouterIdentity: models.RouterIdentity{Name: name}, ClientFiles: files, Understands: understands,
		}}))
	}
	report("has-it", []string{"user-clicks.json"}, models.Extensions())
	report("does-not-say", nil, models.Extensions())
	wantChecks(t, s, models.CodeNoClientFile, "", site.Clicks()...)
	report("lacks-it", []string{}, models.Extensions())
	wantChecks(t, s, models.CodeNoClientFile, "user-clicks.json, which is missing on the router lacks-it;", site.Clicks()...)
	s.Published(site.Clicks()...)
	wantChecks(t, s, models.CodeNoClientFile, "", site.Put(models.Datasource, 12, `{"description": "an old fault"}`))
	wantChecks(t, s, models.CodeNotUnderstood, "", template)
	report("old", nil, nil)
	wantChecks(t, s, models.CodeNotUnderstood, "keyTemplate, which the router old does not understand", template)
}

func TestTemplatesAndOperatorsAreChecked(t *testing.T) {
	s := site.New(t)
	s.Published(append(site.Clicks(), site.Put(models.Datasource, 12, `{"source_type": 1, "source_config": {"clientId": "c", "tableId": 1}}`))[1:]...)
	rows := site.Put(models.Feature, 100231, `{"feature_config": {"field": "city", "rowFields": "city,score"}}`)
	for config, want := range map[string]string{
		`{"keyTemplate": "{uid}_{from}", "operators": "filter city != {from} | sort score"}`: "",
		`{"keyTemplate": "{did}_{from}"}`: "must hold {uid}",
		`{"keyTemplate": "{uid}_{from"}`:  "brace",
		`{"keyTemplate": "{UID}"}`:        `"{uid}" is meant`,
		`{"keyTemplate": "{uid}{nid}"}`:   "many values of {nid}",
		`{"operators": "sort scor"}`:      "have only city, score",
		`{"operators": "shuffle"}`:        "is not an operator",
	} {
		wantChecks(t, s, models.CodeInvalid, want, rows, site.Put(models.Registration, 500231, `{"register_config": `+config+`}`))
	}
	s.Published(rows, site.Put(models.Registration, 500231, `{"register_config": {"operators": "sort score"}}`))
	wantChecks(t, s, models.CodeInvalid, "have only value", site.Put(models.Feature, 100231, `{"feature_config": {"field": "city"}}`))
	wantChecks(t, s, models.CodeInvalid, "different names", site.Put(models.Feature, 100231, `{"feature_config": {"field": "a", "rowFields": "score,score"}}`))
}
