package feed_test

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

var full = flag.Bool("full", false, "run the test of two replicas with 200 followers and 1,000 publishes")

func newFeature(n int) models.Op {
	return site.Put(models.Feature, int64(200_000+n),
		fmt.Sprintf(`{"source_id": 12, "feature_config": {"field": "f%d"}}`, n))
}

func TestFollowersOfTwoReplicasAgreeThroughCrashesOutagesAndARestore(t *testing.T) {
	t.Parallel()
	size := struct{ followers, publishes, kills int }{followers: 12, publishes: 60, kills: 2}
	if *full {
		size.followers, size.publishes, size.kills = 200, 1000, 8
	}
	db := testkit.OwnMySQL(t)
	c := newCluster(t, db.Database)
	var offeredBad sync.Map
	followers := make([]*fleet.Follower, size.followers)
	for i := range followers {
		name := fmt.Sprint("router-", i)
		followers[i] = fleet.Follow(t, c.as(models.RoleRouter, i), client.FollowOptions{
			Name: name, Labels: models.Labels{"canary": fmt.Sprint(i < 2)}, LongPoll: i%5 == 4,
			Apply: func(update client.Update) error {
				err := fleet.RefuseBad(update)
				if err != nil {
					offeredBad.Store(i, true)
				}
				return err
			},
		})
	}
	original := c.converge(followers).Cursor

	t.Log("with the database stopped, routers still get snapshots")
	db.Stop()
	for replica := range c.replicas {
		newcomer := fleet.Follow(t, c.as(models.RoleRouter, replica), client.FollowOptions{Name: "newcomer"})
		assert.Equal(t, newcomer.Current().Cursor, original)
		newcomer.Stop()
	}
	db.Start()
	backup := db.Dump()
	c.converge(followers)

	t.Log("publishes go on while replicas are killed")
	c.publishThroughKills(size.publishes, size.kills)
	agreed := c.converge(followers)
	assert.Equal(t, fmt.Sprint(agreed.Cursor.Revision, agreed.Len(models.Feature)),
		fmt.Sprint(size.publishes+1, size.publishes+1))
	assert.Equal(t, c.stored("SELECT COUNT(*) FROM t_feature_config"), fmt.Sprint(size.publishes+1))

	t.Log("a refused canary reaches neither the tables nor other routers")
	id, err := c.approve(0, fleet.SetField("bad"))
	assert.NoError(t, err)
	_, err = c.as(models.RoleOwner, 0).StartCanary(t.Context(), id, models.NewCanary{
		Audience: models.Audience{Labels: models.Labels{"canary": "true"}}, PromoteAfterSeconds: 1,
	})
	assert.NoError(t, err)
	_, err = c.as(models.RoleViewer, 1).AwaitChange(t.Context(), id, func(change *models.ChangeDetail) bool {
		return change.Status != models.Approved
	})
	assert.NoError(t, err)
	assert.Equal(t, c.converge(followers).Cursor, agreed.Cursor)
	assert.Equal(t, c.stored("SELECT COUNT(*) FROM t_feature_config WHERE feature_config LIKE '%bad%'"), "0")
	for offered := range offeredBad.Range {
		assert.Equal(t, offered.(int) < 2, true)
	}

	t.Log("after a restore every follower goes back, and then forward on the new history")
	db.Restore(backup)
	assert.Equal(t, c.converge(followers).Cursor, original)
	c.published(1, fleet.SetField("restored"))
	agreed = c.converge(followers)
	assert.Equal(t, fmt.Sprint(agreed.Cursor.Revision, agreed.Len(models.Feature), followers[0].Field()), "2 1restored")
}

// publishThroughKills also checks that each release is announced once, and a rolled-back one never.
func (c *cluster) publishThroughKills(publishes, kills int) {
	t := c.t
	var announced sync.Map
	var heard atomic.Int64
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if _, again := announced.LoadOrStore(r.Header.Get("Webhook-Id"), true); !again {
			heard.Add(1)
		}
	}))
	defer receiver.Close()
	admin := c.as(models.RoleAdmin, 0)
	endpoint, err := admin.AddEndpoint(t.Context(), models.Endpoint{
		Name: "hook", Channel: models.Webhook, URL: receiver.URL, Secret: "whsec_" + strings.Repeat("A", 32),
		Topics: []models.Topic{models.TopicPublished},
	})
	assert.NoError(t, err)

	c.db.Exec(t, "CREATE TRIGGER spoil BEFORE UPDATE ON featreg_state FOR EACH ROW IF NEW.revision > OLD.revision "+
		"THEN SIGNAL SQLSTATE '45000'; END IF")
	if _, err := c.publish(0, newFeature(0)); err == nil {
		t.Fatal("a publish passed whose last statement fails")
	}
	c.db.Exec(t, "DROP TRIGGER spoil")

	const publishers = 8
	var group errgroup.Group
	done := make(chan error, publishes)
	group.SetLimit(publishers)
	go func() {
		for n := range publishes {
			group.Go(func() error {
				_, err := c.publish(n, newFeature(n))
				done <- err
				return nil
			})
		}
	}()
	every := publishes / (kills + 1)
	for n := 1; n <= publishes; n++ {
		assert.NoError(t, <-done)
		if victim := n / every; n%every == 0 && victim <= kills {
			c.replicas[victim%2].Kill()
			c.start(victim % 2)
		}
	}

	queued, err := admin.Deliveries(t.Context(), endpoint.ID, "", client.Window{})
	assert.NoError(t, err)
	assert.Equal(t, queued.Total, publishes)
	if *full { // a killed sender's claim takes a while to lapse
		testkit.Eventually(t, func() error {
			if got := heard.Load(); got != int64(publishes) {
				return fmt.Errorf("%d of %d releases were announced", got, publishes)
			}
			return nil
		})
	}
}
