package registry_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// reads has a router, which is named after its tier, report reads of [fleet.Clicks] with a canary, or with none for 0.
func (s *timedSite) reads(tier string, canary, reads, misses, errors int64) {
	s.t.Helper()
	report := serving(tier, tier, cursorOf(s.t, s.Site, canary))
	report.Counts = &models.ReadCounts{}
	if reads > 0 {
		outcomes := models.Outcomes{Reads: reads, Misses: misses, Errors: errors, Calls: reads}
		report.Counts.Features = []models.ItemCounts{{ID: fleet.Clicks().ID, Outcomes: outcomes}}
	}
	s.report(s.Router, report)
	assert.NoError(s.t, s.SaveReads(s.t.Context()))
}

func (s *timedSite) evidence(change int64) string {
	assert.NoError(s.t, s.Sync(s.t.Context()))
	evidence := assert.Must(s.Rollout(s.t.Context(), s.Viewer, change))(s.t).Evidence
	return fmt.Sprint(evidence.Verdict, ": ", evidence.Message)
}

func TestACanaryIsComparedWithTheOtherRoutersAlikeOnEveryReplica(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		a := newTimedSite(t, db)
		b := a.replica()
		a.reads("canary", 0, 1000, 0, 0)
		id := a.canaryOn("canary")
		a.reads("canary", id, 0, 0, 0)

		b.reads("stable", 0, 1000, 0, 500) // the store is in trouble for everyone
		a.reads("canary", id, 1000, 0, 500)
		const fine = "not_worse: its routers have made 1000 reads of what it changes, and they are no worse"
		for _, replica := range []*timedSite{a, b, a.replica()} {
			assert.Equal(t, replica.evidence(id), fine)
		}

		a.reads("canary", id, 9000, 5000, 0)
		b.await(id, "in_review, canary halted the miss rate of feature 100231 jumped from 0% to 50%, "+
			"compared with the other routers over the same minutes")
	})
}

func TestReadsThatAnotherReplicaHadNotSavedAreInACanarysBaseline(t *testing.T) {
	t.Parallel()
	db := testkit.SQLite(t)
	a := newTimedSite(t, db)
	a.reads("canary", 0, 0, 0, 0)
	// This replica does no timed work, so it saves only when it is told to.
	b := assert.Must(services.Open(t.Context(), services.Config{DatabaseURL: db.URL, Now: a.now}))(t)
	t.Cleanup(func() { assert.NoError(t, b.Close()) })
	assert.NoError(t, b.Load(t.Context()))
	report := serving("canary", "canary", cursorOf(t, a.Site, 0))
	found := models.ItemCounts{ID: fleet.Clicks().ID, Outcomes: models.Outcomes{Reads: 1000, Calls: 1000}}
	report.Counts = &models.ReadCounts{ID: "first", Features: []models.ItemCounts{found}}
	assert.NoError(t, b.Registry.ReportRouter(t.Context(), a.Router, report))

	id := a.canaryOn("canary")
	assert.NoError(t, b.Replica.Sync(t.Context()))
	assert.NoError(t, b.Health.SaveReads(t.Context()))
	a.reads("canary", id, 0, 0, 0)
	a.reads("canary", id, 1000, 1000, 0)

	rollout := assert.Must(a.Rollout(t.Context(), a.Viewer, id))(t)
	why := rollout.Rollout.Reason
	if rollout.Evidence != nil {
		why = rollout.Evidence.Message
	}
	assert.Contains(t, why.String(), "the miss rate of feature 100231 jumped from 0% to 100%")
}

func TestPromotionWaitsForEnoughReadsWhereRoutersCountThem(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	s.reads("canary", 0, 0, 0, 0)
	id, request := s.ready(fleet.SetField("clk14")), onTier("canary")
	request.PromoteAfterSeconds = 10
	assert.Must(s.StartCanary(t.Context(), s.Owner, id, request))(t)
	s.reads("canary", id, 0, 0, 0)
	s.tick()
	s.pass(11 * time.Second)
	for _, step := range []struct {
		reads, misses int64
		want          string
	}{
		{want: "waiting: it is waiting for reads of feature 100231; its routers have made none"},
		{reads: 9, misses: 9, want: "waiting: it is waiting for a value of feature 100231; 9 reads have found none"},
		{reads: 1, want: "waiting: it is waiting for more reads of feature 100231; 10 are too few to tell"},
	} {
		s.reads("canary", id, step.reads, step.misses, 0)
		s.tick()
		assert.Equal(t, s.evidence(id), step.want)
	}
	s.reads("canary", id, 50, 0, 0)
	s.await(id, "published")
}

