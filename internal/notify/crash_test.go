package notify_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/receiver"
	"github.com/featreg/featreg/models"
)

func publishSource(ctx context.Context, c *client.Client, id int64) error {
	change, err := c.Propose(ctx, models.Proposal{Title: "A change", Ops: []models.Op{source(id, "ads")}})
	if err != nil {
		return err
	}
	_, err = c.Publish(ctx, change.ID, models.Publication{Emergency: true, Reason: "one call fewer"})
	return err
}

func TestNothingIsLostOrReorderedWhenAReplicaIsKilled(t *testing.T) {
	t.Parallel()
	db := testkit.MySQL(t)
	hook := receiver.New(t)
	f := idle(t, db) // it only sets the scene and reads the outcome
	id := f.add(hook.Endpoint("releases", models.TopicPublished))
	token := f.Token(f.Admin)
	start := func() *testkit.Process {
		return testkit.Start(t, "serve", "--listen", "127.0.0.1:0", "--db", db.URL)
	}

	var lastSource atomic.Int64
	publish := func(ctx context.Context, replica *testkit.Process, times int) error {
		c, err := client.New(replica.URL, token)
		if err != nil {
			return err
		}
		for range times {
			if err := publishSource(ctx, c, lastSource.Add(1)); err != nil {
				return err
			}
		}
		return nil
	}
	mustPublish := func(replica *testkit.Process, times int) {
		if err := publish(t.Context(), replica, times); err != nil {
			t.Error(err)
		}
	}

	// The receiver keeps the fifth request waiting until its sender dies. That is victim, the only replica so far.
	const held = 5
	var requests atomic.Int64
	hook.Handle(func(_ http.ResponseWriter, r *http.Request) {
		if requests.Add(1) == held {
			<-r.Context().Done()
		}
	})
	victim := start()
	mustPublish(victim, held)
	hook.Await(held)
	survivor := start()

	var publishing sync.WaitGroup
	untilKilled, killed := context.WithCancel(t.Context())
	publishing.Go(func() { _ = publish(untilKilled, victim, 1_000_000) }) // the kill ends it, in the middle of a call
	mustPublish(survivor, 10)
	victim.Kill()
	killed()
	publishing.Go(func() { mustPublish(survivor, 20) })
	restarted := start()
	mustPublish(restarted, 20)
	hook.Await(held + 1)
	publishing.Go(func() { mustPublish(survivor, 10) })
	mustPublish(restarted, 10)
	publishing.Wait()

	testkit.Eventually(t, func() error {
		if status := assert.Must(f.Endpoint(t.Context(), f.Admin, id))(t); status.Pending > 0 {
			return fmt.Errorf("%d deliveries wait", status.Pending)
		}
		return nil
	})
	assert.NoError(t, f.Sync(t.Context())) // this replica does not follow the others by itself
	var committed []int64
	releases := assert.Must(f.Releases(t.Context(), f.Admin, false, state.Window{}))(t)
	for revision := range int64(releases.Total) {
		committed = append(committed, revision+1)
	}
	received := hook.Requests()
	assert.Equal(t, slices.Compact(each(received, revisionOf)), committed)
	assert.Equal(t, received[held].Header.Get("webhook-id"), received[held-1].Header.Get("webhook-id"))
}
