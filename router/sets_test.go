package router_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/caller"
	rt "github.com/featreg/featreg/router/internal/routertest"
)

// rankingSite has published the set ctr_v3, of a user's clicks and an item's rate.
type rankingSite struct {
	*rest.Server
	t     *testing.T
	redis *testkit.RedisServer
}

func newRankingSite(t *testing.T) *rankingSite {
	s := &rankingSite{Server: rest.New(t), t: t, redis: testkit.Redis(t)}
	s.redis.Do("HSET", "u_42", "clk7", "17")
	s.redis.Do("HSET", "i_7", "ctr", "0.25")
	s.redis.Do("HSET", "i_9", "ctr", "0.5")
	s.Published(append(site.Clicks(),
		site.Put(models.Feature, 100300, `{"name": "ctr_1d", "source_id": 12, "feature_config": {"field": "ctr"}}`),
		site.Put(models.Registration, 500300,
			`{"feature_id": 100300, "key_type": 9, "key_prefix": "i_", "map_func": "double"}`),
		site.Set(1, "ctr_v3", "default", 500231, 500300))...)
	return s
}

func (s *rankingSite) newRouter() *rt.Rig {
	r := rt.New(s.t)
	r.Deploy("user-clicks.json", rt.Redisson(s.redis))
	return r
}

// follow returns an app on a new router, which follows the site until the test ends.
func (s *rankingSite) follow(options client.FollowOptions) *caller.Caller {
	r := s.newRouter()
	follower := assert.Must(r.Follow(s.Client(s.Router), options))(s.t)
	var running sync.WaitGroup
	running.Go(func() { follower.Run(s.t.Context()) })
	s.t.Cleanup(running.Wait)
	<-follower.Ready()
	return caller.New(r.Router, caller.Options{})
}

// start runs the command, and waits until it is ready.
func (s *rankingSite) start(flags ...string) *testkit.Process {
	args := []string{"router", "--clients", s.newRouter().Dir, "--url", s.URL, "--token", s.Token(s.Router)}
	process := testkit.Start(s.t, append(append(args, "--listen", "127.0.0.1:0"), flags...)...)
	s.awaitAnswer(process.URL+"/readyz", "", "^ready")
	return process
}

// ask posts a body, or gets if there is none.
func (s *rankingSite) ask(url, body string) string {
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	request := assert.Must(http.NewRequestWithContext(s.t.Context(), method, url, strings.NewReader(body)))(s.t)
	response, err := http.DefaultClient.Do(request)
	assert.NoError(s.t, err)
	defer response.Body.Close()
	return string(assert.Must(io.ReadAll(response.Body))(s.t))
}

func (s *rankingSite) awaitAnswer(url, body, pattern string) {
	s.t.Helper()
	testkit.Eventually(s.t, func() error {
		if answer := s.ask(url, body); !regexp.MustCompile(pattern).MatchString(answer) {
			return fmt.Errorf("got %.500s, want %s", answer, pattern)
		}
		return nil
	})
}

func TestTheCommandServesASetAndTheDocumentedQueryJoinsLabelsToItsLog(t *testing.T) {
	t.Parallel()
	s := newRankingSite(t)
	dir := t.TempDir()
	process := s.start("--log-dir", filepath.Join(dir, "served"))
	set := process.URL + "/v1/featuresets/ctr_v3"
	const first = `{"requestId": "001", "uid": "42", "nids": ["7", "8", "9"]}`
	s.ask(set, first)
	rt.SameJSON(t, models.JSON(s.ask(set, first)), `{"revision": 1, "errors": [], "columns": [
		{"registerId": 500231, "name": "clicks_7d", "values": [17]},
		{"registerId": 500300, "name": "ctr_1d", "values": [0.25, null, 0.5]}]}`)
	s.Published(site.Set(1, "ctr_v3", "default", 500300))
	s.awaitAnswer(set, `{"nids": ["0"]}`, `"revision":2`)
	s.ask(set, `{"requestId": "002", "uid": "42", "nids": ["9"]}`)
	assert.Contains(t, s.ask(process.URL+"/openapi.json", ""), `"/v1/featuresets/{name}"`)
	assert.Equal(t, process.Stop(), 0)

	const labels = "request_id,nid,clicked\n001,7,1\n001,8,0\n002,9,1\n003,7,1\n"
	assert.NoError(t, os.WriteFile(filepath.Join(dir, "labels.csv"), []byte(labels), 0o600))
	_, query, _ := strings.Cut(string(assert.Must(os.ReadFile("../docs/training-log.md"))(t)), "```sql\n")
	query, _, _ = strings.Cut(query, "```")
	assert.Equal(t, testkit.DuckDB(t, dir, query),
		[]string{"001;42;7;17.0;0.25;1", "001;42;8;17.0;NULL;0", "002;42;9;NULL;0.5;1"})
	const revisions = `SELECT DISTINCT request_id, revision, canary, abs(epoch(served_at) - epoch(now())) < 600
		FROM read_parquet('served/*/*/*.parquet', union_by_name = true) WHERE request_id IS NOT NULL ORDER BY 1`
	assert.Equal(t, testkit.DuckDB(t, dir, revisions), []string{"001;1;0;true", "002;2;0;true"})
}

