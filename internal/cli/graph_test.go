package cli_test

import (
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/graph"
	"github.com/featreg/featreg/internal/testkit/interactions"
	"github.com/featreg/featreg/internal/testkit/pages"
)

// The binary takes the reports and another replica shows them. One test does it all, because a broker is slow to start.
func TestParquetFilesMoveTheMonitorAndABrokerCrashLosesAndRepeatsNothing(t *testing.T) {
	broker := testkit.RabbitMQ(t)
	alpha := graph.NewDgraph(t)
	s := pages.New(t)
	s.As(s.Viewer).Get("/").Lacks(".sidebar", "Monitor")
	serve := testkit.Start(t, "serve", "--listen", "127.0.0.1:0", "--db", s.DB.URL, "--rabbitmq-url", broker.URL)
	load := func(rows []interactions.Row) *testkit.Process {
		file := interactions.File(t, rows...)
		command := testkit.Command(t, "graph", "load", file, "--dgraph-url", alpha.URL, "--rabbitmq-url", broker.URL)
		return testkit.Background(t, command)
	}
	loaded := func(p *testkit.Process, want string) {
		t.Helper()
		if p.Wait() != 0 || !strings.Contains(p.Output(), want) {
			t.Fatalf("the load said %q, want %q", p.Output(), want)
		}
	}
	const records = `[data-figure=records]`
	tab := s.Browse(s.Admin)
	tab.Open("/monitor")
	tab.Await("#monitor", "Nothing reports here yet")

	loaded(load(interactions.Many(2500, 1, 4)), "Loaded 2500 records")
	tab.Await(records, "2,500")
	tab.Await("[data-distribution=interaction_count]", "The latest load is the baseline")
	s.As(s.Viewer).Get("/").Shows(".sidebar", "Monitor")

	// These reports reach a consumer that cannot acknowledge them before the crash, so they come twice.
	serve.Signal(syscall.SIGSTOP)
	loaded(load(interactions.Many(1200, 1, 4)), "Loaded 1200 records")
	// This loader is connected when the broker dies, and reports once it is back.
	writing := make(chan struct{})
	crashed := make(chan struct{})
	alpha.Fail(func(w http.ResponseWriter, r *http.Request) {
		close(writing)
		<-crashed
		graph.Abort()(w, r)
	})
	interrupted := load(interactions.Many(300, 1, 4))
	select {
	case <-writing:
	case <-testkit.Impatience():
		close(crashed)
		t.Fatalf("the loader never wrote to Dgraph: %s", interrupted.Output())
	}
	broker.Kill()
	close(crashed)
	serve.Signal(syscall.SIGCONT)
	serve.Await("cannot take graph loaders' reports")
	broker.Start()
	loaded(interrupted, "retries: 1")

	// A browser has a time limit, which a slow restart of the broker may have used up.
	tab = s.Browse(s.Admin)
	tab.Open("/monitor")
	// The queue keeps its order, so once this load shows, every repeat has been seen.
	loaded(load(interactions.Many(111, 20, 60)), "Loaded 111 records")
	tab.Await("[data-distribution]", "111 values")
	tab.Await(records, "4,111")
	tab.Await("[data-figure=batches] dd", "7")
	tab.Await("[data-distribution] .badge.danger", "Drift")

	tab.Follow("[data-distribution] button")
	tab.Await("[data-distribution]", "The latest load is the baseline")
}
