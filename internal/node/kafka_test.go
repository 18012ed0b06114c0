package node_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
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
	k.send(1, update("gone", "{}"), update("deep", nested(node.MaxDepth+1)))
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
	released := make(chan struct{})
	k.send(0, update("a", "{}"), update("b", "{}"))
	k.send(2, update("c", "{}"))
	k.ControlKey(kmsg.Fetch.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		k.KeepControl()
		k.SleepControl(func() { <-released })
		return nil, nil, false
	})
	strict := start(t, node.Config{Kafka: k.config()})
	stale := start(t, node.Config{Kafka: k.config(), ServeStale: true})
	for _, n := range []*running{strict, stale} {
		n.await(func(status models.NodeStatus) bool { return status.Lag == 3 })
		assert.HasPrefix(t, n.call("GET", "/readyz", ""), "503")
		assert.HasPrefix(t, n.call("GET", "/snapshot", ""), "503")
		assert.HasPrefix(t, n.call("POST", "/features", update("a", "{}")), `503 {"error":{"code":503,"reason":"unavailable"`)
	}
	assert.HasPrefix(t, strict.get("a"), "503")
	assert.HasPrefix(t, stale.get("a"), "404")
	close(released)
	for _, n := range []*running{strict, stale} {
		n.await(ready)
		assert.HasPrefix(t, n.getBatch(`{"keys":["a","b","c"]}`), `200 {"results":[{},{},{}]}`)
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
	k.send(0, update("old", "{}"))
	n := start(t, node.Config{Kafka: k.config()})
	n.await(ready)
	_, err := kadm.NewClient(k.producer).CreatePartitions(t.Context(), 1, topic)
	assert.NoError(t, err)
	k.producer = k.connect()
	k.send(partitions, update("added", "{}"))
	n.awaitAnswer("added", "200")

	assert.NoError(t, k.DeleteTopic(topic))
	assert.Contains(t, n.await(faulty).Fault, "UNKNOWN_TOPIC")
	assert.NoError(t, k.CreateTopic(topic, 1, nil))
	k.producer = k.connect()
	k.send(0, update("first", "{}"), update("second", "{}"))
	n.awaitAnswer("first", "200")
}

func TestMessagesThatKafkaDroppedUnreadAreCounted(t *testing.T) {
	t.Parallel()
	k := newKafka(t)
	config := node.Config{Dir: t.TempDir(), Kafka: k.config()}
	k.send(0, update("a", "{}"))
	n := start(t, config)
	n.await(ready)
	assert.NoError(t, n.stop())
	k.send(0, update("b", "{}"), update("c", "{}"), update("d", "{}"))
	assert.NoError(t, k.DeleteRecords(topic, 0, 3))
	n = start(t, config)
	if status := n.await(ready); status.Missed != 2 || status.Applied != 1 {
		t.Errorf("the status is %+v", status)
	}
}

func TestAValueExpiresByTheTimeOfItsMessage(t *testing.T) {
	t.Parallel()
	k := newKafka(t)
	for key, age := range map[string]time.Duration{"old": 61 * time.Minute, "young": 50 * time.Minute} {
		k.produce(&kgo.Record{Value: []byte(update(key, "{}")), Timestamp: time.Now().Add(-age)})
	}
	n := start(t, node.Config{Kafka: k.config(), TTL: time.Hour})
	n.await(ready)
	assert.HasPrefix(t, n.getBatch(`{"keys":["old","young"]}`), `200 {"results":[null,{}]}`)
}

func TestAMissingTopicIsNamedAsTheFault(t *testing.T) {
	t.Parallel()
	config := newKafka(t).config()
	config.Topic = "misspelt"
	status := start(t, node.Config{Kafka: config}).await(faulty)
	assert.Equal(t, status.Ready, false)
	assert.Contains(t, status.Fault, "UNKNOWN_TOPIC")
}
