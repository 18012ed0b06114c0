package loader_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/graph/dataset"
	"github.com/featreg/featreg/internal/graph/loader"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/graph"
	"github.com/featreg/featreg/internal/testkit/interactions"
)

type eventRow struct {
	interactions.Row
	Action string `parquet:"action"`
}

// writeDay writes a row for each event.
func writeDay(t *testing.T, world interactions.World, root string, day int) {
	var rows []eventRow
	for e := range world.Events(day) {
		rows = append(rows, eventRow{Row: interactions.Row{User: e.User, Target: e.Target, Count: 1}, Action: e.Action})
	}
	interactions.FileAt(t, filepath.Join(root, "date="+world.Date(day), "part-0.parquet"), rows...)
}

func writeCounts(t *testing.T, root, date string, rows ...interactions.Row) {
	interactions.FileAt(t, filepath.Join(root, "date="+date, "part-0.parquet"), rows...)
}

func agree(context.Context) bool { return true }

func onlyIn(some, others []string) (count int64) {
	for _, line := range some {
		if _, found := slices.BinarySearch(others, line); !found {
			count++
		}
	}
	return count
}

func TestTheWindowMovesDayByDayAndWritesOnlyWhatChanged(t *testing.T) {
	for _, both := range []bool{false, true} {
		world := interactions.SmallWorld()
		world.BothDirections = both
		alpha := graph.RealOrDouble(t)
		root := t.TempDir()
		risks := world.RiskFile(t)
		options := loader.Options{Days: 3, BatchSize: 200, BothDirections: both}
		writeDay(t, world, root, 0)
		writeDay(t, world, root, 1)
		var before []string
		for day := 2; day < 6; day++ {
			writeDay(t, world, root, day)
			loaded := assert.Must(loadWith(t, alpha, options, root, risks))(t)
			want := world.Window(day-2, day).Edges()
			assert.Equal(t, alpha.Edges(), want)
			assert.Equal(t, loaded.work.EdgesSet, onlyIn(want, before))
			assert.Equal(t, loaded.work.EdgesCompared, 0)
			assert.Equal(t, loaded.Records, loaded.Total)
			assert.Equal(t, loaded.Retries, 0)
			var reported int64
			for _, report := range loaded.reports {
				reported += report.Distributions["interaction_count"].Total()
			}
			assert.Equal(t, reported, int64(len(want)))
			before = want
		}
		again := assert.Must(loadWith(t, alpha, options, root, risks))(t)
		assert.Equal(t, again.work, loader.Work{RowsRead: again.Total})
	}
}

func TestTheGraphIsReadWhenTheFilesNoLongerSayWhatItHolds(t *testing.T) {
	alpha := graph.RealOrDouble(t)
	root := t.TempDir()
	to := func(target string, count int64) interactions.Row {
		return interactions.Row{User: "a", Target: target, Count: count}
	}
	moveTo := func(options loader.Options, want ...string) {
		t.Helper()
		options.Days = 2
		loaded := assert.Must(loadWith(t, alpha, options, root))(t)
		assert.True(t, loaded.work.EdgesCompared > 0, "the graph was not read")
		for i := range want {
			want[i] = "User:a interacts_with User:" + want[i]
		}
		assert.Equal(t, alpha.Edges(), want)
	}
	writeCounts(t, root, "2027-01-01", to("b", 5))
	writeCounts(t, root, "2027-01-02", to("b", 1), to("c", 1))
	assert.Must(loadWith(t, alpha, loader.Options{Days: 2}, root))(t)

	writeCounts(t, root, "2027-01-02", to("b", 2), to("d", 1)) // counted again
	moveTo(loader.Options{}, "b 7", "d 1")

	assert.NoError(t, os.RemoveAll(filepath.Join(root, "date=2027-01-01"))) // deleted before it left
	writeCounts(t, root, "2027-01-03", to("e", 1))
	moveTo(loader.Options{}, "b 2", "d 1", "e 1")

	writeCounts(t, root, "2027-01-02", to("z", 1)) // changed as it leaves
	writeCounts(t, root, "2027-01-04", to("f", 1))
	moveTo(loader.Options{}, "e 1", "f 1")

	alpha.Set(`_:a <user_id> "a" .`, `_:x <user_id> "x" .`, `_:a <interacts_with> _:x .`) // by another program
	moveTo(loader.Options{Compare: true}, "e 1", "f 1")
}

