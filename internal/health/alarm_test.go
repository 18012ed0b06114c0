package health_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/catalog"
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

// inTime leaves five seconds of the promised minute for another replica's turn, and for sending.
const inTime = 55 * time.Second

func TestFeaturesThatGoDarkAreAnnouncedOnceWithTheirRelease(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := newTraffic(t, db, 2)
		s.onSource12(78)
		s.Published(
			site.Put(models.Registration, 500, `{"feature_id": 2, "key_type": 1, "map_func": "double"}`),
			site.Set(1, "ctr_v3", "rank", 500))
		s.run(3 * time.Minute)

		var typos []models.Op
		for id := int64(1); id <= 36; id++ {
			typos = append(typos, site.Put(models.Feature, id, fmt.Sprintf(`{"feature_config": {"field": "g%d"}}`, id)))
			s.second[feature(id)] = calls(10, 0)
		}
		release := s.Published(typos...)
		s.Published(site.Put(models.Feature, 1, `{"description": "Only words"}`))
		s.run(inTime)
		assert.Len(t, s.told(), 1)
		assert.Equal(t, assert.Must(s.replicas[1].Unwell(t.Context(), s.Viewer, "", state.Window{}))(t).Total, 36)

		receiver.Notify(t, s.Services, notify.Config{PublicURL: "https://featreg.example"})
		event := s.hook.Await(1)[0].Event()
		assert.Equal(t, event.Type, models.TopicThresholdCrossed)
		assert.Equal(t, event.Data.Teams, []string{"profile", "rank"})
		assert.Equal(t, event.Data.Items[0], feature(1))
		assert.Len(t, event.Data.Items, 36)
		assert.Equal(t, event.Data.Revision, release.Revision)
		assert.Equal(t, event.Data.URL, "https://featreg.example/releases/3/revert")
		assert.Contains(t, event.Data.Detail,
			"the miss rate of feature 1 jumped from 10% to", "(and 35 more)", "release 3")

		ofRank := assert.Must(s.Unwell(t.Context(), s.Viewer, "rank", state.Window{}))(t)
		assert.Equal(t, fmt.Sprint(ofRank.Total, ofRank.Items[0].ID, ofRank.Items[0].Sets), "1 2 [ctr_v3]")
		set := assert.Must(s.ItemHealth(t.Context(), s.Viewer, models.Ref{Kind: models.FeatureSet, ID: 1}, "minute"))(t)
		assert.Equal(t, set.State, models.HealthUnwell)
		assert.Equal(t, set.Marks[len(set.Marks)-1].Revision, release.Revision)
	})
}

func TestASourceThatFailsEveryReadMakesOneMessageAndSoDoesItsRecovery(t *testing.T) {
	t.Parallel()
	s := newTraffic(t, testkit.SQLite(t), 1)
	s.onSource12(3)
	seldom := func(errors int64) {
		s.pending[feature(3)] = models.Outcomes{Reads: 4, Errors: errors, Calls: 4, EmptyCalls: errors}
	}
	delete(s.second, feature(3))
	run := func(length time.Duration, errors int64) {
		for range length / reportPeriod {
			seldom(errors)
			s.run(reportPeriod)
		}
	}
	run(5*time.Minute, 0)
	s.Published(site.Put(models.Feature, 1, `{"feature_config": {"field": "innocent"}}`))
	run(3*time.Minute, 0)
	s.second[feature(1)], s.second[feature(2)] = calls(0, 10), calls(0, 10)
	run(40*time.Minute, 4) // longer than a baseline
	assert.Len(t, s.told(), 1)
	assert.Contains(t, s.toldLines(), "the error rate of feature 1 jumped from 0% to", "no release or drift")
	assert.Equal(t, s.told()[0].Path, "/datasources/12")
	assert.Equal(t, assert.Must(s.Unwell(t.Context(), s.Viewer, "", state.Window{}))(t).Total, 3)

	s.second[feature(1)], s.second[feature(2)] = calls(1, 0), calls(2, 0)
	run(7*time.Minute, 0)
	assert.Len(t, s.told(), 2)
	assert.Contains(t, s.toldLines(), "threshold.recovered [profile] feature 1 is read as usual again (and 2 more)")
	assert.Equal(t, assert.Must(s.Unwell(t.Context(), s.Viewer, "", state.Window{}))(t).Total, 0)

	s.second[feature(2)] = calls(0, 10) // most of its last half hour was like this
	s.run(inTime)
	assert.Len(t, s.told(), 3)
}

func TestASecondFaultOnASourceIsNews(t *testing.T) {
	t.Parallel()
	s := newTraffic(t, testkit.SQLite(t), 1)
	s.onSource12(3)
	s.run(3 * time.Minute)
	for id := range int64(2) {
		s.second[feature(2+id)] = calls(10, 0)
		s.run(inTime)
		assert.Len(t, s.told(), 1+int(id))
		assert.Equal(t, s.told()[id].Items, []models.Ref{feature(2 + id)})
	}
	query := catalog.Query{Kind: models.Feature, Sort: catalog.ByHealth}
	var order []int64
	for _, item := range assert.Must(s.List(t.Context(), s.Viewer, query, state.Latest, state.Window{}))(t).Items {
		order = append(order, item.ID)
	}
	assert.Equal(t, order, []int64{2, 3, 1})
}

