package node

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// errEmptyValue marks an update whose value is {}. From Kafka, that means that there is nothing to say.
var errEmptyValue = errors.New("the value is empty")

// update is what one poll brought. It is stored in one batch with its offsets.
type update struct {
	batch *Batch
	entry operation
	empty int
	// confirmed are the keys of messages that a rebuild has read for the second time.
	confirmed []confirmation
}

// apply stores some messages, and moves the position past them.
func (c *consumer) apply(ctx context.Context, fetches kgo.Fetches) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	u := &update{batch: c.store.NewBatch(), entry: operation{op: opBatchUpdate, start: time.Now()}}
	defer u.batch.Close()
	var faults []error
	fetches.EachPartition(func(fetched kgo.FetchTopicPartition) {
		id := partitionID{Topic: fetched.Topic, Number: fetched.Partition}
		if err := c.addPartition(ctx, u, c.partitions[id], fetched.FetchPartition); err != nil {
			faults = append(faults, fmt.Errorf("%v: %w", id, err))
		}
	})
	if err := c.commitUpdate(u); err != nil {
		u.entry.err = fmt.Errorf("store messages: %w", err)
		c.node.opLog.record(ctx, u.entry)
		return u.entry.err
	}
	if fetches.NumRecords() > 0 {
		c.node.opLog.record(ctx, u.entry)
	}
	c.node.progress.applied.Add(int64(u.entry.keys))
	c.node.progress.malformed.Add(int64(u.entry.malformed))
	c.node.progress.empty.Add(int64(u.empty))
	c.publish()
	if len(faults) > 0 {
		return faults[0]
	}
	return c.conclude(nil)
}

func (c *consumer) commitUpdate(u *update) error {
	if err := c.store.confirm(u.confirmed); err != nil {
		c.isAheadOfStore = true
		return fmt.Errorf("confirm values: %w", err)
	}
	return c.commit(u.batch)
}

// addPartition adds one partition's messages, up to the first that raises a doubt.
func (c *consumer) addPartition(ctx context.Context, u *update, p *partition, fetched kgo.FetchPartition) error {
	if !p.isReading() {
		return fetched.Err
	}
	c.at.moved[p.ID] = true
	held := offsetRange{start: fetched.LogStartOffset, end: fetched.HighWatermark}
	for _, message := range fetched.Records {
		if err := c.checkOffset(ctx, p, message.Offset, held); err != nil {
			return err
		}
		if !p.isReading() {
			return nil
		}
		if err := c.addMessage(ctx, u, p, message); err != nil {
			return err
		}
		if !p.isReading() {
			return nil
		}
		p.moveTo(message.Offset+1, message.LeaderEpoch)
	}
	if loss, isLoss := errors.AsType[*kgo.ErrDataLoss](fetched.Err); isLoss {
		return c.doubt(ctx, p.cursor, causeCutShort, loss.ResetTo)
	}
	return fetched.Err
}

func (c *consumer) addMessage(ctx context.Context, u *update, p *partition, message *kgo.Record) error {
	if message.Attrs.IsControl() {
		return nil
	}
	if p.Rebuild != nil && message.Offset < p.Rebuild.Seen {
		u.confirm(message, p.cursor)
		return nil
	}
	err := u.write(message, p.Origin)
	switch {
	case err == nil:
		u.entry.keys++
		return nil
	case errors.Is(err, errEmptyValue):
		u.empty++
	default:
		u.entry.skip(message, err)
	}
	return c.checkSkipped(ctx, p, message)
}

// write dates a value by its message, so that it expires on all nodes together, and a replay does not revive it.
// An error says what is wrong with the message.
func (u *update) write(message *kgo.Record, from origin) error {
	if message.Value == nil { // a tombstone
		return u.batch.Delete(string(message.Key))
	}
	key, value, err := u.batch.packer.pack(message.Value)
	if err != nil {
		return err
	}
	if isEmptyObject(value) {
		return errEmptyValue
	}
	at := message.Timestamp
	if now := u.entry.start; at.UnixMilli() <= 0 || at.After(now) {
		at = now
	}
	return u.batch.set(key, value, at, from)
}

// confirm notes that Kafka still has a message for a key. It writes no value: that would undo later writes over HTTP.
func (u *update) confirm(message *kgo.Record, by *cursor) {
	if message.Value == nil {
		return
	}
	key, _, err := u.batch.packer.pack(message.Value)
	if err != nil {
		key = message.Key
	}
	u.confirmed = append(u.confirmed, confirmation{key: featureKey(key), former: by.Rebuild.Former, origin: by.Origin})
}

// skip counts a malformed message. The log names the first of each batch.
func (o *operation) skip(message *kgo.Record, cause error) {
	o.malformed++
	if o.err == nil {
		id := partitionID{Topic: message.Topic, Number: message.Partition}
		o.err = badRequest(fmt.Errorf("%v, offset %d: %w", id, message.Offset, cause))
	}
}
