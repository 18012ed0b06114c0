package upgrade_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/internal/backup"
	"github.com/featreg/featreg/internal/browse"
	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/receiver"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/web"
)

func TestASQLiteDatabaseOpensWhole(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "featreg.db")
	assert.NoError(t, os.WriteFile(path, readFixture(t, "sqlite", "featreg.db"), 0o600))
	open(t, &testkit.Database{URL: "sqlite:" + path}, "sqlite").checkWhole()
}

func TestAMySQLDatabaseOpensWhole(t *testing.T) {
	t.Parallel()
	db := siteMySQL(t).Database
	db.Exec(t, string(readFixture(t, "mysql", "dump.sql")))
	open(t, db, "mysql").checkWhole()
}

func TestABackupRestoresWholeToMySQL(t *testing.T) {
	t.Parallel()
	restore(t, siteMySQL(t).Database, "mysql", "backup.db").checkWhole()
}

func TestABackupRestoresWholeToSQLite(t *testing.T) {
	t.Parallel()
	restore(t, testkit.SQLite(t), "mysql", "backup.db").checkWhole()
}

func TestASQLiteDatabaseMovesWholeToMySQL(t *testing.T) {
	t.Parallel()
	restore(t, testkit.MySQL(t), "sqlite", "featreg.db").checkWhole()
}

// upgraded is today's registry on a released version's database.
type upgraded struct {
	recording
	t      *testing.T
	folder string
	server *rest.Server
	// restored is set if it came from a backup, and so starts on hold.
	restored bool
	// elapsed is the time since the recording. The clock stands still, so no fixture expires with the date.
	elapsed atomic.Int64
}

func restore(t *testing.T, db *testkit.Database, folder, name string) *upgraded {
	t.Helper()
	path := filepath.Join(t.TempDir(), name) // SQLite may put files beside the one that it reads
	assert.NoError(t, os.WriteFile(path, readFixture(t, folder, name), 0o600))
	assert.NoError(t, backup.Restore(t.Context(), path, backup.Target{DatabaseURL: db.URL}))
	u := open(t, db, folder)
	u.restored = true
	return u
}

func open(t *testing.T, db *testkit.Database, folder string) *upgraded {
	t.Helper()
	u := &upgraded{recording: decode[recording](t, readFixture(t, folder, "recording.json")), t: t, folder: folder}
	now := func() time.Time { return u.At.Add(time.Duration(u.elapsed.Load())) }
	u.server = rest.Serve(t, site.On(t, db, services.Config{Now: now, ReloadInterval: 24 * time.Hour}), api.Options{})
	return u
}

func (u *upgraded) as(user string) caller {
	return caller{t: u.t, root: u.server.URL + "/api/v1", token: u.Tokens[user]}
}

func (u *upgraded) change(part string) string { return changePath(u.Changes[part]) }

// checkWhole runs the checks that only read before those that write.
func (u *upgraded) checkWhole() {
	u.checkVerifies()
	u.checkAnswers()
	u.checkAudit()
	u.checkHold()
	u.checkFeed()
	u.checkExports()
	u.checkCredentials()
	u.checkQueuedMessagesAreSent()
	u.checkOpenChangesGoOn()
	u.checkTimedWorkGoesOn()
	u.checkTakesASet()
	u.checkVerifies()
}

func (u *upgraded) checkVerifies() {
	var anchor browse.Anchor
	assert.NoError(u.t, anchor.UnmarshalText([]byte(u.Anchor)))
	result := assert.Must(u.server.Verify(u.t.Context(), state.Operator(), anchor))(u.t)
	assert.Len(u.t, result.Findings, 0)
}

func (u *upgraded) checkAnswers() {
	for _, path := range slices.Sorted(maps.Keys(u.Answers)) {
		assertKeeps(u.t, path, u.as("admin").get(path), u.Answers[path])
	}
}

