package bench

import (
	"flag"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

var largest = flag.Int("features", 100_000, "the size of the largest catalog in BenchmarkEverything, at least 1,000")

// task is one thing that a user wants, and how each interface gives it. An interface that does not is left empty.
type task struct {
	name                string
	page, rest, command string
	// post stands in for rest where that is no GET.
	post     func(*featreg) error
	exitCode int
}

func catalogTasks() []task {
	common := url.QueryEscape("点击 风控")
	return []task{
		{name: "List features", page: "/features", rest: "/features", command: "list features"},
		{
			name: "List a team's", page: "/features?team=group-7", rest: "/features?team=group-7",
			command: "list features --team group-7",
		},
		{name: "Sort by name", page: "/features?sort=name", rest: "/features?sort=name"},
		{name: "List an earlier revision", rest: "/features?revision=1", command: "list features --revision 1"},
		{name: "Search for a rare word", page: "/search?q=k77", rest: "/search?q=k77", command: "search k77"},
		{
			name: "Search for common words", page: "/search?q=" + common, rest: "/search?q=" + common,
			command: "search 点击 风控",
		},
		{
			name: "Search for a store key", page: "/search?q=d7:8613", rest: "/key-matches?key=d7:8613",
			command: "list registrations --key d7:8613",
		},
		{name: "Find look-alikes", rest: "/look-alikes?name=rank_7d&description=" + common},
		{name: "A feature, by name", page: "/features/1000001", rest: "/features/rank_0",
			command: "show feature rank_0"},
		{name: "Its history", rest: "/features/rank_0/versions?upstream=true", command: "history feature rank_0"},
		{name: "The largest source", page: "/datasources/1001", rest: "/datasources/1001",
			command: "show datasource 1001"},
		{name: "A feature set", page: "/featuresets/1", rest: "/featuresets/model_1",
			command: "show featureset model_1"},
		{
			name: "Its features", page: "/features?featureset=1", rest: "/features?featureset=model_1",
			command: "list features --featureset model_1",
		},
		{
			name: "Sets that read a source", page: "/featuresets?depends_on=datasource:1001",
			rest: "/featuresets?depends_on=datasource:1001", command: "list featuresets --depends-on datasource:1001",
		},
		{name: "Export as CSV", command: "export --format csv"},
		{name: "Export as YAML", command: "export --format yaml"},
	}
}

func upkeepTasks() []task {
	planOrganising := func(f *featreg) error {
		_, err := f.owner.PlanOrganising(f.b.Context(), models.Organising{}, client.Window{})
		return err
	}
	return []task{
		{name: "Home", page: "/"},
		{name: "Problems", page: "/problems", rest: "/problems", command: "problems"},
		{name: "Mends", rest: "/mends", command: "mend --dry-run", exitCode: 2},
		{name: "Organise", page: "/organise", post: planOrganising, command: "organise --dry-run", exitCode: 2},
		{name: "Drift", page: "/drift", rest: "/drift", command: "drift"},
		{name: "What is unwell", page: "/monitor", rest: "/health", command: "health"},
		{name: "Sort by health", page: "/features?sort=health", rest: "/features?sort=health"},
		{name: "A set's health", rest: "/featuresets/1/health", command: "health featureset model_1"},
		{name: "The largest source's", rest: "/datasources/1001/health", command: "health datasource 1001"},
		{name: "Fleet", page: "/fleet", rest: "/fleet", command: "fleet"},
		{name: "Teams", page: "/admin/teams", rest: "/teams", command: "team list"},
		{name: "Audit log", page: "/admin/audit", rest: "/audit", command: "audit"},
	}
}

func changeTasks() []task {
	planMove := func(f *featreg) error {
		_, err := f.owner.Plan(f.b.Context(), moveLargestSource())
		return err
	}
	return []task{
		{name: "The form to register", page: "/register"},
		{name: "The form to edit", page: "/features/1000001/edit"},
		{name: "List changes", page: "/changes", rest: "/changes", command: "changes"},
		{name: "A change of one item", page: "/changes/2", rest: "/changes/2", command: "show change 2"},
		{name: "A change of all items", page: "/changes/1", rest: "/changes/1"},
		{name: "Plan to move the largest source", post: planMove},
		{name: "That change, in review", page: "/changes/3", rest: "/changes/3", command: "show change 3"},
		{name: "Its consumers", page: "/changes/3/consumers", rest: "/changes/3/consumers"},
		{name: "Its impact", page: "/changes/3/impact", rest: "/changes/3/impact", command: "impact 3"},
		{name: "Its replay", page: "/changes/3/replay", rest: "/changes/3/replay", command: "replay 3 --last"},
		{name: "List releases", page: "/releases", rest: "/releases", command: "releases"},
		{name: "A release of all items", page: "/releases/1", rest: "/releases/1/edits"},
		{
			name: "Compare two revisions", page: "/compare?from=1&to=2", rest: "/compare?from=1&to=2",
			command: "compare 1 2", exitCode: 2,
		},
	}
}

// door returns the call that does a task through one interface, or nil.
type door func(task, *featreg) (run func())

func byPage(t task, f *featreg) func() {
	if t.page == "" {
		return nil
	}
	get := getter(f.b, f.page(t.page))
	return func() { get() }
}

func byREST(t task, f *featreg) func() {
	if t.post != nil {
		return func() { assert.NoError(f.b, t.post(f)) }
	}
	if t.rest == "" {
		return nil
	}
	get := getter(f.b, f.rest(models.RoleAdmin, t.rest))
	return func() { get() }
}

func byCommand(t task, f *featreg) func() {
	if t.command == "" {
		return nil
	}
	return func() { f.command(models.RoleAdmin, t.exitCode, strings.Fields(t.command)...) }
}

// timeAtEachSize returns a cell with the median at each size, and how long the first time took at the last size.
func timeAtEachSize(t task, through door, sizes []*featreg) (cell string, first time.Duration) {
	const enough = 100 * time.Millisecond
	var medians []string
	for _, f := range sizes {
		run := through(t, f)
		if run == nil {
			return "", 0
		}
		first = timed(run)
		rounds := min(max(int(enough/timed(run)), 3), 21)
		medians = append(medians, strings.TrimSuffix(millis(medianTime(rounds, run)), " ms"))
	}
	return strings.Join(medians, " / "), first
}

// BenchmarkEverything times what users do through each interface, at three sizes, on MariaDB.
func BenchmarkEverything(b *testing.B) {
	var sizes []*featreg
	for _, features := range []int{100, *largest / 10, *largest} {
		sizes = append(sizes, startBusySite(b, features))
	}
	heading := fmt.Sprintf("ms at 100 / %d / %d features", *largest/10, *largest)
	row := table(heading, "Page", "REST", "Command", "Slowest first time, on the largest")
	for _, t := range slices.Concat(catalogTasks(), upkeepTasks(), changeTasks()) {
		cells := []string{t.name}
		var slowestFirst time.Duration
		for _, through := range []door{byPage, byREST, byCommand} {
			cell, first := timeAtEachSize(t, through, sizes)
			cells = append(cells, cell)
			slowestFirst = max(slowestFirst, first)
		}
		row(append(cells, millis(slowestFirst))...)
	}
}