func TestARegistrationWhosePrefixOrConversionGoesWrongIsNamed(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		edit  string
		after models.Outcomes
		want  string
	}{
		{edit: `{"key_prefix": "v_"}`, after: calls(10, 0), want: "the miss rate of registration 500231"},
		{
			edit:  `{"map_func": "long"}`,
			after: models.Outcomes{Reads: 10, Unconvertible: 10, Calls: 10, EmptyCalls: 10},
			want:  "the rate of failed conversions of registration 500231",
		},
	} {
		s := newTraffic(t, testkit.SQLite(t), 1)
		s.Published(site.Clicks()...)
		s.second[feature(100231)] = models.Outcomes{Reads: 500, Calls: 500} // through other registrations too
		s.second[registration(500231)] = calls(0, 0)
		s.run(3 * time.Minute)
		s.Published(site.Put(models.Registration, 500231, c.edit))
		s.second[registration(500231)] = c.after
		s.run(inTime)
		assert.Len(t, s.told(), 1)
		assert.Contains(t, s.toldLines(), c.want, "the suspect is release 2")
	}
}

func TestDriftIsASuspectAndAMark(t *testing.T) {
	t.Parallel()
	s := newTraffic(t, testkit.SQLite(t), 1)
	s.onSource12(1)
	s.run(3 * time.Minute)
	published := s.View().Catalog
	source := models.Ref{Kind: models.Datasource, ID: 12}
	assert.NoError(t, s.NoteDrift(t.Context(), []models.Edit{models.EditOf(published.Unmasked(source), nil)}))
	found := s.now()
	s.second[feature(1)] = calls(0, 10)
	s.run(inTime)
	assert.NoError(t, s.NoteDrift(t.Context(), nil)) // it was put back
	assert.Contains(t, s.toldLines(), "the suspect is an edit of data source 12 with SQL")
	marks := assert.Must(s.ItemHealth(t.Context(), s.Viewer, feature(1), models.ByHour))(t).Marks
	assert.Len(t, marks, 2)
	assert.True(t, marks[1].Drift && marks[1].Item == source && marks[1].At.Equal(found), "got %+v", marks[1])
}

func TestASourcesOwnThresholdAddsNoSecondMessageToAnAlert(t *testing.T) {
	t.Parallel()
	s := newTraffic(t, testkit.SQLite(t), 1)
	s.onSource12(1)
	s.run(3 * time.Minute)
	s.second[feature(1)] = calls(10, 0)
	s.run(inTime)
	slow := models.Latencies{models.LatencyBucket(time.Second): 100}
	report := models.RouterReport{Sources: []models.SourceCounts{{SourceID: 12, Reads: 100, Misses: 100, Times: slow}}}
	report.Name = "r1"
	monitor := health.MonitorConfig{Interval: 50 * time.Millisecond, Thresholds: new(everyThreshold())}
	quick := services.Config{Now: s.now, Monitor: monitor}
	assert.NoError(t, site.On(t, s.DB, quick).ReportRouter(t.Context(), s.Router, report))
	testkit.Eventually(t, func() error { // the two thresholds are judged together
		if told := s.toldLines(); !strings.Contains(told, "the p99 of data source 12") {
			return errors.New(told)
		}
		return nil
	})
	assert.NotContains(t, s.toldLines(), "the miss rate of data source 12")
}

func TestAStoreThatHasFailedEveryReadFromTheFirstIsAnnounced(t *testing.T) {
	t.Parallel()
	s := newTraffic(t, testkit.SQLite(t), 2)
	s.Published(site.Clicks()...)
	s.Published(site.Put(models.Feature, 1, `{"name": "f1", "source_id": 12, "feature_config": {"field": "f1"}}`))
	s.second[feature(1)] = calls(0, 10)
	s.second[feature(100231)] = calls(10, 0) // any miss rate can be normal
	s.run(inTime)
	assert.Len(t, s.told(), 1)
	assert.Equal(t, s.told()[0].Items, []models.Ref{feature(1)})
	assert.Contains(t, s.toldLines(), "the error rate of feature 1 jumped from 0% to 100%", "the suspect is release 2")

	s.run(3 * time.Minute)
	assert.Len(t, s.told(), 1)
	s.second[feature(1)] = calls(7, 0)
	s.run(time.Minute)
	assert.Len(t, s.told(), 2)
	assert.Contains(t, s.toldLines(), "feature 1 is read as usual again")
}

func TestASourceThatIsAlwaysSparseRaisesNoAlertByDefault(t *testing.T) {
	t.Parallel()
	s := monitored(t, testkit.SQLite(t), models.DefaultThresholds())
	s.Published(site.Clicks()...)
	quick := models.Latencies{models.LatencyBucket(time.Millisecond): 1000}
	sparse := models.SourceCounts{SourceID: 12, Reads: 1000, Misses: 900, Times: quick}
	report := models.RouterReport{Sources: []models.SourceCounts{sparse}}
	report.Name = "r1"
	assert.NoError(t, s.ReportRouter(t.Context(), s.Router, report))
	assert.Len(t, awaitMonitor(t, s, func(m *models.Monitor) bool { return len(m.Sources) == 1 }).Alerts, 0)
}