func TestAWindowReadsOnPastItsPages(t *testing.T) {
	alpha := graph.RealOrDouble(t)
	rows := interactions.Many(600, 1, 3)
	for i := range 450 {
		rows = append(rows, interactions.Row{User: "busy", Target: interactions.User(i), Count: int64(i)})
	}
	assert.Must(load(t, alpha, 1000, interactions.File(t, rows...)))(t)
	root := t.TempDir()
	writeCounts(t, root, "2027-01-01", rows[300:900]...)
	loaded := assert.Must(loadWith(t, alpha, loader.Options{Days: 1, TakeOver: agree}, root))(t)
	assert.Equal(t, loaded.work, loader.Work{RowsRead: 600, EdgesCompared: 1050, EdgesRemoved: 450})
	assert.Len(t, alpha.Edges(), 600)
}

func TestALoadThatIsStoppedAtAnyRequestIsResumedByAnyLaterOne(t *testing.T) {
	world := interactions.World{Users: 12, Products: 3, EventsPerDay: 25, Start: interactions.SmallWorld().Start}
	root := t.TempDir()
	for day := range 4 {
		writeDay(t, world, root, day)
	}
	until := func(day int) loader.Options {
		last := assert.Must(dataset.ParseDay(world.Date(day)))(t)
		return loader.Options{Days: 2, Until: last, BatchSize: 10, Parallel: 1}
	}
	for served := 0; ; served++ {
		alpha := graph.RealOrDouble(t)
		assert.Must(loadWith(t, alpha, until(1), root))(t)
		for range served {
			alpha.Fail(alpha.Serve)
		}
		// Dgraph does the work, and the loader never hears of it.
		alpha.Fail(func(w http.ResponseWriter, r *http.Request) {
			alpha.Serve(httptest.NewRecorder(), r)
			graph.Refuse("stopped")(w, r)
		})
		_, err := loadWith(t, alpha, until(2), root)
		if err == nil {
			assert.True(t, served > 5, "a load took only %d requests", served)
			return
		}
		assert.ErrorContains(t, err, "stopped")
		last := 1 + served%3 // the day before, the same day, or the next
		assert.Must(loadWith(t, alpha, until(last), root))(t)
		assert.Equal(t, alpha.Edges(), world.Window(last-1, last).Edges())
	}
}

func TestAWindowSurvivesTheLossOfEveryFirstAnswer(t *testing.T) {
	alpha := graph.RealOrDouble(t)
	root := t.TempDir()
	writeCounts(t, root, "2027-01-01", interactions.Row{User: "a", Target: "b", Count: 1})
	for range 20 {
		alpha.Fail(alpha.Serve, func(w http.ResponseWriter, r *http.Request) {
			alpha.Serve(httptest.NewRecorder(), r)
			graph.Throttle(w, r)
		})
	}
	assert.Must(loadWith(t, alpha, loader.Options{Days: 1}, root))(t)
	assert.Equal(t, alpha.Facts(), []string{"User:a", "User:a interacts_with User:b 1", "User:b"})
}

func TestALoadThatAnotherHasOvertakenWritesNoMore(t *testing.T) {
	alpha := graph.RealOrDouble(t)
	slow, quick := t.TempDir(), t.TempDir()
	writeCounts(t, slow, "2027-01-01", interactions.Row{User: "a", Target: "old", Count: 1})
	writeCounts(t, quick, "2027-01-02", interactions.Row{User: "a", Target: "new", Count: 1})
	var (
		quickErr error
		overtake http.HandlerFunc
	)
	overtake = func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("startTs") { // it is creating its nodes, so it has claimed the graph
			_, quickErr = loadWith(t, alpha, loader.Options{Days: 1}, quick)
		} else {
			alpha.Fail(overtake)
		}
		alpha.Serve(w, r)
	}
	alpha.Fail(overtake)
	_, err := loadWith(t, alpha, loader.Options{Days: 1}, slow)
	assert.ErrorContains(t, err, "another load")
	assert.NoError(t, quickErr)
	assert.Equal(t, alpha.Edges(), []string{"User:a interacts_with User:new 1"})
}

