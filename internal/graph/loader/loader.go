// Package loader writes counts from Parquet files into Dgraph. docs/graph.md has the columns and the schema.
//
// A load adds up all the rows of each edge in a [tally.Tally] before it writes anything. A window also puts
// there what the graph holds, and writes only the difference.
package loader

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/featreg/featreg/internal/graph/dataset"
	"github.com/featreg/featreg/internal/graph/dgraph"
	"github.com/featreg/featreg/internal/graph/tally"
	"github.com/featreg/featreg/models"
)

// Limits on a load.
const (
	MaxBatchSize = 10_000
	MaxParallel  = 64
	MaxDays      = 1000
)

// Options configure a load.
type Options struct {
	// Dgraph is not needed for a dry run.
	Dgraph              *dgraph.Client
	BatchSize, Parallel int
	// Report, if set, is told of each batch once it is committed. It is called concurrently.
	Report func(context.Context, models.BatchReport) error

	Actions Actions
	// BothDirections counts an interaction between two users for each of them.
	BothDirections bool

	// Days, if set, makes the graph hold the edges of so many days, and no others.
	Days int
	// Until is the last of those days. It defaults to the newest that has counts and is no [StrayDay].
	Until dataset.Day
	// Compare reads the graph's edges, even if its record of the last load says what they are.
	Compare bool
	// TakeOver is asked before a window first deletes from a graph that was loaded without one. Nil means no.
	TakeOver func(context.Context) bool
}

// Load is one pass over some files.
type Load struct {
	options  Options
	id       string
	meanings map[string]meaning
	// sources are the files to load, those whose values win last.
	sources []*source
	window  *window
	total   int64

	// requests has a place for each that may be under way.
	requests *semaphore.Weighted

	rowsRead, rowsIgnored, edgesCompared atomic.Int64
	records, batches, retries            atomic.Int64
	edgesSet, edgesRemoved, valuesSet    atomic.Int64
}

// Progress is how far a load has come. A record is a row of a file, unless its action is ignored.
type Progress struct {
	Records, Total, Batches, Retries int64
}

// Work is what a load has read, and what it has had to write.
type Work struct {
	RowsRead int64 `json:"-"`
	// EdgesCompared counts those that were read from the graph.
	EdgesCompared int64 `json:"edges_compared"`
	EdgesSet      int64 `json:"edges_set"`
	EdgesRemoved  int64 `json:"edges_removed"`
	ValuesSet     int64 `json:"values_set"`
}

// New finds the files, and checks their columns and their days.
func New(paths []string, options Options) (*Load, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	meanings, err := options.Actions.meanings()
	if err != nil {
		return nil, err
	}
	l := &Load{
		options:  options,
		id:       time.Now().UTC().Format("20060102T150405Z-") + rand.Text()[:6],
		meanings: meanings,
		requests: semaphore.NewWeighted(int64(options.Parallel)),
	}
	l.sources, err = findSources(paths)
	if err != nil {
		return nil, err
	}
	if options.Days > 0 {
		l.window, l.sources, err = chooseWindow(l.sources, options.Days, options.Until)
		if err != nil {
			return nil, err
		}
	}
	for _, s := range l.sources {
		if err := s.inspect(); err != nil {
			return nil, err
		}
		l.total += s.rows
	}
	return l, nil
}

func (o Options) check() error {
	sizeFits := 1 <= o.BatchSize && o.BatchSize <= MaxBatchSize
	parallelFits := 1 <= o.Parallel && o.Parallel <= MaxParallel
	switch {
	case !sizeFits || !parallelFits:
		return fmt.Errorf("a batch can have 1 to %d records, and 1 to %d can run in parallel",
			MaxBatchSize, MaxParallel)
	case o.Days < 0 || o.Days > MaxDays:
		return fmt.Errorf("a window can have 1 to %d days", MaxDays)
	case o.Days == 0 && (o.Until != 0 || o.Compare):
		return errors.New("--until and --compare need --days")
	}
	return nil
}

// Progress may be called while the load runs.
func (l *Load) Progress() Progress {
	return Progress{
		Records: l.records.Load(),
		Total:   l.total - l.rowsIgnored.Load(),
		Batches: l.batches.Load(),
		Retries: l.retries.Load(),
	}
}

// Work may be called while the load runs.
func (l *Load) Work() Work {
	return Work{
		RowsRead:      l.rowsRead.Load(),
		EdgesCompared: l.edgesCompared.Load(),
		EdgesSet:      l.edgesSet.Load(),
		EdgesRemoved:  l.edgesRemoved.Load(),
		ValuesSet:     l.valuesSet.Load(),
	}
}

// Window returns its first and last day, which are zero for a load without one.
func (l *Load) Window() (first, last dataset.Day) {
	if l.window == nil {
		return 0, 0
	}
	return l.window.first, l.window.last
}

// PassedOver returns the days after the window that have counts, but were not taken for the newest.
func (l *Load) PassedOver() []StrayDay {
	if l.window == nil {
		return nil
	}
	return l.window.passedOver
}

// Run loads the files, and stops at the first error. What it has committed stays.
func (l *Load) Run(ctx context.Context) error {
	totals, err := tally.New()
	if err != nil {
		return err
	}
	defer totals.Close()
	if l.window != nil {
		return l.moveWindow(ctx, totals)
	}
	if _, err := l.readFiles(ctx, totals, l.sources, reading{sideOf: allWanted}); err != nil {
		return err
	}
	if err := l.prepareWithoutWindow(ctx); err != nil {
		return err
	}
	if err := l.write(ctx, totals, writing{}); err != nil {
		return err
	}
	// A window may have begun meanwhile, and missed some of these edges.
	return l.prepareWithoutWindow(ctx)
}

// prepareWithoutWindow adds what the schema lacks. If the load has edges, it takes the graph from any window.
func (l *Load) prepareWithoutWindow(ctx context.Context) error {
	schema, err := l.ensureSchema(ctx)
	if err != nil {
		return err
	}
	hasEdges := slices.ContainsFunc(l.sources, func(s *source) bool { return s.holds == holdsEdges })
	if !hasEdges || !schema.has(recordPredicate) {
		return nil
	}
	return l.forgetWindow(ctx)
}

// Contents counts the nodes and edges that some files make.
type Contents struct {
	Users         int64 `json:"users"`
	Products      int64 `json:"products"`
	InteractsWith int64 `json:"interacts_with"`
	Purchased     int64 `json:"purchased"`
}

// DryRun reads and checks every row, and calls no Dgraph.
func (l *Load) DryRun(ctx context.Context) (Contents, error) {
	totals, err := tally.New()
	if err != nil {
		return Contents{}, err
	}
	defer totals.Close()
	if _, err := l.readFiles(ctx, totals, l.sources, reading{sideOf: allWanted, listsNodes: true}); err != nil {
		return Contents{}, err
	}
	var contents Contents
	err = eachFact(ctx, totals, func(f *fact) error {
		switch {
		case f.kind == edgeFact && f.edge.purchase:
			contents.Purchased++
		case f.kind == edgeFact:
			contents.InteractsWith++
		case f.kind == nodeFact && f.value.node.product:
			contents.Products++
		case f.kind == nodeFact:
			contents.Users++
		}
		return nil
	})
	return contents, err
}
