package health_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func readsIn(t *testing.T, s *site.Site, ref models.Ref, by models.HealthStep) (reads []int64) {
	t.Helper()
	assert.NoError(t, s.Sync(t.Context()))
	for _, point := range assert.Must(s.ItemHealth(t.Context(), s.Viewer, ref, by))(t).Points {
		reads = append(reads, point.Reads)
	}
	return reads
}

func TestASeriesIsTheSameOnEveryReplicaAndIsKeptForABoundedTime(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := newTraffic(t, db, 2)
		s.onSource12(2)
		s.run(9 * time.Minute) // so some of it has been folded, and some has not
		restarted := site.On(t, db, services.Config{Now: s.now})
		for _, replica := range append(s.replicas, restarted) {
			minutes := readsIn(t, replica, feature(1), models.ByMinute)
			assert.Equal(t, minutes, []int64{160, 600, 600, 600, 600, 600, 600, 600, 600, 300})
			assert.Equal(t, readsIn(t, replica, feature(1), models.ByHour), []int64{1360, 3900})
			source := models.Ref{Kind: models.Datasource, ID: 12}
			assert.Equal(t, readsIn(t, replica, source, models.ByHour), []int64{2720, 7800})
		}

		storedAfter := func(pause time.Duration) (rows int64) {
			s.seconds.Add(int64(pause / time.Second))
			assert.NoError(t, s.TidyReads(t.Context()))
			assert.NoError(t, s.Replica.DB().WithContext(t.Context()).Table("featreg_read_counts").Count(&rows).Error)
			return rows
		}
		assert.Equal(t, storedAfter(7*time.Hour), 2*3) // two hours of three items, which are in three shards
		assert.Equal(t, readsIn(t, s.Site, feature(1), models.ByHour), []int64{1360, 3900})
		s.seconds.Add(int64(models.HealthHoursKept / time.Second))
		s.send(s.Site, &models.ReadCounts{Features: []models.ItemCounts{{ID: 1, Outcomes: calls(0, 0)}}})
		assert.NoError(t, s.SaveReads(t.Context()))
		assert.Equal(t, storedAfter(10*time.Minute), 2*2) // a minute and an hour of the feature and its source
	})
}

func TestCountsThatAreSentAgainCountOnceOnAnyReplica(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := newTraffic(t, db, 2)
		s.onSource12(1)
		rows := []models.ItemCounts{{ID: 1, Outcomes: calls(0, 0)}, {ID: 99, Outcomes: calls(0, 0)}}
		for _, id := range []string{"a", "a", "b", "a"} {
			for _, replica := range s.replicas {
				s.send(replica, &models.ReadCounts{ID: id, Features: rows})
				s.send(replica, &models.ReadCounts{ID: id, Features: rows})
			}
			for _, replica := range s.replicas {
				assert.NoError(t, replica.SaveUsage(t.Context()))
			}
		}
		assert.Equal(t, readsIn(t, s.Site, feature(1), models.ByMinute), []int64{20})
		assert.Equal(t, assert.Must(s.Usage(t.Context(), s.Viewer, 1))(t).Total.Reads, 20)
	})
}

func TestARowOfCountsIsEightWholeNumbersThatAddUp(t *testing.T) {
	t.Parallel()
	s := site.New(t)
	send := func(rows string) error {
		var report models.RouterReport
		body := fmt.Sprintf(`{"name": "r1", "counts": {"registrations": [%s]}}`, rows)
		if err := json.Unmarshal([]byte(body), &report); err != nil {
			return err
		}
		return s.ReportRouter(t.Context(), s.Router, report)
	}
	assert.NoError(t, send("[127525757991925097, 9,1,1,1, 3,1,\n0 ], [-1,1,0,0,0,1,0,0]"))
	for _, row := range []string{
		`[]`, `[1,1,0,0,0,1,0]`, `[1,1,0,0,0,1,0,0,0]`, `[1,1.5,0,0,0,1,0,0]`, `["1",1,0,0,0,1,0,0]`, `{}`, `null`,
		`[[1,1,0,0,0,1,0,0]]`,
	} {
		assert.ErrorContains(t, send(row), "eight whole numbers")
	}
	for _, row := range []string{`[7,2,1,1,1,1,0,0]`, `[7,1,0,0,0,0,0,0]`, `[7,1,0,0,0,1,2,0]`, `[7,1,-1,0,0,1,0,0]`} {
		assert.Refused(t, send(row), models.Invalid, "the counts of registration 7 do not add up")
	}
}

func TestStillReadGoesByTheRegistrationWhereItCan(t *testing.T) {
	t.Parallel()
	s := newTraffic(t, testkit.SQLite(t), 1)
	unused := site.Put(models.Registration, 2, `{"feature_id": 100231, "key_type": 1, "map_func": "long"}`)
	s.Published(append(site.Clicks(), unused)...)
	warnings := func(id int64) (text string) {
		item := s.View().Catalog.Item(registration(id))
		for _, problem := range assert.Must(s.StillRead(t.Context(), s.Viewer, []*models.Item{item}))(t) {
			text += problem.Message.String()
		}
		return text
	}
	s.second[feature(100231)] = calls(0, 0)
	s.second[registration(500231)] = calls(0, 0)
	s.run(reportPeriod)
	assert.HasPrefix(t, warnings(500231), "it is still being read, last on 2030-01-01")
	assert.Equal(t, warnings(2), "")

	delete(s.second, registration(500231)) // now an app builds the ids itself
	s.run(2 * reportPeriod)
	assert.HasPrefix(t, warnings(2), "its feature is still being read")
}
