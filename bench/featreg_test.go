package bench

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/web"
)

// database is one that featreg is measured on. Both make each commit durable, as etcd does.
type database struct {
	name string
	open func(testing.TB) *testkit.Database
}

func databases() []database {
	return []database{{name: "MariaDB", open: durableMySQL}, {name: "SQLite", open: testkit.SQLite}}
}

func durableMySQL(b testing.TB) *testkit.Database {
	db := testkit.OwnMySQL(b).Database
	db.Exec(b, "SET GLOBAL innodb_flush_log_at_trx_commit = 1")
	return db
}

// featreg is `featreg serve` on its default settings.
type featreg struct {
	*testkit.Process
	b       *testing.B
	db      *testkit.Database
	tokens  map[models.Role]string
	session string // an admin's

	owner, reviewer *client.Client
}

// startFeatreg publishes ops, and then restarts, so that memory figures do not include that.
func startFeatreg(b *testing.B, on database, ops []models.Op) *featreg {
	f := &featreg{b: b, db: on.open(b), tokens: map[models.Role]string{}}
	f.addAccounts()
	f.start()
	publish := f.approved(ops...)
	publish()
	f.Stop()
	f.start()
	return f
}

func (f *featreg) addAccounts() {
	ctx := f.b.Context()
	useCases, err := services.Open(ctx, services.Config{DatabaseURL: f.db.URL})
	assert.NoError(f.b, err)
	defer useCases.Close()
	for _, role := range models.Roles() {
		user := models.NewUser{Name: string(role), Roles: []models.Grant{models.Grant(role)}}
		_, err := useCases.Accounts.AddUser(ctx, state.Operator(), user)
		assert.NoError(f.b, err)
		token, err := useCases.Accounts.AddToken(ctx, state.Operator(), models.NewToken{User: string(role)})
		assert.NoError(f.b, err)
		f.tokens[role] = token.Secret
	}
	session, err := useCases.Accounts.StartSession(ctx, state.As(string(models.RoleAdmin)))
	assert.NoError(f.b, err)
	f.session = session.Secret
}

// start sends the log to a file. Through a pipe to this process, which is busy with the load, the server
// would wait to log, and thousands of requests would pile up in its memory.
func (f *featreg) start() {
	log, err := os.Create(filepath.Join(f.b.TempDir(), "log"))
	assert.NoError(f.b, err)
	defer log.Close()
	address := "127.0.0.1:" + testkit.FreePort(f.b)
	command := testkit.Command(f.b, "serve", "--listen", address, "--db", f.db.URL)
	command.Stderr = log
	f.Process = testkit.Background(f.b, command)
	f.URL = "http://" + address
	f.awaitHealth(log.Name())
	f.owner = f.client(models.RoleOwner)
	f.reviewer = f.client(models.RoleReviewer)
}

// awaitHealth asks often, since a start is timed too.
func (f *featreg) awaitHealth(logPath string) {
	for began := time.Now(); time.Since(began) < time.Minute; time.Sleep(time.Millisecond) {
		if response, err := http.Get(f.URL + "/healthz"); err == nil {
			assert.NoError(f.b, response.Body.Close())
			return
		}
	}
	f.b.Fatalf("featreg did not start: %s", assert.Must(os.ReadFile(logPath))(f.b))
}

func (f *featreg) client(role models.Role) *client.Client {
	c, err := client.New(f.URL, f.tokens[role])
	assert.NoError(f.b, err)
	return c
}

// approved takes ops through review, and returns the call that publishes them.
func (f *featreg) approved(ops ...models.Op) (publish func()) {
	ctx := f.b.Context()
	change, err := f.owner.Propose(ctx, models.Proposal{Title: "A change", Ops: ops})
	assert.NoError(f.b, err)
	_, err = f.reviewer.Approve(ctx, change.ID, models.Review{Version: change.Version})
	assert.NoError(f.b, err)
	return func() {
		_, err := f.owner.Publish(ctx, change.ID, models.Publication{})
		assert.NoError(f.b, err)
	}
}

func (f *featreg) rest(role models.Role, path string, headers ...string) endpoint {
	return endpointAt(f.b, f.URL+"/api/v1"+path, append(headers, "Authorization: Bearer "+f.tokens[role])...)
}

func (f *featreg) page(path string) endpoint {
	return endpointAt(f.b, f.URL+path, "Cookie: "+web.SessionCookie+"="+f.session)
}

func (f *featreg) command(role models.Role, exitCode int, args ...string) {
	args = append(args, "--url", f.URL, "--token", f.tokens[role])
	outcome := testkit.Run(f.b, testkit.Command(f.b, args...))
	if outcome.Code != exitCode {
		f.b.Fatalf("%v exited with %d: %s", args, outcome.Code, outcome.Stderr)
	}
}

// snapshot is the feed's, with its items still encoded.
type snapshot struct {
	Cursor                               string
	Datasources, Features, Registrations []models.JSON
}

func (f *featreg) snapshot() (s snapshot) {
	assert.NoError(f.b, json.Unmarshal(getter(f.b, f.rest(models.RoleRouter, "/feed/snapshot"))(), &s))
	return s
}

func (s snapshot) items(b *testing.B) []*models.Item {
	var items []*models.Item
	for _, encoded := range slices.Concat(s.Datasources, s.Features, s.Registrations) {
		items = append(items, decodeItem(b, []byte(encoded)))
	}
	return items
}

func decodeItem(b *testing.B, data []byte) *models.Item {
	var item models.Item
	assert.NoError(b, item.UnmarshalJSON(data))
	return &item
}

// editField points the first feature at another field.
func editField(field string) models.Op {
	return site.Put(models.Feature, site.FirstFeature, fmt.Sprintf(`{"feature_config":{"field":%q}}`, field))
}
