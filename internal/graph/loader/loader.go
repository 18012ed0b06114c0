// Package loader streams interaction counts from Parquet files into Dgraph. docs/graph.md
// has the columns and the schema.
package loader

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/featreg/featreg/internal/graph/dgraph"
	"github.com/featreg/featreg/models"
)

// Limits on a load. Memory grows with their product, and not with the files.
const (
	MaxBatchSize = 10_000
	MaxParallel  = 64
)

// Options configure a load.
type Options struct {
	Dgraph              *dgraph.Client
	BatchSize, Parallel int
	// Report, if set, is told of each batch once it is committed. It is called concurrently.
	Report func(context.Context, models.BatchReport) error
}

// Load is one pass over some files.
type Load struct {
	options Options
	id      string
	paths   []string
	total   int64

	turn                      sync.RWMutex
	records, batches, retries atomic.Int64
}

// Progress is how far a load has come.
type Progress struct {
	Records, Total, Batches, Retries int64
}

// New checks the columns of every file, so that a wrong one is found before anything is written.
func New(paths []string, options Options) (*Load, error) {
	if options.BatchSize < 1 || options.BatchSize > MaxBatchSize || options.Parallel < 1 || options.Parallel > MaxParallel {
		return nil, fmt.Errorf("a batch can have 1 to %d records, and 1 to %d can run in parallel", MaxBatchSize, MaxParallel)
	}
	l := &Load{options: options, paths: paths, id: time.Now().UTC().Format("20060102T150405Z-") + rand.Text()[:6]}
	for _, path := range paths {
		f, err := openFile(path)
		if err != nil {
			return nil, err
		}
		l.total += f.NumRows()
		f.close()
	}
	return l, nil
}

// Progress may be called while the load runs.
func (l *Load) Progress() Progress {
	return Progress{Records: l.records.Load(), Total: l.total, Batches: l.batches.Load(), Retries: l.retries.Load()}
}

// batch is one transaction. It has fewer rows than records if some were added up.
type batch struct {
	number  int
	records int64
	rows    []row
}

// Run loads the files, and stops at the first error. What it has committed stays.
func (l *Load) Run(ctx context.Context) error {
	if err := l.refuseRepeats(ctx); err != nil {
		return err
	}
	// Few attempts, so that a wrong address shows at once.
	if err := l.persist(ctx, attemptsTogether, func(ctx context.Context) error { return ensureSchema(ctx, l.options.Dgraph) }); err != nil {
		return err
	}
	writers, writing := errgroup.WithContext(ctx)
	writers.SetLimit(l.options.Parallel)
	err := l.eachBatch(func(b batch) error {
		writers.Go(func() error { return l.write(writing, b) })
		return writing.Err()
	})
	return cmp.Or(writers.Wait(), err)
}

// eachBatch adds up the rows of each edge among neighbours with the same two ids, as a file that
// counts each action apart has them. A batch never ends between such neighbours.
func (l *Load) eachBatch(visit func(batch) error) error {
	next := batch{number: 1}
	pairAt := 0 // where the rows of the latest two ids start; they make up to three edges
	add := func(r row) (err error) {
		if len(next.rows) > 0 && !next.rows[pairAt].hasIDsOf(r.edge) {
			if len(next.rows) >= l.options.BatchSize {
				err, next = visit(next), batch{number: next.number + 1}
			}
			pairAt = len(next.rows)
		}
		next.records++
		pair := next.rows[pairAt:]
		if at := slices.IndexFunc(pair, func(other row) bool { return other.edge == r.edge }); at >= 0 {
			pair[at].absorb(r)
		} else {
			next.rows = append(next.rows, r)
		}
		return err
	}
	for _, path := range l.paths {
		f, err := openFile(path)
		if err != nil {
			return err
		}
		err = f.each(add)
		if f.close(); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	if next.records == 0 {
		return nil
	}
	return visit(next)
}

func (l *Load) write(ctx context.Context, b batch) error {
	start, request := time.Now(), upsertOf(b.rows)
	if err := l.persist(ctx, maxAttempts, func(ctx context.Context) error { return l.options.Dgraph.Upsert(ctx, request) }); err != nil {
		return fmt.Errorf("batch %d: %w", b.number, err)
	}
	l.records.Add(b.records)
	if l.batches.Add(1); l.options.Report == nil {
		return nil
	}
	return l.options.Report(ctx, models.BatchReport{
		BatchID: models.Quote(fmt.Sprintf("%s-%d", l.id, b.number)), Records: b.records, Millis: float64(time.Since(start).Microseconds()) / 1000,
		LoadID: l.id, At: time.Now().UTC(), Distributions: distributionsOf(b.rows),
	})
}
