package replayer_test

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/rueidis"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/caller"
	rt "github.com/featreg/featreg/router/internal/routertest"
)

const (
	source       = 12
	feature      = 100231
	registration = 500231
	users        = 100
)

// world is a registry that has published [site.Clicks] in the set ctr_v3, and a Redis with a value for each user.
type world struct {
	*rest.Server
	t               testing.TB
	owner, reviewer *client.Client
	redis           *redis
	// ahead is how far the registry's clock is ahead of the machine's.
	ahead *atomic.Int64
}

func newWorld(t testing.TB) *world { return worldOn(t, testkit.SQLite(t)) }

func worldOn(t testing.TB, db *testkit.Database) *world {
	w := &world{t: t, redis: newRedis(t), ahead: new(atomic.Int64)}
	now := func() time.Time { return time.Now().Add(time.Duration(w.ahead.Load())) }
	w.Server = rest.Serve(t, site.On(t, db, services.Config{Now: now}), api.Options{})
	w.owner = w.Client(w.Owner)
	w.reviewer = w.Client(w.Reviewer)
	w.Published(append(site.Clicks(), site.Set(1, "ctr_v3", "default", registration))...)
	w.redis.fill("u_", "clk7", 0, users)
	return w
}

type redis struct {
	*testkit.RedisServer
	t      testing.TB
	client rueidis.Client
}

func newRedis(t testing.TB) *redis {
	server := testkit.Redis(t)
	options := rueidis.ClientOption{InitAddress: []string{server.Addr}, DisableCache: true}
	connection := assert.Must(rueidis.NewClient(options))(t)
	t.Cleanup(connection.Close)
	return &redis{RedisServer: server, t: t, client: connection}
}

// fill gives the users from one number up to another a value of their own.
func (r *redis) fill(prefix, field string, from, to int) {
	var commands rueidis.Commands
	for user := from; user < to; user++ {
		hash := r.client.B().Hset().Key(fmt.Sprint(prefix, user)).FieldValue()
		commands = append(commands, hash.FieldValue(field, fmt.Sprint(user, ".5")).Build())
	}
	for _, reply := range r.client.DoMulti(r.t.Context(), commands...) {
		assert.NoError(r.t, reply.Error())
	}
}

// liveRouter is a real router that follows a registry and replays its changes.
type liveRouter struct {
	*rt.Rig
	t        testing.TB
	app      *caller.Caller
	follower *client.Follower
	stop     func()
}

func (w *world) router(name string) *liveRouter { return w.routerOn(w.Server, name) }

func (w *world) routerOn(replica *rest.Server, name string) *liveRouter {
	r := &liveRouter{Rig: rt.New(w.t), t: w.t}
	r.app = caller.New(r.Router, caller.Options{})
	return w.follow(r, replica, name)
}

func (w *world) follow(r *liveRouter, replica *rest.Server, name string) *liveRouter {
	r.Deploy("user-clicks.json", rt.Redisson(w.redis.RedisServer))
	options := client.FollowOptions{Name: name, Labels: models.Labels{"name": name}}
	r.follower = assert.Must(r.Follow(replica.Client(w.Router), options))(w.t)
	ctx, cancel := context.WithCancel(w.t.Context())
	var running sync.WaitGroup
	running.Go(func() { r.follower.Run(ctx) })
	r.stop = func() {
		cancel()
		running.Wait()
	}
	w.t.Cleanup(r.stop)
	<-r.follower.Ready()
	testkit.Eventually(w.t, func() error {
		var calls int64
		err := w.Replica.DB().Table("featreg_replayers").Where("name = ?", name).Count(&calls).Error
		if err == nil && (calls == 0 || !w.View().HasReplayers) {
			err = fmt.Errorf("%s has not called yet", name)
		}
		return err
	})
	return r
}

// serveKeys reads registrations for some users, as an app that uses the router's registrations does.
func (r *liveRouter) serveKeys(count int, registerIDs ...int64) {
	for user := range count {
		assert.Must(r.app.Get(r.t.Context(), registerIDs, caller.Request{UID: fmt.Sprint(user)}))(r.t)
	}
}

// serveIDs reads features for some assembled ids, as a Java app does.
func (r *liveRouter) serveIDs(prefix string, count int, featureIDs ...int64) {
	ids := make([]string, count)
	for user := range ids {
		ids[user] = fmt.Sprint(prefix, user)
	}
	r.Read(ids, featureIDs...)
}

// awaitRelease returns once the router serves a release.
func (r *liveRouter) awaitRelease(release models.Release) {
	testkit.Eventually(r.t, func() error {
		if at := r.follower.Current().Cursor.Revision; at < release.Revision {
			return fmt.Errorf("the router is at revision %d", at)
		}
		return nil
	})
}

func (w *world) verdict(change *models.ChangeDetail) *models.Replay {
	w.t.Helper()
	return assert.Must(w.owner.Replay(w.t.Context(), change.ID, time.Minute, client.Window{}))(w.t)
}

func (w *world) again(change *models.ChangeDetail) *models.Replay {
	w.t.Helper()
	assert.NoError(w.t, w.owner.ReplayAgain(w.t.Context(), change.ID))
	return w.verdict(change)
}

func (w *world) publish(change *models.ChangeDetail) error {
	return assert.ErrorOf(w.owner.Publish(w.t.Context(), change.ID, models.Publication{}))
}

func (w *world) accept(change *models.ChangeDetail, reason string) {
	w.t.Helper()
	review := models.Review{Version: change.Version, Accept: reason}
	assert.Must(w.reviewer.Approve(w.t.Context(), change.ID, review))(w.t)
}

// is checks a verdict, and the words that sum it up.
func is(t testing.TB, replay *models.Replay, verdict models.ReplayVerdict, words ...string) {
	t.Helper()
	assert.True(t, replay.Verdict == verdict, "the verdict is %s, not %s: %s", replay.Verdict, verdict, replay.Summary)
	assert.Contains(t, replay.Summary.String(), words...)
}

func setField(field string) models.Op {
	return site.Put(models.Feature, feature, `{"feature_config": {"field": "`+field+`"}}`)
}

func setClient(clientID string) models.Op {
	return site.Put(models.Datasource, source, `{"source_config": {"clientId": "`+clientID+`"}}`)
}

func editRegistration(value string) models.Op {
	return site.Put(models.Registration, registration, value)
}

func newFeature(id, sourceID int64, field string) models.Op {
	const value = `{"source_id": %d, "feature_config": {"field": %q}}`
	return site.Put(models.Feature, id, fmt.Sprintf(value, sourceID, field))
}

func newRegistration(id, featureID int64, prefix string) models.Op {
	const value = `{"feature_id": %d, "key_type": 1, "key_prefix": %q, "map_func": "double"}`
	return site.Put(models.Registration, id, fmt.Sprintf(value, featureID, prefix))
}
