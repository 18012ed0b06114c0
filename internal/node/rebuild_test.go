package node_test

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/featreg/featreg/internal/node"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

// Values of delete.retention.ms.
const (
	noTime = "0"
	aDay   = "86400000"
)

const two = `{"n":2}`

// newCompacted returns a compacted topic whose first partition has the keys "kept" and "gone".
func newCompacted(t *testing.T, tombstoneLife string) *kafka {
	k := newKafkaWith(t, map[string]string{"cleanup.policy": "compact", "delete.retention.ms": tombstoneLife})
	k.set(0, "kept", one)
	k.set(0, "gone", one)
	return k
}

// deleteAndCompact leaves no trace of "gone", if tombstones last no time. kfake never compacts the last batch.
func (k *kafka) deleteAndCompact() {
	k.tombstone(0, "gone")
	k.set(0, "last", one)
	k.Compact()
}

func rebuilding(status models.NodeStatus) bool { return status.Rebuilding != "" }

func unconfirmed(count int64) func(models.NodeStatus) bool {
	return func(status models.NodeStatus) bool { return status.Ready && status.Unconfirmed == count }
}

func TestAKeyWhoseTombstoneWasCompactedAwayIsNotServed(t *testing.T) {
	t.Parallel()
	k := newCompacted(t, noTime)
	k.set(0, "overwritten", one)
	k.set(0, "removed", one)
	k.set(0, "emptied", one)
	k.set(0, "emptied", "{}")
	k.set(1, "other", one)
	config := node.Config{Dir: t.TempDir(), Kafka: k.config()}
	n := start(t, config)
	n.await(ready)
	n.put("local", two)
	n.put("overwritten", two)
	assert.HasPrefix(t, n.call("DELETE", "/features/removed", ""), "204")
	assert.NoError(t, n.stop())

	k.deleteAndCompact()
	for _, rebuilds := range []int64{1, 0} {
		n = start(t, config)
		status := n.await(ready)
		assert.Equal(t, n.values("gone", "removed"), "null,null")
		assert.Equal(t, n.values("kept", "last", "other", "emptied"), one+","+one+","+one+","+one)
		assert.Equal(t, n.values("local", "overwritten"), two+","+two)
		assert.Equal(t, status.Rebuilds, rebuilds)
		n.await(unconfirmed(1))
		assert.NoError(t, n.stop())
	}
}

func TestANodeThatWasCutOffRebuildsWhileItRuns(t *testing.T) {
	t.Parallel()
	k := newCompacted(t, noTime)
	n := start(t, node.Config{Kafka: k.config()})
	n.await(ready)
	cutOff := k.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Err: kerr.NotLeaderForPartition, Count: -1})
	k.deleteAndCompact()
	cutOff.Remove()
	n.awaitAnswer("last", "200")
	assert.Equal(t, n.values("kept", "gone"), one+",null")
}

func TestAnOldSnapshotIsRebuilt(t *testing.T) {
	t.Parallel()
	k := newCompacted(t, noTime)
	first := start(t, node.Config{Kafka: k.config()})
	first.await(ready)
	file := saved(t, first.snapshot())
	k.deleteAndCompact()
	n := start(t, node.Config{Kafka: k.config(), WarmFrom: sources(t, file)})
	n.await(ready)
	assert.Equal(t, n.values("kept", "gone"), one+",null")
}

func TestARebuildIsNotReadyAndGoesOnAfterACrash(t *testing.T) {
	t.Parallel()
	k := newKafka(t)
	k.set(0, "gone", one)
	dir := k.catchUp().Dir
	k.tombstone(0, "gone")
	k.set(0, "last", one)
	assert.NoError(t, k.DeleteRecords(topic, 0, 2))
	release := k.holdFetches()
	for range 2 {
		process, n := startBinary(t, dir, k.flag())
		status := n.await(func(status models.NodeStatus) bool { return rebuilding(status) && status.Lag == 1 })
		assert.Contains(t, status.Rebuilding, "partition 0: Kafka deleted messages")
		for _, path := range []string{"/readyz", "/features/gone", "/snapshot"} {
			assert.HasPrefix(t, n.call("GET", path, ""), "503")
		}
		process.Kill()
	}
	release()
	_, n := startBinary(t, dir, k.flag())
	assert.Equal(t, n.await(ready).Rebuilding, "")
	assert.Equal(t, n.values("gone", "last"), "null,"+one)
}

