package faults_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/receiver"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// sourceChange returns an approved change that gives some data sources a new client.
func (r *rig) sourceChange(clientID string, ids ...int64) int64 {
	var ops []models.Op
	for _, id := range ids {
		value := fmt.Sprintf(`{"source_type":3,"source_config":{"clientId":"%s%d"}}`, clientID, id)
		ops = append(ops, site.Put(models.Datasource, id, value))
	}
	return r.approved(r.propose(ops...))
}

func TestAPublishNamesWhatIsLockedAndHoldsNoOtherWriteUp(t *testing.T) {
	t.Parallel()
	db := testkit.MySQL(t)
	// Here the publish waits as long as it takes, so a write that queued behind it would hang.
	s := newSeries(t, db, db.URL+"?"+patiently)
	blocked := s.sourceChange("blocked", 2)
	blocker := s.hold("SELECT 1 FROM t_feature_datasource WHERE source_id = 2 FOR UPDATE")
	answer := s.publishAside(blocked)
	s.awaitStatement("%t_feature_datasource%FOR UPDATE")

	promptly(t, "publish another change", func(ctx context.Context) error {
		ops := []models.Op{site.Delete(models.Registration, 9)}
		change, err := s.owner.Propose(ctx, models.Proposal{Title: "Another", Ops: ops})
		return assert.ErrorOf(s.owner.Publish(ctx, s.approved(change, err), models.Publication{}))
	})
	assert.NoError(t, blocker.Rollback())
	assert.NoError(t, answer())
}

func TestAPublishThatMeetsALockNamesTheRow(t *testing.T) {
	for name, test := range map[string]struct {
		lock string
		ids  []int64
		want string
	}{
		"a row": {
			lock: "SELECT 1 FROM t_feature_datasource WHERE source_id = 3 FOR UPDATE",
			ids:  []int64{2, 3, 4}, want: "data source 3 in t_feature_datasource",
		},
		"the place of a new row": {
			lock: "SELECT 1 FROM t_feature_datasource WHERE source_id > 10 FOR UPDATE",
			ids:  []int64{77}, want: "data source 77 in t_feature_datasource",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := testkit.MySQL(t)
			s := newSeries(t, db, db.URL)
			id := s.sourceChange("blocked", test.ids...)
			blocker := s.hold(test.lock)
			s.unavailable(s.publishAside(id)(), test.want)
			assert.NoError(t, blocker.Rollback())
			assert.NoError(t, s.publish(id))
		})
	}
}

func TestAWriteDoesNotQueueBehindEveryPublishThatWaitsForALock(t *testing.T) {
	t.Parallel()
	db := testkit.MySQL(t)
	s := newSeries(t, db, db.URL)
	const publishes = 5
	var ids []int64
	for i := range int64(publishes) {
		ids = append(ids, s.sourceChange("new", 70+i))
	}
	blocker := s.hold("SELECT 1 FROM t_feature_datasource WHERE source_id > 10 FOR UPDATE")
	refusals := make(chan error, publishes)
	for _, id := range ids {
		go func() { refusals <- s.publish(id) }()
	}
	s.awaitStatement("INSERT INTO `t_feature_datasource`%")

	assert.Must(s.addFreeze())(t)
	assert.True(t, len(refusals) < publishes-1, "the write waited for %d publishes to give up", len(refusals))
	assert.NoError(t, blocker.Rollback())
	for range publishes {
		<-refusals
	}
}

func TestAScheduleThatMeetsALockBacksOffAndTellsItsAuthor(t *testing.T) {
	t.Parallel()
	db := testkit.MySQL(t)
	s := newSeries(t, db, db.URL)
	hook := receiver.New(t)
	assert.Must(s.admin.AddEndpoint(t.Context(), hook.Endpoint("Delays", "schedule.delayed")))(t)
	id := s.sourceChange("blocked", 2)
	blocker := s.hold("SELECT 1 FROM t_feature_datasource WHERE source_id = 2 FOR UPDATE")
	var due time.Time
	testkit.Eventually(t, func() error { // on a busy machine the time may have passed when the request arrives
		due = time.Now().Add(time.Second)
		return assert.ErrorOf(s.owner.Schedule(t.Context(), id, models.NewSchedule{At: due}))
	})

	assert.Contains(t, string(hook.Await(1)[0].Body), "data source 2", "owner")
	rollout := assert.Must(s.owner.Rollout(t.Context(), id))(t).Rollout
	assert.Equal(t, rollout.State, models.RolloutActive)
	assert.Contains(t, rollout.Reason.String(), "data source 2")
	assert.True(t, rollout.DueAt.After(due.Add(5*time.Second)),
		"it is due again at once, at %v", rollout.DueAt)

	assert.NoError(t, blocker.Rollback())
	testkit.Eventually(t, func() error {
		if change := assert.Must(s.owner.Change(t.Context(), id))(t); change.Status != models.Published {
			return errors.New("the change is not published")
		}
		return nil
	})
	assert.Len(t, hook.Requests(), 1)
}
