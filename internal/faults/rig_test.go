package faults_test

import (
	"context"
	"errors"
	"flag"
	"math/rand/v2"
	"net"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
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

var (
	full = flag.Bool("full", false, "run the long form of each test")
	seed = flag.Uint64("seed", 1, "the seed of random choices")
)

// scaled picks a size: the quick one, or the long one under -full.
func scaled(quick, long int) int {
	if *full {
		return long
	}
	return quick
}

// dice returns random numbers that a run with the same -seed repeats.
func dice(t *testing.T) *rand.Rand {
	t.Logf("-seed %d", *seed)
	return rand.New(rand.NewPCG(*seed, 0))
}

// onEachDatabase is [testkit.EachDatabase], side by side.
func onEachDatabase(t *testing.T, test func(t *testing.T, db *testkit.Database)) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		t.Parallel()
		test(t, db)
	})
}

// rigURL stands for wherever the binary listens now.
const rigURL = "http://127.0.0.1"

// rig is the binary on a database, with clients that find it again after a restart and repeat nothing.
type rig struct {
	t *testing.T
	// witness is a second replica, in the test's own process, which no fault is aimed at.
	witness *site.Site
	dbURL   string
	process *testkit.Process
	address atomic.Value
	http    *http.Client

	owner, reviewer, admin, router *client.Client
}

// newRig has the binary reach db through dbURL.
func newRig(t *testing.T, db *testkit.Database, dbURL string) *rig {
	r := &rig{t: t, witness: site.On(t, db, services.Config{}), dbURL: dbURL}
	r.http = &http.Client{Transport: &http.Transport{DialContext: r.dial}}
	r.owner = r.clientWith(r.witness.Token(r.witness.Owner))
	r.reviewer = r.clientWith(r.witness.Token(r.witness.Reviewer))
	r.admin = r.clientWith(r.witness.Token(r.witness.Admin))
	r.router = r.clientWith(r.witness.Token(r.witness.Router))
	r.start()
	return r
}

// dial connects to wherever the binary listens now.
func (r *rig) dial(ctx context.Context, network, _ string) (net.Conn, error) {
	address := r.address.Load().(string)
	if address == "" {
		return nil, errors.New("featreg is not running")
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

// clientWith returns a client that tries each request once.
func (r *rig) clientWith(token string) *client.Client {
	return assert.Must(client.New(rigURL, token, client.WithHTTPClient(r.http), client.WithAttempts(1)))(r.t)
}

func (r *rig) start() {
	r.process = testkit.Start(r.t, "serve", "--listen", "127.0.0.1:0", "--db", r.dbURL)
	r.address.Store(strings.TrimPrefix(r.process.URL, "http://"))
}

func (r *rig) kill() {
	r.address.Store("")
	r.process.Kill()
	r.http.CloseIdleConnections()
}

// limit sets a soft resource limit of the running binary, such as "fsize".
func (r *rig) limit(resource, value string) {
	r.t.Helper()
	pid := strconv.Itoa(r.process.PID())
	prlimit := exec.Command(testkit.Program(r.t, "prlimit"), "--pid", pid, "--"+resource+"="+value+":")
	if outcome := testkit.Run(r.t, prlimit); outcome.Code != 0 {
		r.t.Fatal(outcome.Stderr)
	}
}

func (r *rig) follow(name string, longPoll bool) *fleet.Follower {
	return fleet.Follow(r.t, r.router, client.FollowOptions{Name: name, LongPoll: longPoll})
}

func (r *rig) propose(ops ...models.Op) (*models.ChangeDetail, error) {
	return r.owner.Propose(r.t.Context(), models.Proposal{Title: "A change", Ops: ops})
}

// approved returns the id of a change that has just been opened, once it is approved.
func (r *rig) approved(change *models.ChangeDetail, err error) int64 {
	r.t.Helper()
	assert.NoError(r.t, err)
	return assert.Must(r.reviewer.Approve(r.t.Context(), change.ID, models.Review{Version: change.Version}))(r.t).ID
}

func (r *rig) publish(id int64) error {
	_, err := r.owner.Publish(r.t.Context(), id, models.Publication{})
	return err
}

// verify does what `featreg verify` does, and counts the releases.
func (r *rig) verify(releases int) {
	r.t.Helper()
	found := assert.Must(r.witness.Verify(r.t.Context(), state.Operator()))(r.t)
	if found.Faults > 0 || found.Releases != releases {
		r.t.Fatalf("there are %d releases, want %d; the faults are %q", found.Releases, releases, found.Findings)
	}
}
