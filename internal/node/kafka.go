package node

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	batchMessages = 4096
	fetchBytes    = 8 << 20
	// fetchWait is how long a broker may hold a fetch that finds nothing. A new partition waits that long at most.
	fetchWait = 500 * time.Millisecond
	// refreshPause is how often Kafka is asked for its partitions and their ends.
	refreshPause   = time.Second
	refreshTimeout = 10 * time.Second
)

var errTopicReplaced = errors.New("the topic was deleted and made again")

// Kafka says where updates come from.
type Kafka struct {
	Brokers []string
	Topic   string
	// Options add TLS and SASL.
	Options []kgo.Opt
}

// options join no consumer group: every node reads every partition, and keeps its own offsets.
func (k Kafka) options() []kgo.Opt {
	ours := []kgo.Opt{
		kgo.SeedBrokers(k.Brokers...),
		kgo.ClientID("featreg-node"),
		kgo.MetadataMinAge(refreshPause),
		kgo.FetchMaxBytes(fetchBytes),
		kgo.FetchMaxWait(fetchWait),
		kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		// A transaction's marker is often the last offset, which the node must reach to be ready.
		kgo.KeepControlRecords(),
	}
	return slices.Concat(ours, k.Options)
}

// consume applies the topic's messages until ctx ends. After a failure it starts again from the stored position.
func (n *Node) consume(ctx context.Context, store *Store) {
	every(ctx, refreshPause, func() {
		client, err := kgo.NewClient(n.config.Kafka.options()...)
		if err != nil {
			n.noteFault(ctx, err)
			return
		}
		defer client.Close()
		c := &consumer{node: n, store: store, client: client, topic: n.config.Kafka.Topic, log: n.config.Log}
		n.noteFault(ctx, c.run(ctx))
	})
}

// noteFault shows a fault, or nil, in the node's status. It logs only when a fault begins or ends.
func (n *Node) noteFault(ctx context.Context, err error) {
	if ctx.Err() != nil {
		return
	}
	if changed := n.progress.setFault(err); !changed {
		return
	}
	if err != nil {
		n.config.Log.WarnContext(ctx, "cannot follow Kafka; trying again", "topic", n.config.Kafka.Topic, "error", err)
		return
	}
	n.config.Log.InfoContext(ctx, "following Kafka again")
}

// consumer reads one topic over one client.
type consumer struct {
	node   *Node
	store  *Store
	client *kgo.Client
	topic  string
	log    *slog.Logger
}

func (c *consumer) run(ctx context.Context) error {
	topic, held, err := c.describeTopic(ctx)
	if err != nil {
		return err
	}
	at, err := c.resume(ctx, topic, held)
	if err != nil {
		return err
	}
	c.node.progress.begin(at.Next, held)

	var watching sync.WaitGroup
	defer watching.Wait()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	from := position{Topic: at.Topic, TopicID: at.TopicID, Next: maps.Clone(at.Next)}
	watching.Go(func() { stop(c.watch(ctx, from)) })
	for {
		fetches := c.client.PollRecords(ctx, batchMessages)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := c.apply(ctx, fetches, at); err != nil {
			return err
		}
		for _, failed := range fetches.Errors() {
			if _, recovered := errors.AsType[*kgo.ErrDataLoss](failed.Err); !recovered {
				return fmt.Errorf("partition %d: %w", failed.Partition, failed.Err)
			}
			c.log.WarnContext(ctx, "Kafka has lost messages", "error", failed.Err)
		}
	}
}

// resume returns the stored position, without the offsets that mean nothing in the topic as it is now.
func (c *consumer) resume(ctx context.Context, topic kadm.TopicDetail, held map[int32]offsetRange) (position, error) {
	stored, err := c.store.position()
	if err != nil {
		return position{}, err
	}
	at := position{Topic: topic.Topic, TopicID: topic.ID, Next: map[int32]offset{}}
	for partition, next := range stored.Next {
		if stored.isIn(topic) && next.At <= held[partition].end {
			at.Next[partition] = next
		}
	}
	if lost := len(stored.Next) - len(at.Next); lost > 0 {
		c.log.WarnContext(ctx, "the stored offsets are not this topic's; reading from its start", "partitions", lost)
	}
	return at, nil
}

