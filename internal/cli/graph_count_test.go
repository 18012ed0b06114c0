package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/graph"
	"github.com/featreg/featreg/internal/testkit/interactions"
	"github.com/featreg/featreg/models"
)

func runGraph(t *testing.T, input string, args ...string) testkit.Outcome {
	command := testkit.Command(t, append([]string{"graph"}, args...)...)
	command.Stdin = strings.NewReader(input)
	return testkit.Run(t, command)
}

func mustRunGraph(t *testing.T, input string, args ...string) testkit.Outcome {
	t.Helper()
	outcome := runGraph(t, input, args...)
	assert.True(t, outcome.Code == 0, "graph %v failed: %s", args, outcome.Stderr)
	return outcome
}

func TestTheDailyJobGoesFromLogsToAWindow(t *testing.T) {
	world := interactions.SmallWorld()
	alpha := graph.RealOrDouble(t)
	counts := t.TempDir()
	count := func(days ...int) testkit.Outcome {
		log := world.WriteLog(t, filepath.Join(t.TempDir(), "log"), days...)
		return mustRunGraph(t, "", "count", log, "--out", counts, "--zone", "Asia/Shanghai")
	}
	load := []string{"load", counts, "--interactions", "click,message", "--dgraph-url", alpha.URL}
	window := slices.Concat(load, []string{"--days", "2"})

	assert.Contains(t, count(0, 1, 2).Stdout, "Counted 1800 lines of 2026-12-01 to 2026-12-03 (Asia/Shanghai)")
	planned := mustRunGraph(t, "", append(window, "--dry-run", "--json", "--until", "2026-12-02")...)
	edges := strings.Join(world.Window(0, 1).Edges(), "\n")
	for _, predicate := range []string{"interacts_with", "purchased"} {
		got := models.JSON(planned.Stdout).Object().Get(predicate).Text()
		assert.Equal(t, got, fmt.Sprint(strings.Count(edges, predicate)))
	}
	assert.Len(t, alpha.Facts(), 0)

	mustRunGraph(t, "", load...)
	assert.Contains(t, runGraph(t, "y\n", window...).Stderr, "pass --take-over")
	assert.Equal(t, alpha.Edges(), world.Window(0, 2).Edges())
	mustRunGraph(t, "", append(window, "--take-over")...)
	count(3)
	assert.Contains(t, mustRunGraph(t, "", window...).Stdout, "The graph holds the edges of 2026-12-03 to 2026-12-04")
	assert.Equal(t, alpha.Edges(), world.Window(2, 3).Edges())
}

func TestMappersAndReducersCountWhatALocalRunCounts(t *testing.T) {
	world := interactions.SmallWorld()
	text := assert.Must(os.ReadFile(world.WriteLog(t, filepath.Join(t.TempDir(), "log"), 0, 1)))(t)
	lines := slices.Collect(strings.Lines(string(text) + "half a li"))
	var mapped []string
	var last testkit.Outcome
	for split := range slices.Chunk(lines, 500) {
		last = mustRunGraph(t, strings.Join(split, ""), "map", "--zone", "+08:00")
		mapped = slices.AppendSeq(mapped, strings.Lines(last.Stdout))
	}
	assert.Equal(t, last.Stderr, "standard input:202: it has 1 fields, not 4\n")

	slices.Sort(mapped)
	reduced, counts := t.TempDir(), t.TempDir()
	for i, part := range []string{strings.Join(mapped, ""), ""} {
		path := filepath.Join(reduced, fmt.Sprint("part-", i))
		assert.NoError(t, os.WriteFile(path, []byte(mustRunGraph(t, part, "reduce").Stdout), 0o666))
	}
	mustRunGraph(t, "", "count", reduced, "--out", counts, "--zone", "+08:00")
	assert.Equal(t, interactions.Counts(t, counts), world.Counts(0, 1))

	assert.Contains(t, runGraph(t, lines[1], "reduce").Stderr, "not a line that `featreg graph map`")
	// The other splits would not see this header.
	assert.Contains(t, runGraph(t, "timestamp,targetId,action,userId\n"+lines[1], "map").Stderr, "--columns")
}

func TestCountsIntoOneFolderAtOnceLoseNothing(t *testing.T) {
	counts := t.TempDir()
	var running []*testkit.Process
	for server := range 6 {
		log := filepath.Join(t.TempDir(), "log")
		assert.NoError(t, os.WriteFile(log, fmt.Appendf(nil, "179876160%d,a,click,b\n", server), 0o666))
		running = append(running, testkit.Background(t, testkit.Command(t, "graph", "count", log, "--out", counts)))
	}
	for _, count := range running {
		assert.True(t, count.Wait() == 0, "a count failed: %s", count.Output())
	}
	assert.Equal(t, interactions.Counts(t, counts), []string{"2027-01-01 a click b 6"})
}
