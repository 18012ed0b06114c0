package health_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/receiver"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// The periods of a router's reports and of a replica's saves, on default settings.
const (
	reportPeriod = 15 * time.Second
	savePeriod   = 5 * time.Second
)

// traffic is some replicas on a clock of the test's, and a router that reports to each in turn.
type traffic struct {
	*site.Site
	t        *testing.T
	hook     *receiver.Receiver
	replicas []*site.Site
	seconds  atomic.Int64
	reports  int

	// second gives one second of an item's reads.
	second  map[models.Ref]models.Outcomes
	pending map[models.Ref]models.Outcomes
}

func newTraffic(t *testing.T, db *testkit.Database, replicas int) *traffic {
	s := &traffic{
		t:       t,
		hook:    receiver.New(t),
		second:  map[models.Ref]models.Outcomes{},
		pending: map[models.Ref]models.Outcomes{},
	}
	for range replicas {
		s.replicas = append(s.replicas, site.On(t, db, services.Config{Now: s.now}))
	}
	s.Site = s.replicas[0]
	assert.Must(s.AddEndpoint(t.Context(), s.Admin, s.hook.Endpoint("on-call", models.TopicThresholdCrossed)))(t)
	return s
}

func (s *traffic) now() time.Time {
	return time.Date(2030, 1, 1, 11, 57, 35, 0, time.UTC).Add(time.Duration(s.seconds.Load()) * time.Second)
}

func feature(id int64) models.Ref      { return models.Ref{Kind: models.Feature, ID: id} }
func registration(id int64) models.Ref { return models.Ref{Kind: models.Registration, ID: id} }

// calls is ten calls for one key each, of which some miss and some fail.
func calls(misses, errors int64) models.Outcomes {
	return models.Outcomes{Reads: 10, Misses: misses, Errors: errors, Calls: 10, EmptyCalls: misses + errors}
}

// run lets time pass, with the reports, saves and tidying that fall due.
func (s *traffic) run(length time.Duration) {
	s.t.Helper()
	for range length / time.Second {
		for ref, outcomes := range s.second {
			s.pending[ref] = s.pending[ref].Plus(outcomes)
		}
		passed := time.Duration(s.seconds.Add(1)) * time.Second
		if passed%reportPeriod == time.Second { // just after a save, which is the worst time
			s.report()
		}
		for _, replica := range s.replicas {
			if passed%savePeriod == 0 {
				assert.NoError(s.t, replica.Sync(s.t.Context()))
				assert.NoError(s.t, replica.WatchReads(s.t.Context()))
			}
			if passed%time.Minute == 0 {
				assert.NoError(s.t, replica.TidyReads(s.t.Context()))
			}
		}
	}
}

func (s *traffic) report() {
	s.reports++
	counts := &models.ReadCounts{ID: fmt.Sprint(s.reports), Registrations: []models.ItemCounts{}}
	rows := map[models.Kind]*[]models.ItemCounts{
		models.Feature: &counts.Features, models.Registration: &counts.Registrations, models.FeatureSet: &counts.Sets,
	}
	for ref, outcomes := range s.pending {
		*rows[ref.Kind] = append(*rows[ref.Kind], models.ItemCounts{ID: ref.ID, Outcomes: outcomes})
	}
	clear(s.pending)
	s.send(s.replicas[s.reports%len(s.replicas)], counts)
}

func (s *traffic) send(replica *site.Site, counts *models.ReadCounts) {
	report := models.RouterReport{Counts: counts}
	report.Name = "r1"
	assert.NoError(s.t, replica.Sync(s.t.Context()))
	assert.NoError(s.t, replica.ReportRouter(s.t.Context(), s.Router, report))
}

// told lists the notifications in the outbox, the oldest first.
func (s *traffic) told() (all []models.Notification) {
	var stored []string
	query := s.Replica.DB().WithContext(s.t.Context()).Raw("SELECT notification FROM featreg_deliveries ORDER BY id")
	assert.NoError(s.t, query.Scan(&stored).Error)
	for _, text := range stored {
		var notification models.Notification
		assert.NoError(s.t, json.Unmarshal([]byte(text), &notification))
		all = append(all, notification)
	}
	return all
}

// toldLines sums up each of those in a line.
func (s *traffic) toldLines() string {
	var lines []string
	for _, n := range s.told() {
		lines = append(lines, fmt.Sprintf("%s %s %s", n.Topic, n.Teams, n.Detail.Message()))
	}
	return strings.Join(lines, "\n")
}

// onSource12 adds features with the ids from 1 on, and has each read, with misses that differ between them.
func (s *traffic) onSource12(count int64) {
	ops := slices.Clone(site.Clicks()[:1])
	for id := int64(1); id <= count; id++ {
		value := fmt.Sprintf(`{"name": "f%d", "team": "profile", "source_id": 12, "feature_config": {"field": "f%d"}}`,
			id, id)
		ops = append(ops, site.Put(models.Feature, id, value))
		s.second[feature(id)] = calls(id%8, 0)
	}
	s.Published(ops...)
}
