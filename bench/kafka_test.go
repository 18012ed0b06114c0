package bench

import (
	"context"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/featreg/featreg/internal/testkit/assert"
)

const (
	nodeTopic        = "user-feature-updates"
	nodePartitions   = 3
	updatesPerSecond = 10_000
)

// updateTopic is a topic in kfake, in this process, whose messages overwrite a node's keys at random.
type updateTopic struct {
	b        *testing.B
	keys     int
	cluster  *kfake.Cluster
	producer *kgo.Client
	close    func()
}

func newUpdateTopic(b *testing.B, keys int) *updateTopic {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(2), kfake.SeedTopics(nodePartitions, nodeTopic))
	assert.NoError(b, err)
	producer, err := kgo.NewClient(
		kgo.SeedBrokers(cluster.ListenAddrs()...),
		kgo.DefaultProduceTopic(nodeTopic),
		kgo.RecordPartitioner(kgo.ManualPartitioner()))
	assert.NoError(b, err)
	closeBoth := sync.OnceFunc(func() {
		producer.Close()
		cluster.Close()
	})
	b.Cleanup(closeBoth)
	return &updateTopic{b: b, keys: keys, cluster: cluster, producer: producer, close: closeBoth}
}

func (t *updateTopic) send(ctx context.Context, count int) {
	for range count {
		i := rand.IntN(t.keys)
		value := appendNodeUpdate(make([]byte, 0, 160), nodeKey(i))
		t.producer.Produce(ctx, &kgo.Record{Partition: int32(i % nodePartitions), Value: value}, nil)
	}
}

// stream sends updates until stop is called.
func (t *updateTopic) stream() (stop func()) {
	ctx, cancel := context.WithCancel(t.b.Context())
	var streaming sync.WaitGroup
	streaming.Go(func() { pace(ctx, updatesPerSecond, func() { t.send(ctx, 1) }) })
	return func() {
		cancel()
		streaming.Wait()
	}
}