// checkAudit allows for newer entries.
func (u *upgraded) checkAudit() {
	entries := decode[struct{ Items []json.RawMessage }](u.t, u.as("admin").get("/audit?limit=1000")).Items
	newer := len(entries) - len(u.Audit)
	assert.True(u.t, newer >= 0, "the audit log has %d of its %d entries", len(entries), len(u.Audit))
	for i, recorded := range u.Audit {
		assertKeeps(u.t, "/audit", entries[newer+i], recorded)
	}
}

// checkHold resumes a restored backup. An upgrade in place holds nothing.
func (u *upgraded) checkHold() {
	hold := decode[models.Hold](u.t, u.as("admin").get("/hold"))
	assert.Equal(u.t, hold.Held, u.restored)
	if u.restored {
		assert.Len(u.t, hold.Rollouts, 3)
		assert.Len(u.t, hold.Queues, 1)
		u.as("admin").post("/hold/resume", fmt.Sprintf(`{"seen": %q}`, hold.Seen))
	}
}

func (u *upgraded) checkFeed() {
	router := u.as("router")
	assert.Contains(u.t, u.Snapshot, sourcePassword, "127525757991925097")
	for query, recorded := range map[string]string{"": u.Snapshot, "?" + canaryRouter: u.CanarySnapshot} {
		// Routers add up the digest from the rows' bytes, so those must not move.
		today := decode[map[string]json.RawMessage](u.t, router.get("/feed/snapshot"+query))
		for name, value := range decode[map[string]json.RawMessage](u.t, []byte(recorded)) {
			assert.Equal(u.t, string(today[name]), string(value))
		}
	}

	type delta struct {
		Cursor string
		Ops    []json.RawMessage
	}
	got := decode[delta](u.t, router.get("/feed/watch?after="+u.OldCursor))
	want := decode[delta](u.t, u.Delta)
	for _, ops := range [][]json.RawMessage{got.Ops, want.Ops} { // their order means nothing
		slices.SortFunc(ops, func(a, b json.RawMessage) int { return bytes.Compare(a, b) })
	}
	assert.Equal(u.t, fmt.Sprintf("%s", got), fmt.Sprintf("%s", want))
}

// checkExports plans each with pruning, so that a lost item shows as well as a changed one.
func (u *upgraded) checkExports() {
	owner := u.server.Client(u.server.Owner)
	for _, format := range models.Formats() {
		name := "export." + string(format)
		files := []models.File{{Name: name, Data: readFixture(u.t, u.folder, name)}}
		plan := assert.Must(owner.PlanFiles(u.t.Context(), files, models.ImportOptions{Prune: true}))(u.t)
		assert.Len(u.t, plan.Edits, 0)
		assert.True(u.t, !plan.Failed(), "%s: %+v", name, plan.Checks)
	}
}

func (u *upgraded) checkCredentials() {
	for user := range u.Tokens {
		status, answer := u.as(user).send(http.MethodGet, "/me", "")
		if user == "leaver" {
			assert.Equal(u.t, status, http.StatusUnauthorized)
		} else {
			assert.Contains(u.t, string(answer), `"name":"`+user+`"`)
		}
	}

	browsers := pages.Serve(u.t, u.server.Site, web.Options{})
	signedIn := browsers.Anonymous()
	signedIn.Header.Set("Cookie", "featreg_session="+u.Session)
	signedIn.Get("/account").Is(http.StatusOK).Shows(".topbar", "owner")
	browsers.Anonymous().Post("/signin", "name", "owner", "password", ownerPassword+"!").Is(http.StatusUnauthorized)
	browsers.Anonymous().Post("/signin", "name", "owner", "password", ownerPassword).Shows(".topbar", "owner")

	repeated := u.as("owner").do(http.MethodPost, "/changes", repeatedProposal, "Idempotency-Key", idempotencyKey)
	assert.Equal(u.t, fieldsOf(u.t, repeated).ID, u.Changes["repeated"])
}

