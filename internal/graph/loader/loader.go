// Package loader streams interaction counts from Parquet files into Dgraph. docs/graph.md
// has the columns and the schema.
package loader

import (
	"context"
	"crypto/rand"
	"fmt"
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

	// writing is shared by the batches under way, and held alone by one that keeps being aborted.
	writing sync.RWMutex

	records, batches, retries atomic.Int64
}

// Progress is how far a load has come.
type Progress struct {
	Records, Total, Batches, Retries int64
}

// New checks the columns of every file, so that a wrong one is found before anything is written.
func New(paths []string, options Options) (*Load, error) {
	sizeFits := 1 <= options.BatchSize && options.BatchSize <= MaxBatchSize
	parallelFits := 1 <= options.Parallel && options.Parallel <= MaxParallel
	if !sizeFits || !parallelFits {
		return nil, fmt.Errorf("a batch can have 1 to %d records, and 1 to %d can run in parallel",
			MaxBatchSize, MaxParallel)
	}
	id := time.Now().UTC().Format("20060102T150405Z-") + rand.Text()[:6]
	l := &Load{options: options, id: id, paths: paths}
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

// Run loads the files, and stops at the first error. What it has committed stays.
func (l *Load) Run(ctx context.Context) error {
	if err := l.refuseRepeats(ctx); err != nil {
		return err
	}
	addSchema := func(ctx context.Context) error { return ensureSchema(ctx, l.options.Dgraph) }
	if err := l.retry(ctx, schemaAttempts, addSchema); err != nil {
		return err
	}
	writers, ctx := errgroup.WithContext(ctx)
	writers.SetLimit(l.options.Parallel)
	readErr := l.eachBatch(func(b batch) error {
		writers.Go(func() error { return l.write(ctx, b) })
		return ctx.Err()
	})
	// A writer's error comes first, since it is what stopped the reading.
	if err := writers.Wait(); err != nil {
		return err
	}
	return readErr
}

func (l *Load) write(ctx context.Context, b batch) error {
	start := time.Now()
	request := upsertOf(b.rows)
	send := func(ctx context.Context) error { return l.options.Dgraph.Upsert(ctx, request) }
	if err := l.retry(ctx, batchAttempts, send); err != nil {
		return fmt.Errorf("batch %d: %w", b.number, err)
	}
	l.records.Add(b.records)
	l.batches.Add(1)
	if l.options.Report == nil {
		return nil
	}
	return l.options.Report(ctx, models.BatchReport{
		BatchID:       models.Quote(fmt.Sprintf("%s-%d", l.id, b.number)),
		Records:       b.records,
		Millis:        float64(time.Since(start).Microseconds()) / 1000,
		LoadID:        l.id,
		At:            time.Now().UTC(),
		Distributions: distributionsOf(b.rows),
	})
}
