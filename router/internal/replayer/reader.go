package replayer

import (
	"context"
	"crypto/sha256"
	"slices"
	"time"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/store"
)

const (
	// readTimeout is how long a store may take over one block.
	readTimeout = 1500 * time.Millisecond
	// slowFailure is a failure that is not worth waiting for again in the same pass.
	slowFailure = 500 * time.Millisecond
	// After working for workTime, the reader rests for as long as it has worked, up to maxRest.
	workTime = 10 * time.Millisecond
	maxRest  = 100 * time.Millisecond
	// maxReads is how often a doubtful cell is read, on both sides together.
	maxReads = 3 + 2*(len(retryPauses)+1)
	// maxKeptBytes is the longest value that is kept whole between two reads.
	maxKeptBytes = 64
)

// reader reads blocks, one at a time and with rests, so that neither a store nor the router's callers notice.
type reader struct {
	views       [2]View
	conversions map[string]Convert
	// stalled has the sources that have failed slowly in this pass.
	stalled []sourceSide
	worked  time.Duration // since the last rest
}

type sourceSide struct {
	id   int64
	side side
}

// compare reads a block both ways, and counts the cells that leave no doubt.
func (r *reader) compare(ctx context.Context, b *block) {
	defer r.rest(ctx, time.Now())
	results := [2]Result{r.read(ctx, b, before), r.read(ctx, b, after)}
	var doubtful []cell
	for _, c := range b.doubtful {
		// Nearly every cell holds the same text both ways, and then needs no conversion.
		was, is := c.stored(results[before], before), c.stored(results[after], after)
		if was == is && was.State == store.Found && c.task.convertsAlike {
			Same.count(&c.task.counts)
			continue
		}
		c.converted = new([2]conversion)
		c.reads = make([]Reading, 0, maxReads)
		c.reads = append(c.reads, r.reading(&c, results[before], before), r.reading(&c, results[after], after))
		if !c.countIfCertain() {
			doubtful = append(doubtful, c)
		}
	}
	b.doubtful = doubtful
}

// settle reads the doubtful cells again, each way in turn, and counts them all.
func (r *reader) settle(ctx context.Context, blocks []*block, deadline time.Time) {
	r.readAgain(ctx, blocks, before)
	for _, pause := range retryPauses {
		blocks = slices.DeleteFunc(blocks, (*block).isCounted)
		if len(blocks) == 0 || time.Now().After(deadline) {
			break
		}
		sleep(ctx, pause)
		r.stalled = nil
		r.readAgain(ctx, blocks, after, before)
	}
	blocks = countAllButLagging(blocks)
	if len(blocks) > 0 && time.Now().Before(deadline) {
		sleep(ctx, lagPause)
		r.readAgain(ctx, blocks, after, before)
	}
	for _, b := range blocks {
		for i := range b.doubtful {
			class, _ := Weigh(b.doubtful[i].reads)
			b.doubtful[i].count(class)
		}
	}
}

// countAllButLagging returns the blocks with cells that a copy's lag could explain, and counts the other cells.
func countAllButLagging(blocks []*block) []*block {
	inDoubt := map[*task]int{}
	for _, b := range blocks {
		for i := range b.doubtful {
			inDoubt[b.doubtful[i].task]++
		}
	}
	for _, b := range blocks {
		b.doubtful = slices.DeleteFunc(b.doubtful, func(c cell) bool {
			class, _ := Weigh(c.reads)
			mayLag := (class == Lost || class == Changed) && inDoubt[c.task]*lagShare <= len(c.task.keys)
			if !mayLag {
				c.count(class)
			}
			return !mayLag
		})
	}
	return slices.DeleteFunc(blocks, (*block).isCounted)
}

func (b *block) isCounted() bool { return len(b.doubtful) == 0 }

func (r *reader) readAgain(ctx context.Context, blocks []*block, sides ...side) {
	for _, b := range blocks {
		started := time.Now()
		for _, s := range sides {
			result := r.read(ctx, b, s)
			for i := range b.doubtful {
				c := &b.doubtful[i]
				c.reads = append(c.reads, r.reading(c, result, s))
			}
		}
		b.doubtful = slices.DeleteFunc(b.doubtful, func(c cell) bool { return c.countIfCertain() })
		r.rest(ctx, started)
	}
}

