package router_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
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

// clicksAndASet publishes [site.Clicks] in a set, and deploys a store in which user 1 has a number, user 2 has
// text and user 3 has nothing.
func clicksAndASet(t *testing.T, s *rest.Server, r *rt.Rig) {
	server := testkit.Redis(t)
	server.Do("HSET", "u_1", "clk7", "17")
	server.Do("HSET", "u_2", "clk7", "many")
	r.Deploy("user-clicks.json", rt.Redisson(server))
	s.Published(append(site.Clicks(), site.Set(1, "ctr_v3", "rank", 500231))...)
}

func awaitRecent(t *testing.T, s *rest.Server, ref models.Ref, want models.Outcomes) {
	t.Helper()
	testkit.Eventually(t, func() error {
		assert.NoError(t, s.SaveReads(t.Context()))
		health := assert.Must(s.Client(s.Viewer).ItemHealth(t.Context(), ref, models.ByMinute))(t)
		if health.Recent != want {
			return fmt.Errorf("%s has %+v", ref.Message(), health.Recent)
		}
		return nil
	})
}

func TestReadsCountOnceWhenAReportsAnswerIsLost(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	r := rt.New(t)
	clicksAndASet(t, s, r)
	var counted atomic.Int64
	proxy := httputil.NewSingleHostReverseProxy(assert.Must(url.Parse(s.URL))(t))
	lossy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		request.Body = io.NopCloser(bytes.NewReader(body))
		if bytes.Contains(body, []byte(`"features":[[`)) && counted.Add(1) == 1 {
			proxy.ServeHTTP(httptest.NewRecorder(), request)
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		proxy.ServeHTTP(w, request)
	}))
	t.Cleanup(lossy.Close)
	registry := assert.Must(client.New(lossy.URL, s.Token(s.Router)))(t)
	follower := assert.Must(r.Follow(registry, client.FollowOptions{Name: "router-1"}))(t)
	var running sync.WaitGroup
	running.Go(func() { follower.Run(t.Context()) })
	t.Cleanup(running.Wait)
	<-follower.Ready()

	app := caller.New(r.Router, caller.Options{})
	for _, uids := range [][]string{{"1", "2", "3"}, {"3"}} {
		assert.Must(app.GetSet(t.Context(), "ctr_v3", caller.SetRequest{Request: caller.Request{UIDs: uids}}))(t)
		sent := counted.Load()
		testkit.Eventually(t, func() error {
			follower.ReportNow()
			if now := counted.Load(); now <= max(sent, 1) {
				return fmt.Errorf("%d reports had counts", now)
			}
			return nil
		})
	}
	assert.Must(app.Get(t.Context(), []int64{999}, caller.Request{UID: "1"}))(t) // which does not exist
	want := models.Outcomes{Reads: 4, Misses: 2, Unconvertible: 1, Calls: 2, EmptyCalls: 1}
	awaitRecent(t, s, models.Ref{Kind: models.Registration, ID: 500231}, want)
	awaitRecent(t, s, models.Ref{Kind: models.FeatureSet, ID: 1}, want)
	var report models.RouterReport
	r.Describe(&report)
	assert.Len(t, report.Counts.Registrations, 0)
}

func TestTheCommandCountsReadsForItsMetricsAndForFeatregHealth(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	r := rt.New(t)
	clicksAndASet(t, s, r)
	metrics := "127.0.0.1:" + testkit.FreePort(t)
	process := testkit.StartWith(t, testkit.Command(t, "router", "--clients", r.Dir, "--url", s.URL,
		"--token", s.Token(s.Router), "--listen", "127.0.0.1:0", "--metrics-listen", metrics))
	ask := func(method, address, body string) (string, error) {
		request := assert.Must(http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body)))(t)
		response, err := http.DefaultClient.Do(request)
		assert.NoError(t, err)
		defer response.Body.Close()
		answer := string(assert.Must(io.ReadAll(response.Body))(t))
		if response.StatusCode != http.StatusOK {
			return "", fmt.Errorf("%s: %s", response.Status, answer)
		}
		return answer, nil
	}
	testkit.Eventually(t, func() error { return assert.ErrorOf(ask(http.MethodGet, process.URL+"/readyz", "")) })
	assert.Must(ask(http.MethodPost, process.URL+"/v1/featuresets/ctr_v3", `{"uids": ["1", "2", "3", "4"]}`))(t)
	assert.Contains(t, assert.Must(ask(http.MethodGet, "http://"+metrics+"/metrics", ""))(t),
		`featreg_router_reads_total{source="12"} 4`, `featreg_router_misses_total{source="12"} 2`,
		`featreg_router_read_errors_total{source="12"} 0`, `featreg_router_conversion_failures_total{source="12"} 1`)
	assert.Equal(t, process.Stop(), 0)

	want := models.Outcomes{Reads: 4, Misses: 2, Unconvertible: 1, Calls: 1}
	awaitRecent(t, s, models.Ref{Kind: models.Feature, ID: 100231}, want)
	health := func(args ...string) string {
		args = append([]string{"health", "--url", s.URL, "--token", s.Token(s.Viewer)}, args...)
		result := testkit.Run(t, testkit.Command(t, args...))
		assert.Equal(t, result.Code, 0)
		return result.Stdout
	}
	assert.Equal(t, health(), "No unwell items.\n")
	assert.Contains(t, health("feature", "100231"), "too few reads lately to tell", "50.0%", "25.0%", "release 1")
}
