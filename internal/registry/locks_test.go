package registry_test

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

const lockTheClicks = "SELECT 1 FROM t_feature_config WHERE feature_id = 100231 FOR UPDATE"

// lockRows runs a statement in a transaction that stays open, as a person's forgotten one would.
func lockRows(t *testing.T, db *testkit.Database, statement string) (unlock func()) {
	t.Helper()
	tx := assert.Must(db.SQL.BeginTx(t.Context(), nil))(t)
	assert.Must(tx.ExecContext(t.Context(), statement))(t)
	return func() { assert.NoError(t, tx.Rollback()) }
}

// lockTable keeps even plain SELECTs from a table, as loading a dump does.
func lockTable(t *testing.T, db *testkit.Database, table string) (unlock func()) {
	t.Helper()
	conn := assert.Must(db.SQL.Conn(t.Context()))(t)
	assert.Must(conn.ExecContext(t.Context(), "LOCK TABLES "+table+" WRITE"))(t)
	unlock = sync.OnceFunc(func() {
		assert.Must(conn.ExecContext(context.Background(), "UNLOCK TABLES"))(t)
		assert.NoError(t, conn.Close())
	})
	t.Cleanup(unlock)
	return unlock
}

// soon is a context for calls that must not wait out a lock, which would take a minute.
func soon(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	t.Cleanup(cancel)
	return ctx
}

// registerClicksAgain begins to refer to a published feature, so its checks read t_feature_config.
func registerClicksAgain(id int64) models.Op {
	value := fmt.Sprintf(`{"feature_id": 100231, "key_type": 1, "key_prefix": "r%d_", "map_func": "double"}`, id)
	return site.Put(models.Registration, id, value)
}

func (s *timedSite) rollout(id int64) *models.Rollout {
	s.t.Helper()
	return assert.Must(s.Rollout(s.t.Context(), s.Viewer, id))(s.t).Rollout
}

// awaitDue waits until a rollout is due at a time.
func (s *timedSite) awaitDue(id int64, due time.Time) {
	s.t.Helper()
	becomes(s.t, due.UTC().String(), func() string { return s.rollout(id).DueAt.UTC().String() })
}

func TestALockedTableHoldsUpNoWorkOnOtherTables(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.MySQL(t))
	s.serves("r1", 0, "tier=canary")
	tried := s.ready(registerClicksAgain(8))
	assert.Must(s.StartCanary(t.Context(), s.Owner, tried, onTier("canary")))(t)
	s.scheduled(s.Owner, 30*24*time.Hour, registerClicksAgain(9))
	unrelated := s.scheduled(s.Owner, time.Second, site.Put(models.Datasource, 12, `{"description": "Clicks"}`))
	newSource := s.ready(source(13, "other"))
	lockTable(t, s.DB, "t_feature_config")

	assert.Must(s.Publish(soon(t), s.Owner, newSource, models.Publication{}))(t)
	assert.Must(s.AbortCanary(soon(t), s.Owner, tried, ""))(t)
	s.pass(time.Second)
	s.await(unrelated, "published")
}

func TestAChangeSaysWhenALockKeptItsReferencesFromBeingChecked(t *testing.T) {
	t.Parallel()
	const why = "lock on t_feature_config"
	s := newTimedSite(t, testkit.MySQL(t))
	id := s.ready(registerClicksAgain(8))
	unlock := lockTable(t, s.DB, "t_feature_config")

	commented := assert.Must(s.Comment(soon(t), s.Owner, id, "Is this stuck?"))(t)
	shown := assert.Must(s.Change(soon(t), s.Viewer, id))(t)
	plan := assert.Must(s.Plan(soon(t), s.Viewer, []models.Op{registerClicksAgain(9)}))(t)
	for _, checks := range [][]models.Problem{commented.Checks, shown.Checks, plan.Checks} {
		assert.Len(t, checks, 1)
		assert.Equal(t, checks[0].Severity, models.SeverityWarning)
		assert.Contains(t, checks[0].Message.String(), why)
	}
	_, err := s.Publish(soon(t), s.Owner, id, models.Publication{})
	assert.Refused(t, err, models.Unavailable, why)

	unlock()
	assert.Len(t, assert.Must(s.Change(t.Context(), s.Viewer, id))(t).Checks, 0)
}

