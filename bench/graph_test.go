package bench

import (
	"cmp"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/graph"
	"github.com/featreg/featreg/internal/testkit/interactions"
)

var (
	logLines     = flag.Int("lines", 50_000_000, "the size of the log that graph count and DuckDB count")
	graphEvents  = flag.Int("events", 15_000, "the events a day behind the graph that is loaded")
	graphRepeats = flag.Int("graph-rounds", 3, "how often each of the graph's figures is measured")
)

// usage is what a finished command took.
type usage struct {
	wall, cpu time.Duration
}

func usageOf(b *testing.B, command *exec.Cmd) usage {
	var outcome testkit.Outcome
	wall := timed(func() { outcome = testkit.Run(b, command) })
	assert.True(b, outcome.Code == 0, "%s failed: %s%s", command, outcome.Stdout, outcome.Stderr)
	state := command.ProcessState
	return usage{wall: wall, cpu: state.UserTime() + state.SystemTime()}
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.2f s", d.Seconds()) }

// BenchmarkGraphCount gives DuckDB its fastest query: it is told the types, and finds days by arithmetic.
func BenchmarkGraphCount(b *testing.B) {
	const (
		days  = 10
		query = `COPY (
			SELECT epoch_ms("timestamp" + 28800000)::DATE AS "date", userId AS user_id, action, targetId AS target_id,
				count(*) AS interaction_count
			FROM read_csv('%s', header = true, auto_detect = false,
				columns = {'timestamp': 'BIGINT', 'userId': 'VARCHAR', 'action': 'VARCHAR', 'targetId': 'VARCHAR'})
			GROUP BY ALL) TO '%s' (FORMAT parquet, PARTITION_BY ("date"))`
		digest = `SELECT count(*), sum(interaction_count),
			sum(hash("date" || user_id || ' ' || action || ' ' || target_id || ' ' || interaction_count))
			FROM read_parquet('%s/*/*.parquet', hive_partitioning = true)`
	)
	duckdb := testkit.Program(b, cmp.Or(os.Getenv("FEATREG_TEST_DUCKDB"), "duckdb"))
	row := table("Lines", "Rows", "featreg", "CPU", "DuckDB", "CPU", "Ratio")
	for _, linesPerUser := range []int{50, 5000} {
		world := interactions.SmallWorld()
		world.EventsPerDay = *logLines / days
		world.Users = max(*logLines/linesPerUser, 1)
		world.Products = max(world.Users/10, 1)
		dir := b.TempDir()
		log := world.WriteLog(b, filepath.Join(dir, "log.csv"), 0, 1, 2, 3, 4, 5, 6, 7, 8, 9)
		ourOut, theirOut := filepath.Join(dir, "featreg"), filepath.Join(dir, "duckdb")
		ours := medianUsage(func() usage {
			assert.NoError(b, os.RemoveAll(ourOut))
			return usageOf(b, testkit.Command(b, "graph", "count", log, "--out", ourOut, "--zone", "Asia/Shanghai"))
		})
		theirs := medianUsage(func() usage {
			assert.NoError(b, os.RemoveAll(theirOut))
			command := exec.Command(duckdb, "-c", fmt.Sprintf(query, log, theirOut))
			command.Dir = dir
			return usageOf(b, command)
		})
		sums := testkit.DuckDB(b, dir, fmt.Sprintf(digest, ourOut))
		assert.Equal(b, sums, testkit.DuckDB(b, dir, fmt.Sprintf(digest, theirOut)))
		rows, _, _ := strings.Cut(sums[0], ";")
		row(strconv.Itoa(*logLines), rows, seconds(ours.wall), seconds(ours.cpu),
			seconds(theirs.wall), seconds(theirs.cpu), ratio(ours.wall, theirs.wall))
		assert.NoError(b, os.RemoveAll(dir))
	}
}

func medianUsage(measure func() usage) usage {
	all := make([]usage, *graphRepeats)
	for i := range all {
		all[i] = measure()
	}
	slices.SortFunc(all, func(a, b usage) int { return cmp.Compare(a.wall, b.wall) })
	return all[len(all)/2]
}

// BenchmarkGraphLoad needs FEATREG_BENCH_DGRAPH to name a dgraph binary. Each load starts on an empty graph that
// has the schema.
func BenchmarkGraphLoad(b *testing.B) {
	program := os.Getenv("FEATREG_BENCH_DGRAPH")
	if program == "" {
		b.Skip("FEATREG_BENCH_DGRAPH names no dgraph binary")
	}
	url, grpcAddress := startDgraph(b, program)
	world := interactions.SmallWorld()
	world.EventsPerDay = *graphEvents
	world.Users = *graphEvents / 2
	world.Products = 59
	dir := b.TempDir()
	counts := filepath.Join(dir, "counts")
	log := world.WriteLog(b, filepath.Join(dir, "log"), 0, 1, 2, 3, 4, 5, 6, 7)
	usageOf(b, testkit.Command(b, "graph", "count", log, "--out", counts, "--zone", "+08:00"))
	load := func(flags ...string) time.Duration {
		args := []string{"graph", "load", "--dgraph-url", url, "--interactions", "click,message"}
		return usageOf(b, testkit.Command(b, append(args, flags...)...)).wall
	}
	week := func(last int, flags ...string) time.Duration {
		return load(append(flags, counts, "--days", "7", "--until", world.Date(last))...)
	}
	noRows := interactions.FileAt[interactions.Row](b, filepath.Join(dir, "empty", "date=2027-01-01", "0"))
	empty := func() *graph.Dgraph {
		alpha := graph.Real(b, url)
		load(noRows, "--days", "1")
		return alpha
	}
	edges := world.Window(0, 6).Edges()
	rdf := writeRDF(b, edges)

	times := map[string][]time.Duration{}
	names := []string{"dgraph live", "First window", "The same again", "The next day", "--compare", "--parallel 1"}
	for range *graphRepeats {
		alpha := empty()
		live := exec.Command(program, "live", "--files", rdf, "--alpha", grpcAddress, "--http", "127.0.0.1:0")
		live.Dir = b.TempDir()
		round := []time.Duration{usageOf(b, live).wall}
		assert.Equal(b, alpha.Edges(), edges)

		empty()
		round = append(round, week(6), week(6), week(7), week(7, "--compare"))
		assert.Equal(b, alpha.Edges(), world.Window(1, 7).Edges())
		empty()
		for i, took := range append(round, week(6, "--parallel", "1")) {
			times[names[i]] = append(times[names[i]], took)
		}
	}
	row := table(fmt.Sprintf("%d edges", len(edges)), "Time", "Against dgraph live")
	middle := func(name string) time.Duration { return slices.Sorted(slices.Values(times[name]))[*graphRepeats/2] }
	for _, name := range names {
		row(name, seconds(middle(name)), ratio(middle(name), middle(names[0])))
	}
}

// writeRDF takes edges such as "User:u1 interacts_with User:u2 3".
func writeRDF(b *testing.B, edges []string) string {
	var rdf strings.Builder
	seen := map[string]bool{}
	blankNode := func(name string) string {
		nodeType, id, _ := strings.Cut(name, ":")
		if !seen[id] {
			fmt.Fprintf(&rdf, "_:%s <%s_id> %q .\n", id, strings.ToLower(nodeType), id)
			fmt.Fprintf(&rdf, "_:%s <dgraph.type> %q .\n", id, nodeType)
		}
		seen[id] = true
		return "_:" + id
	}
	for _, edge := range edges {
		words := strings.Fields(edge)
		line := blankNode(words[0]) + " <" + words[1] + "> " + blankNode(words[2])
		if len(words) > 3 {
			line += " (interaction_count=" + words[3] + ")"
		}
		rdf.WriteString(line + " .\n")
	}
	path := filepath.Join(b.TempDir(), "graph.rdf")
	assert.NoError(b, os.WriteFile(path, []byte(rdf.String()), 0o666))
	return path
}

// startDgraph runs a Zero and an Alpha on loopback, without usage reports. Their five ports have one offset.
func startDgraph(b *testing.B, program string) (url, grpcAddress string) {
	const zeroPort, alphaPort, httpPort, grpcPort = 5080, 7080, 8080, 9080
	offset := assert.Must(strconv.Atoi(testkit.FreePort(b)))(b) - grpcPort
	address := func(port int) string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(port+offset)) }
	start := func(args ...string) *testkit.Process {
		command := exec.Command(program, append(args, "--port_offset", strconv.Itoa(offset), "--bindall=false",
			"--telemetry", "reports=false;sentry=false", "--logtostderr")...)
		command.Dir = b.TempDir()
		return testkit.Background(b, command)
	}
	start("zero", "--my", address(zeroPort))
	start("alpha", "--my", address(alphaPort), "--zero", address(zeroPort)).Await("Server is ready")
	return "http://" + address(httpPort), address(grpcPort)
}