// checkQueuedMessagesAreSent turns the endpoint on, with an address of the test's own.
func (u *upgraded) checkQueuedMessagesAreSent() {
	var queued []models.Delivery
	for _, delivery := range decode[models.Page[models.Delivery]](u.t, u.Answers["/endpoints/1/deliveries"]).Items {
		if delivery.Status == models.DeliveryPending {
			queued = append(queued, delivery)
		}
	}
	slices.Reverse(queued)
	assert.Len(u.t, queued, 3)

	hook := receiver.New(u.t)
	u.as("admin").do(http.MethodPut, "/endpoints/1", fmt.Sprintf(
		`{"name": "Deploy bot", "channel": "webhook", "url": %q, "secret": %q}`, hook.URL, webhookSecret))
	ctx, stop := context.WithCancel(u.t.Context())
	var sending sync.WaitGroup
	defer sending.Wait()
	defer stop()
	sending.Go(func() { notify.New(u.server.Replica, notify.Config{}).Run(ctx) })

	verifier := assert.Must(standardwebhooks.NewWebhook(webhookSecret))(u.t)
	for i, request := range hook.Await(len(queued))[:len(queued)] {
		assert.Equal(u.t, request.Header.Get("Webhook-Id"), queued[i].MessageID)
		assert.Equal(u.t, request.Event().Data.Title, queued[i].Title)
		assert.NoError(u.t, verifier.VerifyIgnoringTimestamp(request.Body, request.Header))
	}
}

func (u *upgraded) checkOpenChangesGoOn() {
	owner := u.as("owner")
	reviewer := u.as("reviewer")
	router := u.as("router")
	cursor := fieldsOf(u.t, []byte(u.Snapshot)).Cursor

	status, _ := owner.send(http.MethodPost, u.change("half approved")+"/publish", "")
	assert.Equal(u.t, status, http.StatusConflict)
	u.as("risk-reviewer").post(u.change("half approved")+"/approve", `{"version": 1}`)
	owner.post(u.change("draft")+"/submit", "")
	reviewer.post(u.change("draft")+"/approve", `{"version": 1}`)
	reviewer.post(u.change("edited")+"/approve", `{"version": 2}`)
	owner.post(u.change("canary")+"/canary/promote", "")
	for _, part := range []string{"half approved", "draft", "edited", "approved"} {
		owner.post(u.change(part)+"/publish", "")
	}
	// The approved change was saved with a mask in place of the password.
	delta := string(router.get("/feed/watch?after=" + cursor))
	assert.Contains(u.t, delta, `"score"`, `"draft"`, `"second"`, `"clk7_v2"`, `"timeout":50`, sourcePassword)

	emergency := fieldsOf(u.t, owner.get(u.change("emergency"))).Revision
	reviewer.post(fmt.Sprintf("/releases/%d/sign-off", emergency), "")
	revert := changePath(fieldsOf(u.t, owner.post(fmt.Sprintf("/releases/%d/revert", emergency), "")).ID)
	reviewer.post(revert+"/approve", `{"version": 1}`)
	owner.post(revert+"/publish", "")
	assert.Contains(u.t, string(owner.get("/features/100232")), `"retired"`)
}

func (u *upgraded) checkTimedWorkGoesOn() {
	u.elapsed.Store(int64(31 * 24 * time.Hour))
	for _, part := range []string{"waiting stage", "scheduled"} {
		u.as("owner").await(u.change(part)+"?brief=true", `"status":"published"`)
	}
	assert.Contains(u.t, string(u.as("owner").get("/registrations/500238")), `"feature_id":100238`)
}

// checkTakesASet also checks that routers from before feature sets see nothing of it.
func (u *upgraded) checkTakesASet() {
	before := string(u.as("router").get("/feed/snapshot"))
	u.server.Published(site.Set(1, "ctr_v3", "rank", 500238))
	assert.Equal(u.t, string(u.as("router").get("/feed/snapshot")), before)
	withSets := assert.Must(u.server.Client(u.server.Router).SnapshotWithSets(u.t.Context()))(u.t)
	assert.Equal(u.t, withSets.Item(models.Ref{Kind: models.FeatureSet, ID: 1}).Members(), []int64{500238})
}
