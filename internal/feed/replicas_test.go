package feed_test

import (
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

var full = flag.Bool("full", false, "run the test of two replicas with 200 followers and 1,000 publishes")

// cluster is two featreg processes on one database.
type cluster struct {
	t        testing.TB
	db       *testkit.Database
	ports    [2]string
	replicas [2]*testkit.Process
	tokens   map[models.Role]string
	http     *http.Client
}

func newCluster(t testing.TB, db *testkit.Database) *cluster {
	c := &cluster{
		t:      t,
		db:     db,
		tokens: map[models.Role]string{},
		http:   &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 500}},
	}
	reg, err := services.Open(t.Context(), services.Config{DatabaseURL: db.URL})
	assert.NoError(t, err)
	for _, role := range models.Roles() {
		_, err := reg.Accounts.AddUser(t.Context(), state.Operator(), models.NewUser{
			Name: string(role), Roles: []models.Grant{models.Grant(role)},
		})
		assert.NoError(t, err)
		token, err := reg.Accounts.AddToken(t.Context(), state.Operator(), models.NewToken{User: string(role)})
		assert.NoError(t, err)
		c.tokens[role] = token.Secret
	}
	assert.NoError(t, reg.Close())
	for i := range c.replicas {
		c.ports[i] = testkit.FreePort(t)
		c.start(i)
	}
	c.published(0, site.Clicks()...)
	return c
}

func (c *cluster) start(replica int) {
	c.replicas[replica] = testkit.Start(c.t, "serve", "--db", c.db.URL, "--listen", "127.0.0.1:"+c.ports[replica],
		"--log-requests", "none")
}

// as outlasts a replica's restart. Its writes carry an Idempotency-Key, so each takes effect once.
func (c *cluster) as(role models.Role, replica int) *client.Client {
	caller, err := client.New("http://127.0.0.1:"+c.ports[replica%2], c.tokens[role], client.WithHTTPClient(c.http),
		client.WithAttempts(12))
	assert.NoError(c.t, err)
	return caller
}

func (c *cluster) approve(replica int, ops ...models.Op) (int64, error) {
	change, err := c.as(models.RoleOwner, replica).Propose(c.t.Context(), models.Proposal{Title: "A change", Ops: ops})
	if err != nil {
		return 0, err
	}
	_, err = c.as(models.RoleReviewer, replica+1).Approve(c.t.Context(), change.ID,
		models.Review{Version: change.Version})
	return change.ID, err
}

func (c *cluster) publish(replica int, ops ...models.Op) (models.Release, error) {
	id, err := c.approve(replica, ops...)
	if err != nil {
		return models.Release{}, err
	}
	return c.as(models.RoleOwner, replica).Publish(c.t.Context(), id, models.Publication{})
}

func (c *cluster) published(replica int, ops ...models.Op) models.Release {
	c.t.Helper()
	release, err := c.publish(replica, ops...)
	assert.NoError(c.t, err)
	return release
}

// converge waits until each follower has what both replicas serve, and the fleet knows it.
func (c *cluster) converge(followers []*fleet.Follower) (agreed *client.Catalog) {
	c.t.Helper()
	testkit.Eventually(c.t, func() error {
		first, firstErr := c.as(models.RoleRouter, 0).Snapshot(c.t.Context())
		second, secondErr := c.as(models.RoleRouter, 1).Snapshot(c.t.Context())
		routers, err := c.as(models.RoleViewer, 1).Fleet(c.t.Context(), models.RouterFilter{}, client.Window{})
		switch err = errors.Join(firstErr, secondErr, err); {
		case err != nil:
			return err
		case first.Cursor != second.Cursor:
			return fmt.Errorf("the replicas are at %s and %s", first.Cursor, second.Cursor)
		case slices.ContainsFunc(followers, func(f *fleet.Follower) bool { return f.Current().Cursor != first.Cursor }):
			return fmt.Errorf("a follower is not at %s", first.Cursor)
		case routers.Counts[models.RouterCurrent] != len(followers):
			return fmt.Errorf("the fleet is %v", routers.Counts)
		}
		agreed = first
		return nil
	})
	return agreed
}

func (c *cluster) stored(query string) (answer string) {
	c.t.Helper()
	assert.NoError(c.t, c.db.SQL.QueryRowContext(c.t.Context(), query).Scan(&answer))
	return answer
}

func newFeature(n int) models.Op {
	return site.Put(models.Feature, int64(200_000+n),
		fmt.Sprintf(`{"source_id": 12, "feature_config": {"field": "f%d"}}`, n))
}

func TestFollowersOfTwoReplicasAgreeThroughCrashesOutagesAndARestore(t *testing.T) {
	t.Parallel()
	size := struct{ followers, publishes, kills int }{12, 60, 2}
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
	for n, every := 1, publishes/(kills+1); n <= publishes; n++ {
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

// BenchmarkAcrossReplicas times a publish call on one process until the last of 200 followers
// of the other has applied it.
func BenchmarkAcrossReplicas(b *testing.B) {
	const followers = 200
	c := newCluster(b, testkit.MySQL(b))
	var pending sync.WaitGroup
	pending.Add(followers)
	for i := range followers {
		fleet.Follow(b, c.as(models.RoleRouter, 1),
			client.FollowOptions{Name: fmt.Sprint("router-", i), Apply: func(client.Update) error {
				pending.Done()
				return nil
			}})
	}
	owner := c.as(models.RoleOwner, 0)
	var took []time.Duration
	for n := 0; b.Loop(); n++ {
		b.StopTimer()
		// So that the reports of one release do not slow the next.
		_, err := c.as(models.RoleViewer, 0).Uptake(b.Context(), int64(n+1), time.Minute)
		assert.NoError(b, err)
		id, err := c.approve(0, newFeature(n))
		assert.NoError(b, err)
		pending.Add(followers)
		b.StartTimer()
		began := time.Now()
		_, err = owner.Publish(b.Context(), id, models.Publication{})
		assert.NoError(b, err)
		pending.Wait()
		took = append(took, time.Since(began))
	}
	slices.Sort(took)
	b.ReportMetric(took[len(took)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(took[len(took)-1].Seconds()*1000, "max-ms")
}
