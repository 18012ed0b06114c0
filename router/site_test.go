package router_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/internal/wire"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/caller"
	rt "github.com/featreg/featreg/router/internal/routertest"
)

// follow has a router follow a site until the test ends.
func follow(t *testing.T, r *rt.Rig, s *rest.Server) *client.Follower {
	follower, err := r.Follow(s.Client(s.Router), client.FollowOptions{Name: "router-1"})
	assert.NoError(t, err)
	var running sync.WaitGroup
	running.Go(func() { follower.Run(t.Context()) })
	t.Cleanup(running.Wait)
	<-follower.Ready()
	return follower
}

// Each publish moves the prefix, the field and the store together, so any mix of two states misses.
func TestAPublishTakesEffectUnderLoadWithNoFailedRead(t *testing.T) {
	t.Parallel()
	const rounds = 8
	s := rest.New(t)
	r := rt.New(t)
	single := testkit.Redis(t)
	cluster := testkit.RedisCluster(t)
	servers := []*testkit.RedisServer{single, cluster[0]}
	r.Deploy("store0.json", rt.Redisson(single))
	r.Deploy("store1.json", rt.Redisson(cluster...))
	state := func(n int) []models.Op {
		servers[n%2].Do("HSET", fmt.Sprintf("p%d_42", n), fmt.Sprint("f", n), fmt.Sprint(n))
		source := fmt.Sprintf(`{"source_type": 3, "source_config": {"clientId": "store%d"}}`, n%2)
		feature := fmt.Sprintf(`{"source_id": 1, "feature_config": {"field": "f%d"}}`, n)
		registration := fmt.Sprintf(`{"feature_id": 2, "key_type": 1, "key_prefix": "p%d_", "map_func": "long"}`, n)
		return []models.Op{
			site.Put(models.Datasource, 1, source),
			site.Put(models.Feature, 2, feature),
			site.Put(models.Registration, 3, registration),
		}
	}
	s.Published(state(0)...)
	follower := follow(t, r, s)

	var reads, latest atomic.Int64
	var load sync.WaitGroup
	loaded, stop := context.WithCancel(t.Context())
	defer load.Wait()
	defer stop()
	for range 4 {
		load.Go(func() {
			app := caller.New(r.Router, caller.Options{})
			var last int64
			for loaded.Err() == nil {
				answer, err := app.Get(t.Context(), []int64{3}, caller.Request{UID: "42"})
				if err != nil || len(answer.Values[3]) == 0 || answer.Values[3]["42"].(int64) < last {
					t.Errorf("after %d, got %+v and %v", last, answer, err)
					return
				}
				last = answer.Values[3]["42"].(int64)
				reads.Add(1)
				latest.Store(last)
			}
		})
	}
	for n := 1; n <= rounds && !t.Failed(); n++ {
		s.Published(state(n)...)
		testkit.Eventually(t, func() error {
			if got := latest.Load(); got != int64(n) && !t.Failed() {
				return fmt.Errorf("still reading %d", got)
			}
			return nil
		})
	}
	stop()
	load.Wait()
	follower.ReportNow()
	testkit.Eventually(t, func() error {
		usage, err := s.Client(s.Viewer).Usage(t.Context(), 2)
		if total := usage.Total; total.Reads != reads.Load() || total.Misses+total.Errors != 0 {
			return errors.Join(err, fmt.Errorf("the usage is %+v after %d reads", total, reads.Load()))
		}
		return nil
	})
}

func TestACanaryWhoseMissesJumpIsAborted(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	r := rt.New(t)
	server := testkit.Redis(t)
	server.Do("HSET", "u_1", "clk7", "17")
	r.Deploy("user-clicks.json", rt.Redisson(server))
	s.Published(site.Clicks()...)
	follower := follow(t, r, s)
	readMany := func() {
		for range 100 {
			r.Read(u1, 100231)
		}
	}
	readMany()
	change := s.Approved(s.Proposed(site.Put(models.Feature, 100231, `{"feature_config": {"field": "typo"}}`)))
	canary := models.NewCanary{Audience: models.Audience{Percent: 100}}
	testkit.Eventually(t, func() error { // once the router has reported
		_, err := s.StartCanary(t.Context(), s.Owner, change.ID, canary)
		return err
	})
	eventuallyReads(t, r, 100231, "")
	testkit.Eventually(t, func() error {
		readMany()
		follower.ReportNow()
		rollout, err := s.Rollout(t.Context(), s.Owner, change.ID)
		assert.NoError(t, err)
		if !strings.Contains(rollout.Rollout.Reason.String(), "the miss rate of feature 100231 jumped") {
			return fmt.Errorf("the canary is %+v", rollout.Rollout)
		}
		return nil
	})
	eventuallyReads(t, r, 100231, "17")
}

func TestTheCommandServesTheContractFromRedisOverTLS(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	r := rt.New(t)
	certificate := testkit.NewCertificate(t)
	port := testkit.FreePort(t)
	server := testkit.Redis(t, "--tls-port", port,
		"--tls-cert-file", certificate.File, "--tls-key-file", certificate.KeyFile, "--tls-auth-clients", "no")
	server.Do("HSET", "u_42", "clk7", "17")
	overTLS := `{"singleServerConfig": {"address": "rediss://127.0.0.1:` + port + `", "timeout": 40000}}`
	r.Deploy("user-clicks.json", overTLS)
	s.Published(site.Clicks()...)
	args := []string{"router", "--clients", r.Dir, "--url", s.URL, "--token", s.Token(s.Router), "--listen"}
	unguarded := testkit.Run(t, testkit.Command(t, append(args, ":0")...))
	assert.Equal(t, unguarded.Code, 1)
	assert.Contains(t, unguarded.Stderr, "--require-token")
	command := testkit.Command(t, append(args, "127.0.0.1:0")...)
	command.Env = append(command.Env, "SSL_CERT_FILE="+certificate.File)
	process := testkit.StartWith(t, command)
	ask := func(method, path, body string, answer *models.JSON) error {
		request, _ := http.NewRequestWithContext(t.Context(), method, process.URL+path, strings.NewReader(body))
		response, err := http.DefaultClient.Do(request)
		assert.NoError(t, err)
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return errors.New(response.Status)
		}
		if answer == nil {
			return nil
		}
		return wire.ReadAnswer(response.Body, answer)
	}
	testkit.Eventually(t, func() error { return ask(http.MethodGet, "/readyz", "", nil) })
	var answer models.JSON
	assert.NoError(t, ask(http.MethodPost, "/v1/features", `{"ids": ["u_42"], "featureIds": [100231]}`, &answer))
	rt.SameJSON(t, answer, `{"values": {"u_42": {"100231": "17"}}, "errors": []}`)
	assert.Equal(t, process.Stop(), 0)
	assert.NoError(t, s.SaveUsage(t.Context()))
	if usage, _ := s.Usage(t.Context(), s.Viewer, 100231); usage.Total.Reads != 1 {
		t.Errorf("its last report left the usage at %+v", usage.Total)
	}
}

func TestThePublicPackagesStayLight(t *testing.T) {
	t.Parallel()
	listed := testkit.Run(t, exec.CommandContext(t.Context(), "go", "list", "-deps", ".", "./caller", "./service"))
	assert.Contains(t, listed.Stdout, "rueidis")
	assert.NotContains(t, listed.Stdout, "gorm.io", "labstack/echo", "go-sql-driver", "sqlite", "pebble", "parquet")
}
