package bench

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/rueidis"
	"golang.org/x/sync/errgroup"

	"github.com/featreg/featreg/internal/node"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

var nodeKeys = flag.Int("keys", 10_000_000, "the size of the node's larger store; the smaller has a tenth")

const (
	nodeCacheBytes = 256 << 20 // the default of featreg node
	nodeBacklog    = 1_000_000
	nodeReadRate   = 5000
	// nodeReadTime is long enough for the updates to fill a write buffer, so that it includes a flush.
	nodeReadTime = 20 * time.Second
)

// BenchmarkNode reads from the moment that a node has worked off a backlog, while more updates stream in. Keys are
// drawn uniformly, which is the worst case for a cache.
func BenchmarkNode(b *testing.B) {
	row := table("Server", "Updates ingested a second", "p50", "p99", "p99.9", "Peak memory", "One read, no HTTP")
	show := func(server, ingested string, sorted []time.Duration, memory, direct string) {
		at := func(permille int) string { return millis(sorted[len(sorted)*permille/1000]) }
		row(server, ingested, at(500), at(990), at(999), memory, direct)
	}
	for _, keys := range []int{*nodeKeys / 10, *nodeKeys} {
		dir := b.TempDir()
		fillStore(b, dir, keys)
		topic := newUpdateTopic(b, keys)
		process, ingested := startNode(b, dir, topic)
		stopStream := topic.stream()
		latencies := pacedReads(b, process.URL, keys, nodeReadTime)
		stopStream()
		memory := mebibytes(peakMemory(b, process))
		process.Stop()
		topic.close()
		direct := micros(meanStoreRead(b, dir, keys))
		show(fmt.Sprintf("node, %d keys", keys), fmt.Sprintf("%.0f", ingested), latencies, memory, direct)
	}

	// The floor shows what the machine and the load driver add, so the updates stream meanwhile.
	bare := startFloor(b)
	bare.put(string(appendNodeValue(nil)))
	stopStream := newUpdateTopic(b, *nodeKeys).stream()
	latencies := pacedReads(b, bare.URL, *nodeKeys, nodeReadTime/4)
	stopStream()
	show("floor", "", latencies, mebibytes(peakMemory(b, bare.Process)), "")
	row("Redis GET on loopback", "", "", "", "", "", micros(meanRedisRead(b)))
}

func micros(d time.Duration) string { return fmt.Sprintf("%.1f µs", d.Seconds()*1e6) }

// nodeKey has a fixed width, so that keys sort as their numbers do.
func nodeKey(i int) string { return "u_" + strconv.Itoa(1_000_000_000+i) }

// appendNodeValue appends six features, in about 100 bytes.
func appendNodeValue(out []byte) []byte {
	beforeNumbers := [...]string{
		`{"clk7":`, `,"clk30":`, `,"ctr":0.`, `1,"city":"c`, `","last_active":1700000`, `,"recent":[`, `,`, `,`,
	}
	for _, before := range beforeNumbers {
		out = strconv.AppendInt(append(out, before...), rand.Int64N(1000), 10)
	}
	return append(out, "]}"...)
}

func appendNodeUpdate(out []byte, key string) []byte {
	out = append(out, `{"key":"`...)
	out = append(out, key...)
	out = append(out, `","value":`...)
	return append(appendNodeValue(out), '}')
}

func openStore(b *testing.B, dir string) *node.Store {
	store, err := node.OpenStore(filepath.Join(dir, "store"), 0, nodeCacheBytes, slog.New(slog.DiscardHandler))
	assert.NoError(b, err)
	return store
}

// fillStore writes in the order of the keys, which is quickest. The backlog then overwrites at random.
func fillStore(b *testing.B, dir string, keys int) {
	const batchKeys = 20_000
	store := openStore(b, dir)
	var update []byte
	for first := 0; first < keys; first += batchKeys {
		batch := store.NewBatch()
		now := time.Now()
		for i := first; i < min(first+batchKeys, keys); i++ {
			update = appendNodeUpdate(update[:0], nodeKey(i))
			assert.NoError(b, batch.Put(update, now))
		}
		assert.NoError(b, batch.Commit())
		batch.Close()
	}
	assert.NoError(b, store.Close())
}

