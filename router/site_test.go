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
	rt.Check(t, err)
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
	s, r, single, cluster := rest.New(t), rt.New(t), testkit.Redis(t), testkit.RedisCluster(t)
	r.Deploy("store0.json", rt.Redisson(single))
	r.Deploy("store1.json", rt.Redisson(cluster...))
	state := func(n int) []models.Op {
		[]*testkit.RedisServer{single, cluster[0]}[n%2].Do("HSET", fmt.Sprintf("p%d_42", n), fmt.Sprint("f", n), fmt.Sprint(n))
		return []models.Op{
			site.Put(models.Datasource, 1, fmt.Sprintf(`{"source_type": 3, "source_config": {"clientId": "store%d"}}`, n%2)),
			site.Put(models.Feature, 2, fmt.Sprintf(`{"source_id": 1, "feature_config": {"field": "f%d"}}`, n)),
			site.Put(models.Registration, 3, fmt.Sprintf(`{"feature_id": 2, "key_type": 1, "key_prefix": "p%d_", "map_func": "long"}`, n)),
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
			app, last := caller.New(r.Router, caller.Options{}), int64(0)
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
	s, r, server := rest.New(t), rt.New(t), testkit.Redis(t)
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
	testkit.Eventually(t, func() error { // once the router has reported
		_, err := s.StartCanary(t.Context(), s.Owner, change.ID, models.NewCanary{Audience: models.Audience{Percent: 100}})
		return err
	})
	eventuallyReads(t, r, 100231, "")
	testkit.Eventually(t, func() error {
		readMany()
		follower.ReportNow()
		rollout, err := s.Rollout(t.Context(), s.Owner, change.ID)
		if rt.Check(t, err); !strings.Contains(rollout.Rollout.Reason.String(), "the miss rate of feature 100231 jumped") {
			return fmt.Errorf("the canary is %+v", rollout.Rollout)
		}
		return nil
	})
	eventuallyReads(t, r, 100231, "17")
}

func TestTheCommandServesTheContractFromRedisOverTLS(t *testing.T) {
	t.Parallel()
	s, r, certificate, port := rest.New(t), rt.New(t), testkit.NewCertificate(t), testkit.FreePort(t)
	server := testkit.Redis(t, "--tls-port", port, "--tls-cert-file", certificate.File, "--tls-key-file", certificate.KeyFile, "--tls-auth-clients", "no")
	server.Do("HSET", "u_42", "clk7", "17")
	r.Deploy("user-clicks.json", `{"singleServerConfig": {"address": "rediss://127.0.0.1:`+port+`", "timeout": 40000}}`)
	s.Published(site.Clicks()...)
	args := []string{"router", "--clients", r.Dir, "--url", s.URL, "--token", s.Token(s.Router), "--listen"}
	if open := testkit.Run(t, testkit.Command(t, append(args, ":0")...)); open.Code != 1 || !strings.Contains(open.Stderr, "--require-token") {
		t.Errorf("listening everywhere without a token gave %+v", open)
	}
	command := testkit.Command(t, append(args, "127.0.0.1:0")...)
	command.Env = append(command.Env, "SSL_CERT_FILE="+certificate.File)
	process := testkit.StartWith(t, command)
	ask := func(method, path, body string, answer *models.JSON) error {
		request, _ := http.NewRequestWithContext(t.Context(), method, process.URL+path, strings.NewReader(body))
		response, err := http.DefaultClient.Do(request)
		rt.Check(t, err)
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
	rt.Check(t, ask(http.MethodPost, "/v1/features", `{"ids": ["u_42"], "featureIds": [100231]}`, &answer))
	rt.SameJSON(t, answer, `{"values": {"u_42": {"100231": "17"}}, "errors": []}`)
	if code := process.Stop(); code != 0 {
		t.Errorf("it ended with %d", code)
	}
	rt.Check(t, s.SaveUsage(t.Context()))
	if usage, _ := s.Usage(t.Context(), s.Viewer, 100231); usage.Total.Reads != 1 {
		t.Errorf("its last report left the usage at %+v", usage.Total)
	}
}

func TestThePublicPackagesStayLight(t *testing.T) {
	t.Parallel()
	listed := testkit.Run(t, exec.CommandContext(t.Context(), "go", "list", "-deps", ".", "./caller", "./service"))
	if !strings.Contains(listed.Stdout, "rueidis") {
		t.Fatalf("go list gave %+v", listed)
	}
	for _, heavy := range []string{"gorm.io", "labstack/echo", "go-sql-driver", "sqlite"} {
		if strings.Contains(listed.Stdout, heavy) {
			t.Errorf("the router pulls in %s", heavy)
		}
	}
}
