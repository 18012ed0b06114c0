package node

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	batchMessages = 4096
	fetchBytes    = 8 << 20
	// fetchWait is how long a broker may hold a fetch that finds nothing. A new partition waits that long at most.
	fetchWait = 500 * time.Millisecond
	// refreshPause is how often Kafka is asked for its partitions and their ends.
	refreshPause = time.Second
)

// errStartOver ends a consumer, one of whose partitions must be read again from its start.
var errStartOver = errors.New("a partition must be read again")

// Kafka says where updates come from.
type Kafka struct {
	Brokers []string
	Topics  []string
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
		// Without a transaction's marker, its offset would look as if compaction had removed it.
		kgo.KeepControlRecords(),
	}
	return slices.Concat(ours, k.Options)
}

// consume applies the topics' messages until ctx ends. After a failure it starts again from the stored position.
func (n *Node) consume(ctx context.Context, store *Store) {
	firstPasses := originSet{}
	every(ctx, refreshPause, func() {
		if err := n.consumeOnce(ctx, store, firstPasses); !errors.Is(err, errStartOver) {
			n.noteFault(ctx, err)
		}
	})
}

func (n *Node) consumeOnce(ctx context.Context, store *Store, firstPasses originSet) error {
	at, err := store.position()
	if err != nil {
		return err
	}
	kafka := n.config.Kafka
	fetching, err := kgo.NewClient(kafka.options()...)
	if err != nil {
		return err
	}
	defer fetching.Close()
	asking, err := kgo.NewClient(kafka.options()...)
	if err != nil {
		return err
	}
	defer asking.Close()
	c := &consumer{
		node:   n,
		store:  store,
		client: fetching,
		surveyor: &surveyor{
			client: asking, topics: kafka.Topics, log: n.config.Log, configs: map[string]topicConfig{},
		},
		at:          at,
		partitions:  map[partitionID]*partition{},
		described:   map[string]bool{},
		firstPasses: firstPasses,
	}
	return c.run(ctx)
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
		n.config.Log.WarnContext(ctx, "cannot follow Kafka; trying again", "error", err)
		return
	}
	n.config.Log.InfoContext(ctx, "following Kafka again")
}

// consumer reads the topics over one client. One goroutine applies messages, and another watches the topics.
type consumer struct {
	node     *Node
	store    *Store
	client   *kgo.Client
	surveyor *surveyor

	mu sync.Mutex
	at *position
	// partitions are those that the client has been told to read.
	partitions map[partitionID]*partition
	// described are the topics whose partitions are known.
	described map[string]bool
	// firstPasses are the origins that this process began, and that have not caught up yet.
	firstPasses originSet
	// mustStartOver is set once the client reads a partition from where its cursor no longer is.
	mustStartOver bool
	// isAheadOfStore is set if a write has failed. The position must then not be stored.
	isAheadOfStore bool
	savedAllAt     time.Time
}

// partition is one that is being read.
type partition struct {
	*cursor
	// goal is where it ended when the consumer began on it. Reaching that makes the node ready.
	goal int64
	// survey is the last one that had no fault, and nextAtSurvey was the next offset then.
	survey       *partitionSurvey
	nextAtSurvey int64
	// tombstoneLifeNow is the topic's, as of the last survey.
	tombstoneLifeNow time.Duration
	// checkpoint is an end that Kafka has named. Reaching it makes the cursor complete as of that time.
	checkpoint checkpoint
}

type checkpoint struct {
	end           int64
	at            time.Time
	tombstoneLife time.Duration
}

func (c *consumer) run(ctx context.Context) error {
	c.publish()
	ctx, stop := context.WithCancelCause(ctx)
	var watching sync.WaitGroup
	watching.Go(func() { stop(c.watch(ctx)) })
	stop(c.read(ctx))
	watching.Wait()
	if err := c.saveAll(); err != nil {
		return err
	}
	return context.Cause(ctx)
}

// read applies messages until it fails or ctx ends.
func (c *consumer) read(ctx context.Context) error {
	for {
		fetches := c.client.PollRecords(ctx, batchMessages)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := c.apply(ctx, fetches); err != nil {
			return err
		}
	}
}

// commit stores a batch with the position that it leads to, and only then shows that position.
func (c *consumer) commit(batch *Batch) error {
	if c.isAheadOfStore {
		return errors.New("an earlier write to the store failed")
	}
	for id := range c.at.moved {
		if p := c.partitions[id]; p != nil {
			c.noteProgress(p)
		}
	}
	retiredChanged := c.at.retiredChanged
	if err := batch.commitAt(c.at); err != nil {
		c.isAheadOfStore = true
		return err
	}
	if retiredChanged {
		c.node.setUnconfirmed(c.store, c.at)
	}
	return nil
}

// save stores the cursors that have moved.
func (c *consumer) save() error {
	batch := c.store.NewBatch()
	defer batch.Close()
	if err := c.commit(batch); err != nil {
		return err
	}
	c.publish()
	return nil
}

// saveAll also stores the cursors of quiet partitions, in which only the time has moved.
func (c *consumer) saveAll() error {
	c.at.markAllMoved()
	c.savedAllAt = time.Now()
	if err := c.save(); err != nil {
		return fmt.Errorf("save the offsets: %w", err)
	}
	return nil
}

// noteProgress draws the conclusions from a partition's next offset.
func (c *consumer) noteProgress(p *partition) {
	if p.Next >= p.checkpoint.end {
		p.CompleteAt = p.checkpoint.at
		p.TombstoneLife = p.checkpoint.tombstoneLife
	}
	if p.Next >= p.goal {
		delete(c.firstPasses, p.Origin)
		c.finishRebuild(p.cursor)
	}
}

// publish shows in the node's status how far the consumer has come.
func (c *consumer) publish() {
	topics := c.node.config.Kafka.Topics
	standing := standing{isCaughtUp: len(c.described) == len(topics)}
	for id, cursor := range c.at.cursors {
		if !slices.Contains(topics, id.Topic) {
			continue
		}
		p := c.partitions[id]
		if p != nil {
			standing.lag += max(0, p.survey.held.end-p.Next)
		}
		if p == nil || p.Next < p.goal {
			standing.isCaughtUp = false
		}
		if cursor.Rebuild != nil {
			standing.rebuilding = max(standing.rebuilding, cursor.Rebuild.Cause) // the same one each time
		}
	}
	c.node.progress.show(standing)
}
