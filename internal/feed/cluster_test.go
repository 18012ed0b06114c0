package feed_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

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
	all, err := services.Open(t.Context(), services.Config{DatabaseURL: db.URL})
	assert.NoError(t, err)
	for _, role := range models.Roles() {
		_, err := all.Accounts.AddUser(t.Context(), state.Operator(), models.NewUser{
			Name: string(role), Roles: []models.Grant{models.Grant(role)},
		})
		assert.NoError(t, err)
		token, err := all.Accounts.AddToken(t.Context(), state.Operator(), models.NewToken{User: string(role)})
		assert.NoError(t, err)
		c.tokens[role] = token.Secret
	}
	assert.NoError(t, all.Close())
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

// as returns a client that outlasts a replica's restart.
// Its writes carry an Idempotency-Key, so each takes effect once.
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
		err = errors.Join(firstErr, secondErr, err)
		switch {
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