func TestValuesThatKafkaCannotConfirmAreHiddenAndNotLost(t *testing.T) {
	t.Parallel()
	k := newKafka(t)
	k.set(0, "old", one)
	k.set(1, "other", one)
	config := k.catchUp()
	k.send(0, update("b", one), update("c", one), update("d", one))
	assert.NoError(t, k.DeleteRecords(topic, 0, 3))
	assert.NoError(t, k.DeleteRecords(topic, 1, 1)) // which the node has read
	n := start(t, config)
	status := n.await(ready)
	assert.Equal(t, n.values("old", "other", "d"), "null,"+one+","+one)
	assert.Equal(t, []int64{status.Missed, status.Applied, status.Rebuilds}, []int64{2, 1, 1})
	assert.NoError(t, n.stop())

	config.Unconfirmed = node.ServeUnconfirmed
	n = start(t, config)
	n.await(unconfirmed(1))
	assert.Equal(t, n.values("old"), one)
	assert.NoError(t, n.stop())

	config.Unconfirmed = node.DeleteUnconfirmed
	n = start(t, config)
	n.awaitSwept(1)
	assert.NoError(t, n.stop())
	config.Unconfirmed = node.ServeUnconfirmed
	n = start(t, config)
	n.await(ready)
	assert.Equal(t, n.values("old", "other", "d"), "null,"+one+","+one)
}

func TestATopicThatWasMadeAgainWhileTheNodeWasDownIsRebuilt(t *testing.T) {
	t.Parallel()
	k := newKafka(t)
	k.set(0, "old", one)
	config := k.catchUp()
	assert.NoError(t, k.DeleteTopic(topic))
	assert.NoError(t, k.CreateTopic(topic, partitions, nil))
	k.producer = k.connect()
	k.send(0, update("first", one), update("second", one))
	n := start(t, config)
	n.await(ready)
	assert.Equal(t, n.values("old", "first", "second"), "null,"+one+","+one)
}

func TestASkippedMessageDoesNotHideTheDeleteThatItReplaced(t *testing.T) {
	t.Parallel()
	k := newCompacted(t, aDay)
	config := k.catchUp()
	k.tombstone(0, "gone")
	k.set(0, "gone", "{}")
	k.set(0, "last", one)
	k.Compact()
	n := start(t, config)
	n.await(ready)
	assert.Equal(t, n.values("kept", "gone"), one+",null")
}

func TestANodeThatCannotHaveMissedADeleteDoesNotRebuild(t *testing.T) {
	t.Parallel()
	compactWithinLife := func(k *kafka) {
		k.set(0, "kept", two)
		k.set(0, "last", two)
		k.set(0, "last", one)
		k.deleteAndCompact()
	}
	for name, c := range map[string]struct {
		tombstoneLife string
		whileDown     func(k *kafka)
	}{
		"tombstones outlast the downtime": {tombstoneLife: aDay, whileDown: compactWithinLife},
		"nothing unread was compacted": {tombstoneLife: noTime, whileDown: func(k *kafka) {
			k.tombstone(0, "gone")
		}},
		"the gap is an aborted transaction": {tombstoneLife: noTime, whileDown: func(k *kafka) {
			k.tombstone(0, "gone")
			k.producer = k.connect(kgo.TransactionalID("job"))
			assert.NoError(k.t, k.producer.BeginTransaction())
			k.set(0, "gone", two)
			assert.NoError(k.t, k.producer.EndTransaction(k.t.Context(), kgo.TryAbort))
		}},
		"the configuration is secret, and the downtime short": {tombstoneLife: aDay, whileDown: func(k *kafka) {
			compactWithinLife(k)
			k.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.DescribeConfigs}, Err: kerr.TopicAuthorizationFailed, Count: -1})
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := newCompacted(t, c.tombstoneLife)
			k.set(0, "untouched", one)
			config := k.catchUp()
			c.whileDown(k)
			n := start(t, config)
			assert.Equal(t, n.await(ready).Rebuilds, 0)
			assert.Equal(t, n.values("untouched", "gone"), one+",null")
		})
	}
}

func TestANewNodeReadsACompactedTopicOnce(t *testing.T) {
	t.Parallel()
	k := newCompacted(t, noTime)
	k.deleteAndCompact()
	status := start(t, node.Config{Kafka: k.config()}).await(ready)
	assert.Equal(t, []int64{status.Applied, status.Rebuilds}, []int64{2, 0})
}

