package loader

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/featreg/featreg/internal/graph/tally"
	"github.com/featreg/featreg/models"
)

// writing is zero for a load without a window.
type writing struct {
	// held is the side of the tally that says what the graph holds.
	held side
	// claim is the graph's record for as long as this load may write.
	claim string
}

// write sends the facts in waves of batches. It finds the nodes of one wave while the wave before is written.
func (l *Load) write(ctx context.Context, totals *tally.Tally, how writing) error {
	writers, ctx := errgroup.WithContext(ctx)
	writers.SetLimit(l.options.Parallel)
	nodes := directory{load: l}
	send := func(wave []*batch) error {
		if err := nodes.resolve(ctx, wave); err != nil {
			return fmt.Errorf("batch %d: %w", wave[0].number, err)
		}
		for _, b := range wave {
			writers.Go(func() error { return l.writeBatch(ctx, b, how) })
		}
		return ctx.Err()
	}

	current := newBatch(1)
	wave := []*batch{current}
	readErr := eachFact(ctx, totals, func(f *fact) error {
		if !current.hasRoomFor(f, l.options.BatchSize) {
			if len(wave) == l.options.Parallel {
				if err := send(wave); err != nil {
					return err
				}
				wave = nil
			}
			current = newBatch(current.number + 1)
			wave = append(wave, current)
		}
		current.add(f, how.held)
		return nil
	})
	if readErr == nil {
		readErr = send(wave)
	}
	// A writer's error comes first, since it is what stopped the reading.
	if err := writers.Wait(); err != nil {
		return err
	}
	return readErr
}

func (l *Load) writeBatch(ctx context.Context, b *batch, how writing) error {
	if b.records == 0 && len(b.uids) == 0 && b.counts.Total() == 0 {
		return nil
	}
	start := time.Now()
	if err := l.commitBatch(ctx, b, how); err != nil {
		return fmt.Errorf("batch %d: %w", b.number, err)
	}
	l.records.Add(b.records)
	l.batches.Add(1)
	l.edgesSet.Add(int64(len(b.set)))
	l.edgesRemoved.Add(int64(len(b.remove)))
	l.valuesSet.Add(int64(len(b.values)))
	if l.options.Report == nil {
		return nil
	}
	return l.options.Report(ctx, models.BatchReport{
		BatchID:       models.Quote(fmt.Sprintf("%s-%d", l.id, b.number)),
		Records:       b.records,
		Millis:        float64(time.Since(start).Microseconds()) / 1000,
		LoadID:        l.id,
		At:            time.Now().UTC(),
		Distributions: b.distributions(),
	})
}

func (l *Load) commitBatch(ctx context.Context, b *batch, how writing) error {
	if l.window != nil {
		changed, err := l.dropUnchanged(ctx, b.values, b.uids)
		if err != nil {
			return err
		}
		b.values = changed
	}
	change := b.mutation()
	switch {
	case change == mutation{}:
		return nil
	case l.window != nil:
		change.set += setFencePost(b.number)
		return l.commitIfRecordIs(ctx, how.claim, change)
	default:
		return l.commit(ctx, "{ "+change.blocks()+"}")
	}
}