func TestAScheduleHasItsReferencesCheckedWhenItIsSetAndWhenItIsDue(t *testing.T) {
	t.Parallel()
	const (
		remove  = "DELETE FROM t_feature_config"
		putBack = `INSERT INTO t_feature_config VALUES (100231, 12, '{"field":"clk7"}')`
		gone    = "it refers to feature 100231, whose row was deleted with SQL; put that back first"
	)
	s := newTimedSite(t, testkit.SQLite(t))
	s.serves("r1", 0, "tier=canary")
	id := s.scheduled(s.Owner, time.Hour, registerClicksAgain(8))
	unscheduled := s.ready(registerClicksAgain(9))

	// A script of the site's deletes the row and inserts it again, long before the schedule is due.
	s.DB.Exec(t, remove)
	s.tick()
	assert.Equal(t, s.summary(id), "approved, schedule active")
	_, err := s.Schedule(t.Context(), s.Owner, unscheduled, models.NewSchedule{At: s.Now().Add(time.Hour)})
	assert.Refused(t, err, models.Invalid, gone)
	_, err = s.StartCanary(t.Context(), s.Owner, unscheduled, onTier("canary"))
	assert.Refused(t, err, models.Invalid, gone)
	assert.Equal(t, assert.Must(s.Rollout(t.Context(), s.Owner, unscheduled))(t).Can, models.RolloutAbilities{})
	s.DB.Exec(t, putBack)
	s.tick()
	assert.Equal(t, s.summary(id), "approved, schedule active")

	s.DB.Exec(t, remove)
	s.pass(time.Hour)
	s.await(id, "approved, schedule halted registration 8: "+gone)
}

func TestAScheduleThatMeetsALockWaitsTwiceAsLongEachTime(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.MySQL(t))
	id := s.scheduled(s.Owner, time.Second, fleet.SetField("clk14"))
	unlock := lockRows(t, s.DB, lockTheClicks)
	s.pass(time.Second)
	for _, pause := range []time.Duration{5 * time.Second, 10 * time.Second, 20 * time.Second} {
		s.awaitDue(id, s.Now().Add(pause))
		if pause == 20*time.Second {
			unlock()
		}
		s.pass(pause)
	}
	s.await(id, "published")
}

func TestAScheduleIsPutOffByALockOnATableThatItOnlyReads(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.MySQL(t))
	id := s.scheduled(s.Owner, time.Second, registerClicksAgain(8))
	unlock := lockTable(t, s.DB, "t_feature_config")
	s.pass(time.Second)
	s.awaitDue(id, s.Now().Add(5*time.Second))
	assert.Contains(t, s.rollout(id).Reason.String(), "lock on t_feature_config")
	unlock()
	s.pass(5 * time.Second)
	s.await(id, "published")
}

func TestAScheduleIsSuspendedByATableThatCannotBeWrittenSafely(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.MySQL(t))
	id := s.scheduled(s.Owner, time.Hour, fleet.SetField("clk14"))
	s.DB.Exec(t, "ALTER TABLE t_feature_config ENGINE = MyISAM")
	s.pass(time.Hour)
	becomes(t, "schedule.suspended A change", s.told)
	assert.Contains(t, s.summary(id), "approved, schedule halted", "InnoDB")
}

func TestACanaryForgetsItsDelayWhenItsHealthyTimeStartsAgain(t *testing.T) {
	for name, restart := range map[string]func(s *timedSite){
		"a router stops serving it": func(s *timedSite) { s.serves("r1", 0, "tier=canary") },
		"a hold ends": func(s *timedSite) {
			assert.NoError(s.t, s.SetHold(s.t.Context(), s.Admin))
			assert.NoError(s.t, s.Resume(s.t.Context(), s.Admin, models.Resumption{}))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newTimedSite(t, testkit.MySQL(t))
			s.serves("r1", 0, "tier=canary")
			id := s.ready(fleet.SetField("clk14"))
			request := onTier("canary")
			request.PromoteAfterSeconds = 10
			assert.Must(s.StartCanary(t.Context(), s.Owner, id, request))(t)
			s.serves("r1", id, "tier=canary")
			s.awaitDue(id, s.Now().Add(10*time.Second))
			lockRows(t, s.DB, lockTheClicks)
			s.pass(10 * time.Second)
			s.serves("r1", id, "tier=canary")
			s.awaitDue(id, s.Now().Add(5*time.Second))

			delayedUntil := s.rollout(id).DueAt
			restart(s)
			becomes(t, "false", func() string { return fmt.Sprint(s.rollout(id).DueAt.Equal(delayedUntil)) })
			assert.Equal(t, s.summary(id), "approved, canary active")
		})
	}
}

