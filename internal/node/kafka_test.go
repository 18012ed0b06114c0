package node_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/featreg/featreg/internal/node"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func TestMalformedMessagesAreCountedAndSkipped(t *testing.T) {
	t.Parallel()
	k := newKafka(t)
	k.send(0, update("a", `{"n":1}`), "not JSON", update("a", `{"n":2}`), update("a", `{"n":3`), update("a", "7"))
	k.send(1, update("gone", one), update("deep", nested(node.MaxDepth+1)))
	k.produce(&kgo.Record{Partition: 1, Key: []byte("gone")}, &kgo.Record{Partition: 2})
	n := start(t, node.Config{Kafka: k.config()})
	if status := n.await(ready); status.Applied != 4 || status.Malformed != 5 || status.Lag != 0 {
		t.Errorf("the status is %+v", status)
	}
	assert.HasPrefix(t, n.get("a"), `200 {"n":2}`)
	assert.HasPrefix(t, n.get("gone"), "404")
}

func TestANodeIsNotReadyUntilItHasCaughtUp(t *testing.T) {
	t.Parallel()
	k := newKafka(t)
	k.send(0, update("a", one), update("b", one))
	k.send(2, update("c", one))
	release := k.holdFetches()
	strict := start(t, node.Config{Kafka: k.config()})
	stale := start(t, node.Config{Kafka: k.config(), ServeStale: true})
	for _, n := range []*running{strict, stale} {
		n.await(func(status models.NodeStatus) bool { return status.Lag == 3 })
		assert.HasPrefix(t, n.call("GET", "/readyz", ""), "503")
		assert.HasPrefix(t, n.call("GET", "/snapshot", ""), "503")
		assert.HasPrefix(t, n.call("POST", "/features", update("a", one)),
			`503 {"error":{"code":503,"reason":"unavailable"`)
	}
	assert.HasPrefix(t, strict.get("a"), "503")
	assert.HasPrefix(t, stale.get("a"), "404")
	release()
	for _, n := range []*running{strict, stale} {
		n.await(ready)
		assert.HasPrefix(t, n.getBatch(`{"keys":["a","b","c"]}`), `200 {"results":[{"n":1},{"n":1},{"n":1}]}`)
	}

	k.Close()
	strict.await(faulty)
	assert.HasPrefix(t, strict.get("a"), "200")
}

func TestOnlyCommittedTransactionsAreApplied(t *testing.T) {
	t.Parallel()
	k := newKafka(t)
	k.producer = k.connect(kgo.TransactionalID("job"))
	for i, outcome := range []kgo.TransactionEndTry{kgo.TryCommit, kgo.TryAbort} {
		assert.NoError(t, k.producer.BeginTransaction())
		k.send(0, update("a", fmt.Sprintf(`{"n":%d}`, i)))
		assert.NoError(t, k.producer.EndTransaction(t.Context(), outcome))
	}
	n := start(t, node.Config{Kafka: k.config()})
	if status := n.await(ready); status.Lag != 0 || status.Malformed != 0 {
		t.Errorf("the status is %+v", status)
	}
	assert.HasPrefix(t, n.get("a"), `200 {"n":0}`)
}

func TestANewPartitionAndARemadeTopicAreRead(t *testing.T) {
	t.Parallel()
	k := newKafka(t)
	k.send(0, update("old", one))
	n := start(t, node.Config{Kafka: k.config()})
	n.await(ready)
	_, err := kadm.NewClient(k.producer).CreatePartitions(t.Context(), 1, topic)
	assert.NoError(t, err)
	k.producer = k.connect()
	k.send(partitions, update("added", one))
	n.awaitAnswer("added", "200")

	assert.NoError(t, k.DeleteTopic(topic))
	assert.Contains(t, n.await(faulty).Fault, "UNKNOWN_TOPIC")
	assert.NoError(t, k.CreateTopic(topic, 1, nil))
	k.producer = k.connect()
	k.send(0, update("first", one), update("second", one))
	n.awaitAnswer("first", "200")
	assert.Equal(t, n.values("old", "added", "second"), "null,null,"+one)
}

