package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	// fetchWait is how long a fetch from quiet partitions can hold up another that the broker leads.
	fetchWait = 500 * time.Millisecond
	// surveyPause is how often Kafka is asked for its partitions and their ends.
	surveyPause   = time.Second
	surveyTimeout = 10 * time.Second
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
	return slices.Concat([]kgo.Opt{
		kgo.SeedBrokers(k.Brokers...), kgo.ClientID("featreg-node"),
		kgo.MetadataMinAge(surveyPause), kgo.FetchMaxBytes(fetchBytes), kgo.FetchMaxWait(fetchWait),
		kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.KeepControlRecords(), // a transaction's marker is often the last offset, which the node must reach to be ready
	}, k.Options)
}

// consume applies the topic's messages until ctx ends. Each fresh start is from the stored position.
func (n *Node) consume(ctx context.Context, store *Store) {
	every(ctx, surveyPause, func() {
		client, err := kgo.NewClient(n.config.Kafka.options()...)
		if err == nil {
			defer client.Close()
			err = (&consumer{node: n, store: store, client: client, topic: n.config.Kafka.Topic}).run(ctx)
		}
		n.noteFault(ctx, err)
	})
}

func (n *Node) noteFault(ctx context.Context, err error) {
	switch {
	case ctx.Err() != nil || !n.progress.setFault(err):
	case err != nil:
		n.config.Log.WarnContext(ctx, "cannot follow Kafka; trying again", "topic", n.config.Kafka.Topic, "error", err)
	default:
		n.config.Log.InfoContext(ctx, "following Kafka again")
	}
}

// consumer reads one topic over one client.
type consumer struct {
	node   *Node
	store  *Store
	client *kgo.Client
	topic  string
}

func (c *consumer) run(ctx context.Context) error {
	topic, held, err := c.survey(ctx)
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
	from := position{at.Topic, at.TopicID, maps.Clone(at.Next)}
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
			c.node.config.Log.WarnContext(ctx, "Kafka has lost messages", "error", failed.Err)
		}
	}
}

// resume returns the stored position, without the offsets that mean nothing in the topic as it is now.
func (c *consumer) resume(ctx context.Context, topic kadm.TopicDetail, held map[int32]span) (position, error) {
	stored, err := c.store.position()
	at := position{topic.Topic, topic.ID, map[int32]offset{}}
	for partition, next := range stored.Next {
		if stored.isIn(topic) && next.At <= held[partition].end {
			at.Next[partition] = next
		}
	}
	if lost := len(stored.Next) - len(at.Next); lost > 0 {
		c.node.config.Log.WarnContext(ctx, "the stored offsets are not this topic's; reading from its start", "partitions", lost)
	}
	return at, err
}

// watch keeps the lag current and has the client read each partition, also one that is added later.
func (c *consumer) watch(ctx context.Context, from position) (replaced error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	reading := map[int32]bool{}
	every(ctx, surveyPause, func() {
		topic, held, err := c.survey(ctx)
		if c.node.noteFault(ctx, err); err != nil {
			return
		}
		if !from.isIn(topic) {
			stop(errTopicReplaced)
			return
		}
		if missed := c.node.progress.observe(held); missed > 0 {
			c.node.config.Log.ErrorContext(ctx, "Kafka deleted messages before this node read them; some values may be stale", "missed", missed)
		}
		added := map[int32]kgo.Offset{}
		for partition := range held {
			if !reading[partition] {
				reading[partition], added[partition] = true, from.startOf(partition)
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

// survey asks what each partition holds, up to the first transaction that is still open.
func (c *consumer) survey(ctx context.Context) (topic kadm.TopicDetail, held map[int32]span, err error) {
	ctx, cancel := context.WithTimeout(ctx, surveyTimeout)
	defer cancel()
	admin := kadm.NewClient(c.client)
	topics, err := admin.ListTopics(ctx, c.topic)
	if err = cmp.Or(err, topics.Error()); err != nil {
		return topic, nil, err
	}
	starts, startsErr := admin.ListStartOffsets(ctx, c.topic)
	ends, endsErr := admin.ListCommittedOffsets(ctx, c.topic)
	if err = cmp.Or(startsErr, endsErr, starts.Error(), ends.Error()); err != nil {
		return topic, nil, err
	}
	held = map[int32]span{}
	for partition, end := range ends[c.topic] {
		held[partition] = span{starts[c.topic][partition].Offset, end.Offset}
	}
	return topics[c.topic], held, nil
}

// apply stores some messages and their offsets in one batch, and moves at past them.
func (c *consumer) apply(ctx context.Context, fetches kgo.Fetches, at position) error {
	if fetches.NumRecords() == 0 {
		return nil
	}
	done := operation{op: opBatchUpdate, start: time.Now()}
	batch := c.store.NewBatch()
	defer batch.Close()
	for message := range fetches.RecordsAll() {
		at.Next[message.Partition] = offset{message.Offset + 1, message.LeaderEpoch}
		if message.Attrs.IsControl() {
			continue
		}
		if err := add(batch, message, done.start); err == nil {
			done.keys++
		} else if done.malformed++; done.err == nil {
			done.err = badRequest(fmt.Errorf("partition %d, offset %d: %w", message.Partition, message.Offset, err))
		}
	}
	err := batch.commitAt(at)
	done.err = cmp.Or(err, done.err)
	if c.node.ops.record(ctx, done); err != nil {
		return err
	}
	c.node.progress.applied.Add(int64(done.keys))
	c.node.progress.malformed.Add(int64(done.malformed))
	c.node.progress.advance(at.Next)
	return nil
}

// add dates a value by its message, so that it expires on all nodes together, and a replay does not revive it.
func add(batch *Batch, message *kgo.Record, now time.Time) error {
	if message.Value == nil { // a tombstone
		return batch.Delete(string(message.Key))
	}
	at := message.Timestamp
	if at.UnixMilli() <= 0 || at.After(now) {
		at = now
	}
	return batch.Put(message.Value, at)
}