// read reads one side of a block's doubtful cells. It returns nil if it did not ask the store.
func (r *reader) read(ctx context.Context, b *block, s side) Result {
	first := b.doubtful[0].task
	if first.reads[s] == nil {
		return nil
	}
	source := sourceSide{id: first.reads[s].SourceID, side: s}
	if slices.Contains(r.stalled, source) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	started := time.Now()
	ids, featureIDs := b.batch(s)
	result, err := r.views[s].Read(ctx, ids, featureIDs, b.context)
	if err != nil {
		return nil // a block is within the router's limits
	}
	if result.HasFailures() && time.Since(started) > slowFailure {
		r.stalled = append(r.stalled, source)
	}
	return result
}

func (b *block) batch(s side) (ids []string, featureIDs []int64) {
	listed := map[string]bool{"": true}
	for i, c := range b.doubtful {
		if i == 0 || c.task != b.doubtful[i-1].task {
			featureIDs = append(featureIDs, c.task.reads[s].FeatureID)
		}
		if id := c.key.ids[s]; !listed[id] {
			listed[id] = true
			ids = append(ids, id)
		}
	}
	return ids, featureIDs
}

// stored returns what one side's store holds for a cell.
func (c *cell) stored(result Result, s side) store.Cell {
	read := c.task.reads[s]
	switch {
	case read == nil:
		return store.Cell{State: store.Missing}
	case result == nil || c.key.ids[s] == "":
		return store.Cell{State: store.Failed}
	}
	return result.Cell(c.key.ids[s], read.FeatureID)
}

// reading converts what a store holds, and notes in the cell why a read with the change failed.
func (r *reader) reading(c *cell, result Result, s side) Reading {
	stored := c.stored(result, s)
	switch stored.State {
	case store.Missing:
		return Reading{Outcome: models.ReadMissing}
	case store.Failed:
		if s == after {
			c.cause = c.causeOfFailure(result)
		}
		return Reading{Outcome: models.ReadFailed}
	case store.Found:
	}
	if last := &c.converted[s]; last.Outcome == "" || last.stored != stored.Text {
		reading := r.converted(c, stored.Text, s)
		if len(stored.Text) > maxKeptBytes {
			return reading
		}
		*last = conversion{Reading: reading, stored: stored.Text}
	}
	return c.converted[s].Reading
}

func (r *reader) converted(c *cell, stored string, s side) Reading {
	reading := Reading{Outcome: models.ReadFound, Text: stored}
	if recipe := c.task.recipes[s]; c.task.converts && recipe != nil {
		reading = Reading{Outcome: models.ReadUnconvertible}
		if convert := r.conversions[recipe.MapFunc]; convert != nil {
			reading = convert(recipe, inputFor(recipe, c.key.sampled), stored)
		}
	}
	if s == after && reading.Outcome == models.ReadUnconvertible {
		c.cause = models.CauseConversion
	}
	if len(reading.Text) > maxKeptBytes {
		sum := sha256.Sum256([]byte(reading.Text))
		reading.Text = string(sum[:])
	}
	return reading
}

func (c *cell) causeOfFailure(result Result) models.ReplayCause {
	switch {
	case c.key.ids[after] == "":
		return models.CauseRequest
	case result != nil && result.LacksClientFile(c.task.reads[after].FeatureID):
		return models.CauseClientFile
	}
	return models.CauseStore
}

func (c *cell) countIfCertain() bool {
	class, certain := Weigh(c.reads)
	if certain {
		c.count(class)
	}
	return certain
}

func (c *cell) count(class Class) {
	class.count(&c.task.counts)
	if class == Failed {
		c.task.cause = c.cause
	}
}

// rest keeps the reader at work for half of the time at most.
func (r *reader) rest(ctx context.Context, workingSince time.Time) {
	r.worked += time.Since(workingSince)
	if r.worked >= workTime {
		sleep(ctx, min(r.worked, maxRest))
		r.worked = 0
	}
}

func sleep(ctx context.Context, pause time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(pause):
	}
}
