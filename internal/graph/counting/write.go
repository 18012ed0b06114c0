package counting

import (
	"context"
	"io"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/featreg/featreg/internal/graph/dataset"
	"github.com/featreg/featreg/internal/graph/tally"
)

// Days returns the days that have a good line, in order.
func (c *Count) Days() []dataset.Day {
	days := map[dataset.Day]bool{}
	for _, l := range c.logs {
		maps.Copy(days, l.found.days)
	}
	return slices.Sorted(maps.Keys(days))
}

// WritePartial writes the counts as lines, which another count can read and add up.
func (c *Count) WritePartial(ctx context.Context, out io.Writer) error {
	line := c.newAssemblyLine(ctx)
	for _, day := range c.Days() {
		date := day.String()
		for _, span := range c.tally.Split(spanOf(day)) {
			var text []byte
			add := func(_ uint64, key []byte, total tally.Total) error {
				text = appendPartial(text, date, key, total.Sum)
				return nil
			}
			encode := func(totals *tally.Reader) error { return totals.Each(span, add) }
			write := func() error {
				_, err := out.Write(text)
				return err
			}
			line.add(encode, write)
		}
	}
	return line.wait()
}

// assemblyLine encodes spans on all cores, and writes them in order.
type assemblyLine struct {
	ctx     context.Context
	group   *errgroup.Group
	readers chan *tally.Reader
	// written is closed once all that was added so far has been written.
	written chan struct{}
}

func (c *Count) newAssemblyLine(ctx context.Context) *assemblyLine {
	cores := runtime.GOMAXPROCS(0)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(2 * cores) // so that no core rests while a span waits for its turn
	line := &assemblyLine{
		ctx:     ctx,
		group:   group,
		readers: make(chan *tally.Reader, cores),
		written: make(chan struct{}),
	}
	close(line.written)
	for range cores {
		line.readers <- c.tally.NewReader()
	}
	return line
}

func (l *assemblyLine) add(encode func(*tally.Reader) error, write func() error) {
	turn := l.written
	written := make(chan struct{})
	l.written = written
	l.group.Go(func() error {
		if err := l.ctx.Err(); err != nil {
			return err
		}
		reader := <-l.readers
		err := encode(reader)
		l.readers <- reader
		if err != nil {
			return err
		}
		select {
		case <-turn:
		case <-l.ctx.Done():
			return l.ctx.Err()
		}
		if err := write(); err != nil {
			return err
		}
		close(written)
		return nil
	})
}

func (l *assemblyLine) wait() error { return l.group.Wait() }