func TestACanaryWhoseRoutersDoNotCountSaysThatOnlyTimeIsJudged(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	s.serves("r1", 0, "tier=canary")
	id := s.canaryOn("canary")
	s.serves("r1", id, "tier=canary")
	assert.Equal(t, s.evidence(id), "time_only: its routers do not count reads, so only time is being judged")
}

func TestARefusalToStartACanaryNamesItsReason(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	id := s.ready(fleet.SetField("clk14"))
	refused := func(tier, why string) {
		t.Helper()
		assert.Refused(t, assert.ErrorOf(s.StartCanary(t.Context(), s.Owner, id, onTier(tier))), models.Invalid, why)
	}
	refused("java", "no router in contact is among tier=java")
	java := serving("j1", "java", cursorOf(t, s.Site, 0))
	java.ReadsTables = true
	s.report(s.Router, java)
	refused("java", "the routers among tier=java only read the tables")
	s.serves("r1", 0, "tier=go")
	s.pass(2 * time.Minute)
	refused("go", "have all fallen silent")
}

// counted has a router, which reads sets, report some counts as [timedSite.reads] does. It does not save them.
func (s *timedSite) counted(tier string, canary int64, counts models.ReadCounts) {
	s.t.Helper()
	view := s.View()
	cursor := view.CursorFor(true)
	if canary != 0 {
		cursor = view.CursorWith(view.CanaryOf(canary), cursor)
	}
	report := serving(tier, tier, cursor)
	report.Counts = &counts
	s.report(s.Router, report)
}

// runningCanary starts a canary of some operations, and has its router say that it serves it.
func (s *timedSite) runningCanary(ops ...models.Op) int64 {
	s.counted("canary", 0, models.ReadCounts{})
	id := s.ready(ops...)
	assert.Must(s.StartCanary(s.t.Context(), s.Owner, id, onTier("canary")))(s.t)
	s.counted("canary", id, models.ReadCounts{})
	return id
}

func TestARegistrationDoesNotPassOnItsFeaturesReads(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	id := s.runningCanary(site.Put(models.Registration, 500231, `{"map_func": "long"}`))
	assert.HasPrefix(t, s.evidence(id), "waiting")
	s.reads("canary", id, 1000, 0, 0)
	assert.Equal(t, s.evidence(id),
		"time_only: its routers count reads by feature alone, so only time is being judged for registration 500231")
}

func TestACanaryDoesNotWaitForReadsOfASourceWithNoFeatures(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	id := s.runningCanary(site.Put(models.Datasource, 13, `{"source_type": 3, "source_config": {"clientId": "next"}}`))
	assert.HasPrefix(t, s.evidence(id), "time_only: it adds or alters nothing that could be read")
}

func TestASetThatFailsAsMuchOnTheOtherRoutersDoesNotAbortItsCanary(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	s.Published(site.Set(1, "ctr_v3", "rank", 500231),
		site.Put(models.Registration, 2, `{"feature_id": 100231, "key_type": 1, "map_func": "long"}`))
	id := s.runningCanary(fleet.SetField("clk14"), site.Set(1, "ctr_v3", "rank", 500231, 2))
	withMisses := func(misses int64) models.ReadCounts {
		return models.ReadCounts{
			Features: []models.ItemCounts{{ID: fleet.Clicks().ID, Outcomes: models.Outcomes{Reads: 100, Calls: 100}}},
			Sets: []models.ItemCounts{
				{ID: 1, Outcomes: models.Outcomes{Reads: 1000, Misses: misses, Errors: 300, Calls: 1000}},
			},
		}
	}
	s.counted("stable", 0, withMisses(0))
	s.counted("canary", id, withMisses(400)) // its new member is sparse
	assert.NoError(t, s.SaveReads(t.Context()))
	assert.HasPrefix(t, s.evidence(id), "not_worse")
}

func TestFailuresOnAllRoutersDoNotCostASaveForEachReportOfACanary(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	id := s.runningCanary(fleet.SetField("clk14"))
	s.reads("stable", 0, 1000, 0, 1000)
	failing := models.Outcomes{Reads: 100, Errors: 100, Calls: 100}
	const reports = 100
	for range reports {
		s.counted("canary", id, models.ReadCounts{Features: []models.ItemCounts{{ID: 100231, Outcomes: failing}}})
	}
	var saves int64
	rows := s.Replica.DB().WithContext(t.Context()).Table("featreg_read_counts")
	assert.NoError(t, rows.Distinct("stamp").Count(&saves).Error)
	assert.True(t, saves < reports/2, "there were %d saves", saves)
	assert.Equal(t, s.summary(id), "approved, canary active")
}