// watch keeps the lag current, and has the client read each partition, including one that is added later.
// It returns when ctx ends or the topic has been replaced.
func (c *consumer) watch(ctx context.Context, from position) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	reading := map[int32]bool{}
	every(ctx, refreshPause, func() {
		topic, held, err := c.describeTopic(ctx)
		c.node.noteFault(ctx, err)
		if err != nil {
			return
		}
		if !from.isIn(topic) {
			stop(errTopicReplaced)
			return
		}
		if missed := c.node.progress.observe(held); missed > 0 {
			const message = "Kafka deleted messages before this node read them; some values may be stale"
			c.log.ErrorContext(ctx, message, "missed", missed)
		}
		added := map[int32]kgo.Offset{}
		for partition := range held {
			if !reading[partition] {
				reading[partition] = true
				added[partition] = from.startOf(partition)
			}
		}
		if len(added) > 0 {
			c.client.AddConsumePartitions(map[string]map[int32]kgo.Offset{c.topic: added})
		}
	})
	return context.Cause(ctx)
}

func (p position) startOf(partition int32) kgo.Offset {
	if next, begun := p.Next[partition]; begun {
		return kgo.NewOffset().At(next.At).WithEpoch(next.Epoch)
	}
	return kgo.NewOffset().AtStart()
}

// describeTopic asks what each partition holds, up to the first transaction that is still open.
func (c *consumer) describeTopic(ctx context.Context) (kadm.TopicDetail, map[int32]offsetRange, error) {
	ctx, cancel := context.WithTimeout(ctx, refreshTimeout)
	defer cancel()
	admin := kadm.NewClient(c.client)
	topics, err := inFull(admin.ListTopics(ctx, c.topic))
	if err != nil {
		return kadm.TopicDetail{}, nil, fmt.Errorf("look up the topic: %w", err)
	}
	starts, err := inFull(admin.ListStartOffsets(ctx, c.topic))
	if err != nil {
		return kadm.TopicDetail{}, nil, fmt.Errorf("list the first offsets: %w", err)
	}
	ends, err := inFull(admin.ListCommittedOffsets(ctx, c.topic))
	if err != nil {
		return kadm.TopicDetail{}, nil, fmt.Errorf("list the last offsets: %w", err)
	}
	held := map[int32]offsetRange{}
	for partition, end := range ends[c.topic] {
		held[partition] = offsetRange{start: starts[c.topic][partition].Offset, end: end.Offset}
	}
	return topics[c.topic], held, nil
}

// inFull fails if a request did, or if its answer holds an error for one topic or partition.
func inFull[Answer interface{ Error() error }](answer Answer, err error) (Answer, error) {
	if err != nil {
		return answer, err
	}
	return answer, answer.Error()
}

// apply stores some messages and their offsets in one batch, and moves the position past them.
func (c *consumer) apply(ctx context.Context, fetches kgo.Fetches, at position) error {
	if fetches.NumRecords() == 0 {
		return nil
	}
	entry := operation{op: opBatchUpdate, start: time.Now()}
	batch := c.store.NewBatch()
	defer batch.Close()
	for message := range fetches.RecordsAll() {
		at.Next[message.Partition] = offset{At: message.Offset + 1, Epoch: message.LeaderEpoch}
		if message.Attrs.IsControl() {
			continue
		}
		if err := addMessage(batch, message, entry.start); err != nil {
			entry.skip(message, err)
			continue
		}
		entry.keys++
	}
	if err := batch.commitAt(at); err != nil {
		entry.err = fmt.Errorf("store messages: %w", err)
		c.node.opLog.record(ctx, entry)
		return entry.err
	}
	c.node.opLog.record(ctx, entry)
	c.node.progress.applied.Add(int64(entry.keys))
	c.node.progress.malformed.Add(int64(entry.malformed))
	c.node.progress.advance(at.Next)
	return nil
}

// skip counts a malformed message. The log names the first of each batch.
func (o *operation) skip(message *kgo.Record, cause error) {
	o.malformed++
	if o.err == nil {
		o.err = badRequest(fmt.Errorf("partition %d, offset %d: %w", message.Partition, message.Offset, cause))
	}
}

// addMessage dates a value by its message, so that it expires on all nodes together, and a replay does not revive it.
func addMessage(batch *Batch, message *kgo.Record, now time.Time) error {
	if message.Value == nil { // a tombstone
		return batch.Delete(string(message.Key))
	}
	at := message.Timestamp
	if at.UnixMilli() <= 0 || at.After(now) {
		at = now
	}
	return batch.Put(message.Value, at)
}
