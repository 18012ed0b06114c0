package node

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// The checks in this file find the moments at which a node cannot know that it has seen every delete.

const (
	// firstPassTime is the least that a reading from the start may take. Without it, a topic whose
	// tombstones last only seconds would be read again and again.
	firstPassTime = time.Hour
	// trustedShare of a tombstone's life is relied on. The rest is for clocks that differ.
	trustedShare = 0.9
	// wholeLog says that Kafka has changed nothing at the offsets which the node has read.
	wholeLog = math.MaxInt64

	causeCutShort = "Kafka has lost messages that the node had read"
)

// checkOffset expects a partition's messages to have one offset after another.
func (c *consumer) checkOffset(ctx context.Context, p *partition, offset int64, held offsetRange) error {
	switch {
	case offset < p.Next:
		return c.doubt(ctx, p.cursor, causeCutShort, offset)
	case offset > p.Next:
		return c.checkGap(ctx, p, offset, held)
	}
	return nil
}

// checkStart doubts a partition whose start has passed messages that the store never saw.
func (c *consumer) checkStart(ctx context.Context, cursor *cursor, start int64) error {
	missed := start - cursor.firstUnseen()
	if missed <= 0 {
		return nil
	}
	c.node.progress.missed.Add(missed)
	return c.doubt(ctx, cursor, "Kafka deleted messages before the node read them", wholeLog)
}

// checkGap judges the offsets from a partition's next up to another, for which Kafka has given no message.
func (c *consumer) checkGap(ctx context.Context, p *partition, to int64, held offsetRange) error {
	if to <= p.firstUnseen() {
		return nil
	}
	if held.start > p.firstUnseen() {
		return c.checkStart(ctx, p.cursor, held.start)
	}
	life := min(p.TombstoneLife, p.tombstoneLifeNow)
	age := time.Since(p.CompleteAt).Abs()
	if life == forever || (c.firstPasses[p.Origin] && age < max(life, firstPassTime)) {
		return nil
	}
	if p.Next >= p.CompactedBelow {
		firstHeld, err := c.surveyor.skipRemoved(ctx, p.survey, p.Next)
		if err != nil {
			return err
		}
		if firstHeld == p.Next {
			return nil // an aborted transaction, which compaction would have removed if it had come this far
		}
		p.CompactedBelow = held.end
	}
	if age.Seconds() < trustedShare*life.Seconds() {
		return nil
	}
	return c.doubt(ctx, p.cursor, "compaction may have removed a tombstone before the node read it", wholeLog)
}

// checkSkipped judges a message that changes nothing. Compaction removes a tombstone at once
// if a later message has its key, so such a message may be all that is left of a delete.
func (c *consumer) checkSkipped(ctx context.Context, p *partition, message *kgo.Record) error {
	if message.Offset >= p.CompactedBelow {
		return nil
	}
	record, err := c.store.record(featureKey(message.Key))
	if err != nil {
		return fmt.Errorf("read from the store: %w", err)
	}
	if record == nil || originOf(record) != p.Origin {
		return nil
	}
	return c.doubt(ctx, p.cursor, "a skipped message may have replaced a tombstone before the node read it", wholeLog)
}