func TestOnlyAWindowDeletesAndItAsksBeforeItTakesOver(t *testing.T) {
	alpha := graph.RealOrDouble(t)
	// The first release stored [007] as [7], in a new node each time, and wrote no record.
	alpha.Alter("user_id: string @index(hash) @upsert .\ninteracts_with: [uid] @reverse .")
	alpha.Set(`_:b <user_id> "b" .`, `_:b <dgraph.type> "User" .`)
	for range 2 {
		alpha.Set(`_:n <user_id> "[7]" .`, `_:n <dgraph.type> "User" .`, `_:n <interacts_with> _:n .`)
	}
	root := t.TempDir()
	writeCounts(t, root, "2027-01-01", interactions.Row{User: "[007]", Target: "b", Count: 1})
	asked := 0
	moveWindow := func(answer bool) error {
		ask := func(context.Context) bool {
			asked++
			return answer
		}
		return assert.ErrorOf(loadWith(t, alpha, loader.Options{Days: 1, TakeOver: ask}, root))
	}
	window := []string{"User:[007] interacts_with User:b 1"}

	assert.ErrorIs(t, moveWindow(false), loader.ErrNotTakenOver)
	assert.Len(t, alpha.Edges(), 2)
	assert.NoError(t, moveWindow(true))
	assert.Equal(t, alpha.Edges(), window)
	assert.Must(load(t, alpha, 10, interactions.File(t, interactions.RiskRow{User: "b", Risk: 1})))(t)
	assert.NoError(t, moveWindow(false))
	assert.Equal(t, asked, 2)

	assert.Must(load(t, alpha, 10, interactions.File(t, interactions.Many(3, 1, 1)...)))(t)
	assert.Len(t, alpha.Edges(), 4)
	assert.ErrorIs(t, moveWindow(false), loader.ErrNotTakenOver)
	assert.NoError(t, moveWindow(true))
	assert.Equal(t, alpha.Edges(), window)
}

func TestAWindowNeedsEveryDay(t *testing.T) {
	row := interactions.Row{User: "a", Target: "b", Count: 1}
	root := t.TempDir()
	for _, folder := range []string{
		"date=2027-01-01", "ds=20270103", "year=2027/month=1/day=4", "date=2027-01-05 00%3A00%3A00",
	} {
		interactions.FileAt(t, filepath.Join(root, folder, "0"), row)
	}
	touch(t, filepath.Join(root, "date=2026-01-01", "broken"))
	// Scores do not make a day the newest.
	interactions.FileAt(t, filepath.Join(root, "date=2027-01-09", "0"), interactions.RiskRow{User: "a"})
	windowOf := func(days int, paths ...string) string {
		l, err := loader.New(paths, loader.Options{BatchSize: 1, Parallel: 1, Days: days})
		if err != nil {
			return err.Error()
		}
		first, last := l.Window()
		return fmt.Sprint(first, last)
	}
	assert.Equal(t, windowOf(3, root), "2027-01-03 2027-01-05")
	assert.Contains(t, windowOf(6, root), "no counts for 2026-12-31, 2027-01-02;")
	assert.Contains(t, windowOf(1, root, interactions.File(t, row)), "needs counts to be in a folder such as date=")
	assert.Contains(t, windowOf(1, interactions.File(t, interactions.RiskRow{User: "a"})), "there are none")
}

func TestStrayLinesDoNotMakeADayTheNewest(t *testing.T) {
	now := time.Now().UTC()
	dateIn := func(days int) string { return now.AddDate(0, 0, days).Format(time.DateOnly) }
	for name, test := range map[string]struct {
		rows           map[int]int // by days from now
		until          int
		last           int
		passedOverDays int
	}{
		"a day that has not begun":  {rows: map[int]int{-2: 1, -1: 1, 3: 1}, last: -1, passedOverDays: 1},
		"today":                     {rows: map[int]int{-1: 300, 0: 3}, last: 0},
		"lines just after midnight": {rows: map[int]int{-2: 300, -1: 300, 0: 2}, last: -1, passedOverDays: 1},
		"wrong clocks, long ago": {
			rows: map[int]int{-30: 300, -29: 300, -20: 1, -9: 1}, last: -29, passedOverDays: 2,
		},
		"a day without events":       {rows: map[int]int{-2: 300, -1: 0}, last: -1},
		"small days after a big one": {rows: map[int]int{-4: 300, -3: 1, -2: 1, -1: 1}, last: -1},
		"a day that is asked for":    {rows: map[int]int{2: 300, 3: 1}, until: 3, last: 3},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			for day, rows := range test.rows {
				counts := slices.Repeat([]interactions.Row{{User: "a", Target: "b", Count: 1}}, rows)
				writeCounts(t, root, dateIn(day), counts...)
			}
			options := loader.Options{BatchSize: 1, Parallel: 1, Days: 2}
			if test.until != 0 {
				options.Until = assert.Must(dataset.ParseDay(dateIn(test.until)))(t)
			}
			l := assert.Must(loader.New([]string{root}, options))(t)
			_, last := l.Window()
			assert.Equal(t, last.String(), dateIn(test.last))
			assert.Len(t, l.PassedOver(), test.passedOverDays)
		})
	}
}
