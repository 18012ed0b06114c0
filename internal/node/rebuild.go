package node

import (
	"context"
	"fmt"
	"slices"

	"github.com/cockroachdb/pebble/v2"
)

// rebuild is a second reading of a partition, under a new origin. Each value for which Kafka still has a message
// gets that origin. Those that are left with a former one at the end are unconfirmed. Nothing is deleted, and
// the rebuild is stored with the offsets, so it goes on after a crash.
type rebuild struct {
	Cause  string   `msgpack:"cause"`
	Former []origin `msgpack:"former"`
	// Seen is the offset below which the store has applied the messages already.
	Seen int64 `msgpack:"seen"`
}

func (c *cursor) firstUnseen() int64 {
	if c.Rebuild == nil {
		return c.Next
	}
	return max(c.Next, c.Rebuild.Seen)
}

// doubt starts to rebuild a partition. Below the offset intact, Kafka's log is the one that the node has read.
func (c *consumer) doubt(ctx context.Context, doubted *cursor, cause string, intact int64) error {
	cause = fmt.Sprintf("%v: %s", doubted.ID, cause)
	c.node.progress.beginRebuild(cause)
	c.node.config.Log.WarnContext(ctx, "a delete may have been missed; rebuilding", "cause", cause)
	shared := doubted.Origin
	if err := c.rewind(doubted, cause, intact); err != nil {
		return err
	}
	// The first release's store does not say which partition a value came from.
	for _, other := range c.at.cursors {
		if other.Origin != shared {
			continue
		}
		if err := c.rewind(other, cause, wholeLog); err != nil {
			return err
		}
	}
	return nil
}

func (c *consumer) rewind(cursor *cursor, cause string, intact int64) error {
	from, err := c.at.newOrigin()
	if err != nil {
		return err
	}
	seen := cursor.Next
	if cursor.Rebuild != nil {
		seen = cursor.Rebuild.Seen
	}
	cursor.Rebuild = &rebuild{Cause: cause, Former: cursor.origins(), Seen: min(seen, intact)}
	cursor.Origin = from
	cursor.CompactedBelow = 0
	cursor.moveTo(notBegun, noEpoch)
	c.at.moved[cursor.ID] = true
	if c.partitions[cursor.ID] != nil {
		delete(c.partitions, cursor.ID)
		c.mustStartOver = true
	}
	return nil
}

// finishRebuild is for a partition that has caught up.
func (c *consumer) finishRebuild(cursor *cursor) {
	if cursor.Rebuild == nil {
		return
	}
	former := cursor.Rebuild.Former
	cursor.Rebuild = nil
	c.at.retire(former)
	c.at.moved[cursor.ID] = true
	c.node.config.Log.Info("rebuilt a partition", "topic", cursor.ID.Topic, "partition", cursor.ID.Number)
}

// confirmation gives a key's value a new origin, if it has one of some former ones.
type confirmation struct {
	key    []byte
	former []origin
	origin origin
}

func (s *Store) confirm(confirmations []confirmation) error {
	if len(confirmations) == 0 {
		return nil
	}
	batch := s.db.NewBatch()
	defer batch.Close()
	s.rewriting.Lock()
	defer s.rewriting.Unlock()
	for _, confirmed := range confirmations {
		record, err := s.record(confirmed.key)
		if err != nil {
			return err
		}
		if record == nil || !slices.Contains(confirmed.former, originOf(record)) {
			continue
		}
		putStamp(record, updatedAt(record), confirmed.origin)
		if err := batch.Set(confirmed.key, record, nil); err != nil {
			return err
		}
	}
	return batch.Commit(pebble.NoSync)
}