func TestAValueExpiresByTheTimeOfItsMessage(t *testing.T) {
	t.Parallel()
	k := newKafka(t)
	for key, age := range map[string]time.Duration{"old": 61 * time.Minute, "young": 50 * time.Minute} {
		k.produce(&kgo.Record{Value: []byte(update(key, one)), Timestamp: time.Now().Add(-age)})
	}
	n := start(t, node.Config{Kafka: k.config(), TTL: time.Hour})
	n.await(ready)
	assert.HasPrefix(t, n.getBatch(`{"keys":["old","young"]}`), `200 {"results":[null,{"n":1}]}`)
}

func TestAMissingTopicIsNamedAsTheFault(t *testing.T) {
	t.Parallel()
	config := newKafka(t).config()
	config.Topics = []string{"misspelt"}
	status := start(t, node.Config{Kafka: config}).await(faulty)
	assert.Equal(t, status.Ready, false)
	assert.Contains(t, status.Fault, "UNKNOWN_TOPIC")
}

func TestAnEmptyValueFromKafkaIsSkipped(t *testing.T) {
	t.Parallel()
	k := newKafka(t)
	k.send(0, update("kept", one), update("kept", "{}"), update("never", "{ }"), update("gone", one))
	k.tombstone(0, "gone")
	n := start(t, node.Config{Kafka: k.config()})
	status := n.await(ready)
	n.put("posted", "{}")
	assert.Equal(t, n.values("kept", "never", "gone", "posted"), one+",null,null,{}")
	assert.Equal(t, []int64{status.Applied, status.Empty, status.Malformed}, []int64{3, 2, 0})
}

func TestALeaderlessPartitionHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	for name, requests := range map[string][]kmsg.Key{
		"known to have none":    {kmsg.Metadata, kmsg.ListOffsets, kmsg.Fetch},
		"still listed with one": {kmsg.ListOffsets, kmsg.Fetch},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := newKafka(t)
			for partition, key := range []string{"a", "b", "c"} {
				k.set(int32(partition), key, one)
			}
			leaderless := k.Fault(kfake.Fault{
				Keys: requests, Topic: topic, Partitions: []int32{1}, Err: kerr.LeaderNotAvailable, Count: -1,
			})
			n := start(t, node.Config{Kafka: k.config(), ServeStale: true})
			status := n.await(func(status models.NodeStatus) bool { return status.Applied == 2 })
			assert.Equal(t, n.values("a", "b", "c"), one+",null,"+one)
			assert.Equal(t, status.Ready, false)
			assert.Contains(t, status.Fault, "partition 1: LEADER_NOT_AVAILABLE")

			leaderless.Remove()
			assert.Equal(t, n.await(ready).Fault, "")
			assert.Equal(t, n.values("b"), one)
		})
	}
}

func TestSeveralTopicsAreRead(t *testing.T) {
	t.Parallel()
	k := newKafka(t)
	k.set(0, "user", one)
	config := k.catchUp()
	config.Kafka.Topics = []string{"items", topic}
	k.set(0, "later", one)
	n := start(t, config)
	status := n.await(func(status models.NodeStatus) bool { return status.Applied == 1 })
	assert.Equal(t, status.Ready, false)
	assert.Contains(t, status.Fault, "items: UNKNOWN_TOPIC")

	assert.NoError(t, k.CreateTopic("items", 1, nil))
	k.produce(&kgo.Record{Topic: "items", Value: []byte(update("item", one))})
	n.awaitAnswer("item", "200")
	assert.Equal(t, n.status().Topic, "items,"+topic)
	assert.NoError(t, n.stop())

	// A topic that is left out can delete nothing. Named again, it goes on from its offsets.
	config.Kafka.Topics = []string{"items"}
	n = start(t, config)
	n.await(ready)
	assert.Equal(t, n.values("user", "item"), "null,"+one)
	assert.NoError(t, n.stop())
	config.Kafka.Topics = []string{"items", topic}
	n = start(t, config)
	assert.Equal(t, n.await(ready).Applied, 0)
	assert.Equal(t, n.values("user", "item"), one+","+one)
}