func TestAStageWaitsForTheRowsOfEarlierStagesBeforeItQueues(t *testing.T) {
	t.Parallel()
	// With this option a publish waits as long as it takes, so a write that queued behind it would hang.
	patient := *testkit.MySQL(t)
	patient.URL += "?innodb_lock_wait_timeout=50"
	s := newTimedSite(t, &patient)
	first := s.ready(fleet.SetField("clk14"), site.Put(models.Registration, 500231, `{"map_func": "long"}`))
	assert.Must(s.Publish(t.Context(), s.Owner, first, models.Publication{Staged: true}))(t)
	second := assert.Must(s.Rollout(t.Context(), s.Viewer, first))(t).NextStage

	unlock := lockRows(t, s.DB, lockTheClicks)
	answer := make(chan error, 1)
	go func() { answer <- assert.ErrorOf(s.Publish(t.Context(), s.Owner, second, models.Publication{})) }()
	testkit.Eventually(t, func() error {
		const waiting = `SELECT id FROM information_schema.processlist
			WHERE db = DATABASE() AND id <> CONNECTION_ID() AND info LIKE '%t_feature_config%WHERE%FOR UPDATE'`
		return s.DB.SQL.QueryRowContext(t.Context(), waiting).Scan(new(int64))
	})
	assert.Must(s.Comment(soon(t), s.Owner, first, "Is stage 2 stuck?"))(t)
	unlock()
	assert.NoError(t, <-answer)
}

func TestPublishesThatMeetALockLetOtherWritesPass(t *testing.T) {
	t.Parallel()
	const publishes = 8
	s := newTimedSite(t, testkit.MySQL(t))
	var ids []int64
	for i := range int64(publishes) {
		ids = append(ids, s.ready(source(100+i, fmt.Sprint("client", i))))
	}
	// No row is locked, only the place of the new ones, so the publishes meet it when it is their turn.
	unlock := lockRows(t, s.DB, "SELECT 1 FROM t_feature_datasource WHERE source_id > 50 FOR UPDATE")
	answers := make(chan error, publishes)
	var publishing sync.WaitGroup
	for _, id := range ids {
		publishing.Go(func() { answers <- assert.ErrorOf(s.Publish(t.Context(), s.Owner, id, models.Publication{})) })
	}
	assert.Refused(t, <-answers, models.Unavailable, "holds a lock")

	assert.Must(s.Comment(t.Context(), s.Owner, 1, "Is anything stuck?"))(t)
	waitedFor := len(answers)
	unlock()
	publishing.Wait()
	assert.True(t, waitedFor < publishes/2, "the comment waited for %d publishes", waitedFor)
}

func TestAPublishKeepsItsPlaceInALongQueue(t *testing.T) {
	for name, test := range map[string]struct {
		database func(testing.TB) *testkit.Database
		request  models.Publication
	}{
		"on SQLite":       {database: testkit.SQLite},
		"in an emergency": {database: testkit.MySQL, request: models.Publication{Emergency: true, Reason: "An outage"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newTimedSite(t, test.database(t))
			id := s.ready(fleet.SetField("clk14"))

			var slowWrites atomic.Int64
			slowly := func(*state.Tx) error {
				slowWrites.Add(1)
				time.Sleep(600 * time.Millisecond) // as a large proposal takes
				return nil
			}
			busy, stop := context.WithCancel(t.Context())
			var writers sync.WaitGroup
			for range 2 {
				writers.Go(func() {
					for busy.Err() == nil {
						_ = s.Write(busy, state.System(), slowly) // only the last one fails, for being stopped
					}
				})
			}
			becomes(t, "true", func() string { return fmt.Sprint(slowWrites.Load() > 0) })

			before := slowWrites.Load()
			_, err := s.Publish(t.Context(), s.Admin, id, test.request)
			ahead := slowWrites.Load() - before
			stop()
			writers.Wait()
			assert.NoError(t, err)
			assert.True(t, ahead < 10, "%d writes went ahead of the publish", ahead)
		})
	}
}
