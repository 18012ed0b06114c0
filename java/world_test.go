// Package java_test builds the Java library, and drives its example against the featreg binary.
package java_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/jvm"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

const users = 100

// world is a registry's database, and a Redis in which each user has the field clk7, and clk14 with other values.
type world struct {
	t         *testing.T
	classPath string
	db        *testkit.Database
	redis     *testkit.RedisServer
	clients   string
	address   string
	tokens    map[models.Role]string

	registry *testkit.Process
	url      string
	owner    *client.Client
	reviewer *client.Client
}

func newWorld(t *testing.T, classPath string, db *testkit.Database) *world {
	w := &world{
		t:         t,
		classPath: classPath,
		db:        db,
		redis:     testkit.Redis(t),
		clients:   t.TempDir(),
		address:   "127.0.0.1:" + testkit.FreePort(t),
		tokens:    map[models.Role]string{},
	}
	w.forEachUser(`'HSET', 'u_' .. user, 'clk7', user, 'clk14', user .. '.5'`)
	jvm.Deploy(t, w.clients, "user-clicks", w.redis)

	all := assert.Must(services.Open(t.Context(), services.Config{DatabaseURL: db.URL}))(t)
	defer all.Close()
	for _, role := range []models.Role{models.RoleOwner, models.RoleReviewer, models.RoleRouter} {
		name := "the-" + string(role)
		user := models.NewUser{Name: name, Roles: []models.Grant{models.Grant(role)}}
		assert.Must(all.Accounts.AddUser(t.Context(), state.Operator(), user))(t)
		token := assert.Must(all.Accounts.AddToken(t.Context(), state.Operator(), models.NewToken{User: name}))(t)
		w.tokens[role] = token.Secret
	}
	return w
}

// servedWorld runs the binary, and publishes [site.Clicks] in the set ctr_v3.
func servedWorld(t *testing.T, classPath string, db *testkit.Database) *world {
	w := newWorld(t, classPath, db)
	w.serve()
	w.publish(append(site.Clicks(), site.Set(1, "ctr_v3", "default", 500231))...)
	return w
}

func (w *world) forEachUser(command string) {
	w.redis.Do("EVAL", fmt.Sprintf("for user = 0, %d do redis.call(%s) end", users-1, command), "0")
}

func (w *world) serve() {
	w.registry = testkit.Start(w.t, "serve", "--listen", w.address, "--db", w.db.URL)
	w.connect(w.registry.URL)
}

func (w *world) connect(url string) {
	w.url = url
	w.owner = assert.Must(client.New(url, w.tokens[models.RoleOwner]))(w.t)
	w.reviewer = assert.Must(client.New(url, w.tokens[models.RoleReviewer]))(w.t)
}

// approved opens a change, which the reviewer approves without looking.
func (w *world) approved(ops ...models.Op) *models.ChangeDetail {
	w.t.Helper()
	change := assert.Must(w.owner.Propose(w.t.Context(), models.Proposal{Title: "A change", Ops: ops}))(w.t)
	return assert.Must(w.reviewer.Approve(w.t.Context(), change.ID, models.Review{Version: change.Version}))(w.t)
}

// publish returns once each router has reported on the release, and so has sent its counts.
func (w *world) publish(ops ...models.Op) models.Uptake {
	w.t.Helper()
	release := assert.Must(w.owner.Publish(w.t.Context(), w.approved(ops...).ID, models.Publication{}))(w.t)
	return assert.Must(w.owner.Uptake(w.t.Context(), release.Revision, time.Minute))(w.t)
}

// verdict replays a change until it is tested, since a router that has just started may miss the first round.
func (w *world) verdict(change *models.ChangeDetail) (replay *models.Replay) {
	w.t.Helper()
	testkit.Eventually(w.t, func() error {
		replay = assert.Must(w.owner.Replay(w.t.Context(), change.ID, time.Minute, client.Window{}))(w.t)
		if replay.Verdict == models.ReplayUntested {
			return fmt.Errorf("untested: %s", replay.Summary)
		}
		return nil
	})
	return replay
}

func (w *world) start(args ...string) *testkit.Process {
	args = append([]string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"}, args...)
	return testkit.Background(w.t, jvm.Command(w.t, w.classPath, w.url, w.tokens[models.RoleRouter], args...))
}

// router is the running example.
type router struct {
	*testkit.Process
	t *testing.T
}

// launch starts a router whose zone is its name.
func (w *world) launch(name string, properties ...string) *router {
	cache := filepath.Join(w.clients, name+".cache")
	properties = append(properties, "-Dname="+name, "-Dzone="+name, "-Dclients="+w.clients, "-Dcache="+cache)
	r := &router{Process: w.start(append(properties, "-Dport=0", "example.Main")...), t: w.t}
	r.URL = "http://127.0.0.1:" + r.Await(`listening on port (\d+)\n`)[1]
	return r
}

// join is launch for a registry that is up.
func (w *world) join(name string, properties ...string) *router {
	r := w.launch(name, properties...)
	fleet.AwaitState(w.t, w.owner, name, models.RouterCurrent)
	return r
}

// read returns a user's value of [fleet.Clicks], or "" for a miss.
func (r *router) read(user int) string {
	r.t.Helper()
	body := fmt.Sprintf(`{"ids": ["u_%d"], "featureIds": [100231]}`, user)
	response, err := http.Post(r.URL+"/v1/features", "application/json", strings.NewReader(body))
	assert.NoError(r.t, err)
	defer response.Body.Close()
	var answer struct{ Values map[string]map[string]string }
	assert.NoError(r.t, json.NewDecoder(response.Body).Decode(&answer))
	return answer.Values[fmt.Sprint("u_", user)]["100231"]
}

func (r *router) readEachUser() {
	for user := range users {
		r.read(user)
	}
}

func setClient(clientID string) models.Op {
	return site.Put(models.Datasource, 12, `{"source_config": {"clientId": "`+clientID+`"}}`)
}