// A limit on the size of files stands in for a full disk: it stops each write halfway.
func TestNeitherAFullDiskNorAKillLeavesHalfAFile(t *testing.T) {
	t.Parallel()
	s := newRankingSite(t)
	dir := t.TempDir()
	process := s.start("--log-dir", dir, "--log-max-mb", "1", "--metrics-listen", "127.0.0.1:0")
	metrics := process.Await(`http://[\d.:]+/metrics`)[0]
	limitFiles := func(bytes string) {
		prlimit := exec.Command(testkit.Program(t, "prlimit"), "--pid", fmt.Sprint(process.PID()), "--fsize="+bytes+":")
		assert.Equal(t, testkit.Run(t, prlimit).Code, 0)
	}
	fillAFile := func() {
		body := `{"uid": "42", "nids": [` + strings.Repeat(`"7",`, 1999) + `"7"]}`
		answer := s.ask(process.URL+"/v1/featuresets/ctr_v3", body)
		assert.Contains(t, answer, `"errors":[]`, "0.25")
	}
	limitFiles("500")
	fillAFile()
	s.awaitAnswer(metrics, "", `featreg_training_log_dropped_total\{reason="error"\} 1\n`)
	assert.Len(t, assert.Must(os.ReadDir(dir))(t), 0)

	limitFiles("unlimited")
	fillAFile()
	s.awaitAnswer(metrics, "", "featreg_training_log_written_total 1\n")
	for range 20 {
		fillAFile()
	}
	process.Kill()
	const whole = "SELECT count(*) > 0, count(*) % 2000, min(r500300_double) FROM '**/*.parquet'"
	assert.Equal(t, testkit.DuckDB(t, dir, whole), []string{"true;0;0.25"})
}

func TestACanarysSetIsServedByItsRoutersAlone(t *testing.T) {
	t.Parallel()
	s := newRankingSite(t)
	chosen := s.follow(client.FollowOptions{Name: "chosen", Labels: models.Labels{"zone": "a"}})
	refuseSets := func(update client.Update) error { // as a program might that knows only the tables' kinds
		for _, edit := range update.Edits {
			if !edit.Kind.HasTable() {
				t.Errorf("an Apply that did not ask for sets was given a %v", edit.Kind)
			}
		}
		return nil
	}
	other := s.follow(client.FollowOptions{Name: "other", Apply: refuseSets})
	change := s.Approved(s.Proposed(site.Set(1, "ctr_v3", "default", 500300), site.Set(2, "ctr_v4", "default", 500231)))
	testkit.Eventually(t, func() error { // once the router has reported
		canary := models.NewCanary{Audience: models.Audience{Labels: models.Labels{"zone": "a"}}}
		return assert.ErrorOf(s.StartCanary(t.Context(), s.Owner, change.ID, canary))
	})
	request := caller.SetRequest{Request: caller.Request{UID: "42", NIDs: []string{"7"}}}
	testkit.Eventually(t, func() error { return assert.ErrorOf(chosen.GetSet(t.Context(), "ctr_v4", request)) })

	tried := assert.Must(chosen.GetSet(t.Context(), "ctr_v3", request))(t)
	rt.SameJSON(t, tried, models.JSON(fmt.Sprintf(`{"revision": 1, "canary": %d, "errors": [],
		"columns": [{"registerId": 500300, "name": "ctr_1d", "values": [0.25]}]}`, change.ID)))
	usual := assert.Must(other.GetSet(t.Context(), "ctr_v3", request))(t)
	assert.Len(t, usual.Columns, 2)
	assert.Equal(t, usual.Columns[0].Values().([]float64), []float64{17})
	assert.Refused(t, assert.ErrorOf(other.GetSet(t.Context(), "ctr_v4", request)), models.NotFound)
}