// startNode runs the binary on its defaults, and times it from its start until it has applied a backlog.
func startNode(b *testing.B, dir string, topic *updateTopic) (process *testkit.Process, perSecond float64) {
	backlog := min(topic.keys, nodeBacklog)
	topic.send(b.Context(), backlog)
	assert.NoError(b, topic.producer.Flush(b.Context()))
	brokers := strings.Join(topic.cluster.ListenAddrs(), ",")
	command := testkit.Command(b, "node", "--listen", "127.0.0.1:0", "--data", dir, "--kafka-brokers", brokers)
	var status models.NodeStatus
	took := timed(func() {
		process = testkit.StartWith(b, command)
		getStatus := getter(b, endpointAt(b, process.URL+"/status"))
		for !status.Ready {
			time.Sleep(10 * time.Millisecond)
			assert.NoError(b, json.Unmarshal(getStatus(), &status))
			assert.Equal(b, status.Fault, "")
		}
	})
	assert.Equal(b, status.Applied, int64(backlog))
	return process, float64(backlog) / took.Seconds()
}

// pace calls do at a rate until ctx ends, and makes up for the calls that a late wake-up missed.
func pace(ctx context.Context, perSecond int, do func()) {
	began := time.Now()
	for done := 0; ctx.Err() == nil; done++ {
		time.Sleep(time.Until(began.Add(time.Duration(done) * time.Second / time.Duration(perSecond))))
		do()
	}
}

// pacedReads returns sorted latencies. Each runs from when a read was issued, which does
// not wait for earlier answers, so a stall counts against every read that it delays.
func pacedReads(b *testing.B, url string, keys int, lasting time.Duration) []time.Duration {
	const connections = 16
	address := endpointAt(b, url).address
	issued := make(chan time.Time, 2*nodeReadRate*int(lasting.Seconds()))
	latencies := make([][]time.Duration, connections)
	var readers errgroup.Group
	for i := range connections {
		conn, err := dial(b.Context(), address)
		assert.NoError(b, err)
		readers.Go(func() error {
			const format = "GET /features/%s HTTP/1.1\r\nHost: %s\r\n\r\n"
			var read endpoint
			for at := range issued {
				read.request = fmt.Appendf(read.request[:0], format, nodeKey(rand.IntN(keys)), address)
				if _, err := conn.get(read); err != nil {
					return err
				}
				latencies[i] = append(latencies[i], time.Since(at))
			}
			return nil
		})
	}
	ctx, cancel := context.WithTimeout(b.Context(), lasting)
	defer cancel()
	pace(ctx, nodeReadRate, func() { issued <- time.Now() })
	close(issued)
	assert.NoError(b, readers.Wait())
	return slices.Sorted(slices.Values(slices.Concat(latencies...)))
}

// meanTime times one call after another for a second, after a second of warming up.
func meanTime(call func()) time.Duration {
	return median(1, func() time.Duration {
		began := time.Now()
		calls := 0
		for ; time.Since(began) < time.Second; calls++ {
			call()
		}
		return time.Since(began) / time.Duration(calls)
	})
}

// meanStoreRead includes turning the value into JSON.
func meanStoreRead(b *testing.B, dir string, keys int) time.Duration {
	store := openStore(b, dir)
	defer store.Close()
	var out []byte
	return meanTime(func() {
		value, found, err := store.AppendJSON(out[:0], nodeKey(rand.IntN(keys)), nil)
		if !found || err != nil {
			b.Fatalf("a key is missing: %v", err)
		}
		out = value // the next read reuses its room
	})
}

// meanRedisRead gives Redis few keys and no writes, which favours it.
func meanRedisRead(b *testing.B) time.Duration {
	const keys = 100_000
	redis, err := rueidis.NewClient(rueidis.ClientOption{
		InitAddress:           []string{testkit.Redis(b).Addr},
		ForceSingleClient:     true,
		DisableCache:          true,
		DisableAutoPipelining: true,
	})
	assert.NoError(b, err)
	defer redis.Close()
	set := redis.B().Mset().KeyValue()
	for i := range keys {
		set = set.KeyValue(nodeKey(i), string(appendNodeValue(nil)))
	}
	ctx := context.Background() // rueidis is slower with one that can end
	assert.NoError(b, redis.Do(ctx, set.Build()).Error())
	return meanTime(func() {
		if err := redis.Do(ctx, redis.B().Get().Key(nodeKey(rand.IntN(keys))).Build()).Error(); err != nil {
			b.Fatal(err)
		}
	})
}
