package registry_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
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

		b.reads("stable", 0, 9000, 0, 0)
		a.reads("canary", id, 9000, 5000, 0)
		b.await(id, "in_review, canary halted the miss rate of feature 100231 jumped from 0% to 50%, "+
			"compared with the other routers over the same minutes")
	})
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
