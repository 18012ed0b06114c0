// Package counting turns logs of actions into counts by day, user, action and target. docs/graph.md has
// the formats.
//
// A [Count] first reads, and then writes. It reads logs and partial counts, and writes Parquet or partial
// counts. So a local run, a mapper and a reducer differ only in what they are given.
package counting

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/featreg/featreg/internal/graph/dataset"
	"github.com/featreg/featreg/internal/graph/tally"
)

// Options say how logs are read.
type Options struct {
	// Zone is where days are cut.
	Zone *time.Location
	// LogZone is the zone of timestamps that name none. If it is nil, they are bad lines.
	LogZone *time.Location
	// Columns names the columns of a log that has no header. It defaults to timestamp, userId, action, targetId.
	Columns []string
	// Split is set for a part of a log. Other parts cannot see its header, so that must agree with Columns.
	Split bool
	// OnlyPartial is set for a reducer, which takes no logs.
	OnlyPartial bool
	// MaxBadPercent is the share of bad lines above which reading fails.
	MaxBadPercent float64
}

// Count is one pass over some logs. It must be closed.
type Count struct {
	options Options
	columns columns
	tally   *tally.Tally
	logs    []*log
	// mended has, for each day that some logs no longer have, those logs.
	mended map[dataset.Day][]identity

	bytesRead, bytesToRead     atomic.Int64
	spansWritten, spansToWrite atomic.Int64
}

// New returns a count that has read nothing yet.
func New(options Options) (*Count, error) {
	if options.Columns == nil {
		options.Columns = columnNames[:colTargetType]
	}
	found := columnsOf(options.Columns)
	if err := found.check(); err != nil {
		return nil, fmt.Errorf("--columns %w", err)
	}
	totals, err := tally.New()
	if err != nil {
		return nil, err
	}
	return &Count{options: options, columns: found, tally: totals}, nil
}

// Close frees the temporary file.
func (c *Count) Close() { c.tally.Close() }

// Progress returns the share of the work that is done. It may be called at any time.
func (c *Count) Progress() float64 {
	const shareOfReading = 0.6
	read := float64(c.bytesRead.Load()) / float64(max(c.bytesToRead.Load(), 1))
	written := float64(c.spansWritten.Load()) / float64(max(c.spansToWrite.Load(), 1))
	return shareOfReading*min(read, 1) + (1-shareOfReading)*written
}

// ReadFiles counts the lines of some files, and of all those in some folders.
func (c *Count) ReadFiles(ctx context.Context, paths []string) error {
	files, err := dataset.Find(paths)
	if err != nil {
		return err
	}
	for _, file := range files {
		open := func() (io.ReadCloser, error) { return os.Open(file.Path) }
		c.logs = append(c.logs, &log{name: file.Path, open: open, identity: identity{Path: file.Absolute}})
		c.bytesToRead.Add(file.Size)
	}
	return c.read(ctx)
}

// ReadStream counts the lines of a stream. The name is for messages.
func (c *Count) ReadStream(ctx context.Context, name string, stream io.Reader) error {
	open := func() (io.ReadCloser, error) { return io.NopCloser(stream), nil }
	c.logs = append(c.logs, &log{name: name, open: open})
	return c.read(ctx)
}

// read has several goroutines cut logs into chunks, since unpacking gzip takes a core, and others count those.
func (c *Count) read(ctx context.Context) error {
	cores := runtime.GOMAXPROCS(0)
	all, ctx := errgroup.WithContext(ctx)
	chunks := make(chan chunk, cores)
	buffers := make(bufferPool, 3*cores)
	all.Go(func() error {
		defer close(chunks)
		readers, ctx := errgroup.WithContext(ctx)
		readers.SetLimit(cores)
		for _, l := range c.logs {
			readers.Go(func() error { return c.cut(ctx, l, buffers, chunks) })
		}
		return readers.Wait()
	})
	for range cores {
		all.Go(func() error { return c.countChunks(chunks, buffers) })
	}
	if err := all.Wait(); err != nil {
		return err
	}
	lines := c.Lines()
	if float64(lines.Bad)*100 > c.options.MaxBadPercent*float64(lines.Good+lines.Bad) {
		return fmt.Errorf("%d of %d lines are bad, which is over --max-bad-percent=%v, so nothing was written",
			lines.Bad, lines.Good+lines.Bad, c.options.MaxBadPercent)
	}
	return nil
}

// Lines says how many lines were read. Headers and blank lines are neither good nor bad.
type Lines struct {
	Good, Bad int64
	// Faulty has the logs with bad lines.
	Faulty []FaultyLog
}

// FaultyLog is a log with bad lines.
type FaultyLog struct {
	Name string
	Bad  int64
	// First has the first few of them.
	First []BadLine
}

// BadLine is a line that was not counted.
type BadLine struct {
	Number int64
	Reason string
}

// Lines may be called once reading has ended, even with an error.
func (c *Count) Lines() Lines {
	var lines Lines
	for _, l := range c.logs {
		lines.Good += l.found.good
		lines.Bad += l.found.bad
		if l.found.bad > 0 {
			lines.Faulty = append(lines.Faulty, FaultyLog{Name: l.name, Bad: l.found.bad, First: l.found.firstBad})
		}
	}
	return lines
}