func TestCompactionUpToAnOpenTransactionLeavesANodeReady(t *testing.T) {
	t.Parallel()
	k := newCompacted(t, noTime)
	config := k.catchUp()
	k.tombstone(0, "gone")
	k.producer = k.connect(kgo.TransactionalID("job"), kgo.TransactionTimeout(10*time.Minute))
	assert.NoError(t, k.producer.BeginTransaction())
	k.set(0, "open", one)
	k.Compact()
	n := start(t, config)
	assert.Equal(t, n.await(ready).Lag, 0)
	assert.Equal(t, n.values("kept", "gone", "open"), one+",null,null")

	assert.NoError(t, k.producer.EndTransaction(t.Context(), kgo.TryCommit))
	n.awaitAnswer("open", "200")
	assert.Equal(t, n.status().Rebuilds, 1)
}

// Older brokers remove a partition's last batch or marker, and newer ones leave it without records.
func TestCompactionOfTheLastOffsetsLeavesANodeReady(t *testing.T) {
	t.Parallel()
	const end = 3
	for name, left := range map[string][]byte{"nothing is left": nil, "an empty batch is left": emptyBatch(end)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := newCompacted(t, noTime)
			config := k.catchUp()
			k.tombstone(0, "gone")
			k.answerFetchesWith(left, end)
			for _, dir := range []string{config.Dir, t.TempDir()} {
				n := start(t, node.Config{Dir: dir, Kafka: k.config()})
				assert.Equal(t, n.await(ready).Lag, 0)
				assert.Equal(t, n.values("gone"), "null")
			}
		})
	}
}

func emptyBatch(offsets int32) []byte {
	const lengthEnd, checksumEnd = 12, 21
	batch := kmsg.RecordBatch{Magic: 2, LastOffsetDelta: offsets - 1, ProducerID: -1}
	batch.Length = int32(len(batch.AppendTo(nil)) - lengthEnd)
	encoded := batch.AppendTo(nil)
	checksum := crc32.Checksum(encoded[checksumEnd:], crc32.MakeTable(crc32.Castagnoli))
	binary.BigEndian.PutUint32(encoded[checksumEnd-4:], checksum)
	return encoded
}

// answerFetchesWith makes some batches all that the first partition holds.
func (k *kafka) answerFetchesWith(batches []byte, end int64) {
	k.ControlKey(kmsg.Fetch.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		k.KeepControl()
		fetch := request.(*kmsg.FetchRequest)
		k.SleepControl(func() { time.Sleep(time.Duration(fetch.MaxWaitMillis) * time.Millisecond) })
		answer := fetch.ResponseKind().(*kmsg.FetchResponse)
		for _, asked := range fetch.Topics {
			answered := kmsg.FetchResponseTopic{Topic: asked.Topic, TopicID: asked.TopicID}
			for _, partition := range asked.Partitions {
				held := kmsg.NewFetchResponseTopicPartition()
				held.Partition = partition.Partition
				if partition.Partition == 0 {
					held.HighWatermark = end
				}
				if partition.FetchOffset < held.HighWatermark {
					held.RecordBatches = batches
				}
				answered.Partitions = append(answered.Partitions, held)
			}
			answer.Topics = append(answer.Topics, answered)
		}
		return answer, nil, true
	})
}

// Brokers learn of a new partition one after another.
func TestABrokerThatDoesNotKnowAPartitionYetCausesNoRebuild(t *testing.T) {
	t.Parallel()
	k := newKafka(t)
	k.set(partitions-1, "old", one)
	config := k.catchUp()
	assert.NoError(t, k.DeleteRecords(topic, partitions-1, 1))
	k.set(0, "new", one)
	learn := k.leaveOutLastPartition()
	n := start(t, config)
	status := n.await(func(status models.NodeStatus) bool { return status.Applied == 1 })
	assert.Equal(t, status.Rebuilds, 0)
	learn()
	n.await(ready)
	assert.Equal(t, n.values("old", "new"), one+","+one)
}

// leaveOutLastPartition has the brokers describe the topic without it, until learn is called.
func (k *kafka) leaveOutLastPartition() (learn func()) {
	request := kmsg.NewPtrMetadataRequest()
	stale := assert.Must(request.RequestWith(k.t.Context(), k.producer))(k.t)
	isLast := func(p kmsg.MetadataResponseTopicPartition) bool { return p.Partition == partitions-1 }
	stale.Topics[0].Partitions = slices.DeleteFunc(stale.Topics[0].Partitions, isLast)
	var hasLearnt atomic.Bool
	k.ControlKey(kmsg.Metadata.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		k.KeepControl()
		return stale, nil, !hasLearnt.Load()
	})
	return func() { hasLearnt.Store(true) }
}
