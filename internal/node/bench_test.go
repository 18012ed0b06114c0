package node_test

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/redis/rueidis"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/featreg/featreg/internal/node"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
)

var (
	keys       = flag.Int("keys", 100_000, "how many keys BenchmarkNode's store holds")
	streamRate = flag.Int("updates", 10_000, "the updates a second that stream in while BenchmarkNode reads")
)

const (
	cacheBytes = 256 << 20 // the default of featreg node
	maxBacklog = 1_000_000
	maxInRedis = 100_000
	readRate   = 5000
	readTime   = 5 * time.Second
)

// BenchmarkNode fills a store, and then measures three things, each once. Keys are drawn
// uniformly, which is the worst case for a cache. Run it with -benchtime=1x.
func BenchmarkNode(b *testing.B) {
	k := newKafka(b)
	dir := b.TempDir()
	fill(b, dir)
	backlog := min(*keys, maxBacklog)
	k.sendRandom(b.Context(), backlog)
	assert.NoError(b, k.producer.Flush(b.Context()))

	// The real binary, with its defaults, from its start until it is ready.
	testkit.Binary(b)
	began := time.Now()
	process, n := startBinary(b, dir, k.flag())
	if status := n.await(ready); status.Applied != int64(backlog) {
		b.Fatalf("the status is %+v", status)
	}
	ingested := float64(backlog) / time.Since(began).Seconds()

	stopStream := k.stream()
	defer stopStream()
	readOverHTTP(b, n.url, time.Second) // opens connections
	overHTTP := readOverHTTP(b, n.url, readTime)
	b.Logf("after the reads: %+v", n.status())
	process.Stop()

	local := start(b, node.Config{Dir: dir, Kafka: k.config(), CacheBytes: cacheBytes})
	local.await(ready)
	fromStore := readStore(b, local.Store())
	fromRedis := readRedis(b)

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ingested, "ingested/s")
	b.ReportMetric(micros(overHTTP[len(overHTTP)/2]), "http-p50-µs")
	b.ReportMetric(micros(overHTTP[len(overHTTP)*99/100]), "http-p99-µs")
	b.ReportMetric(micros(fromStore), "store-read-µs")
	b.ReportMetric(micros(fromRedis), "redis-get-µs")
	b.ReportMetric(float64(fromRedis)/float64(fromStore), "redis/store")
}

func micros(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }

// keyAt has a fixed width, so that keys sort as their numbers do.
func keyAt(i int) string { return "u_" + strconv.Itoa(1_000_000_000+i) }

func randomKey() string { return keyAt(rand.IntN(*keys)) }

// beforeNumbers is the text of a value, cut where its random numbers go.
var beforeNumbers = []string{
	`{"clk7":`, `,"clk30":`, `,"ctr":0.`, `1,"city":"c`, `","last_active":1700000`, `,"recent":[`, `,`, `,`,
}

// appendValue appends six features, in about 100 bytes.
func appendValue(out []byte) []byte {
	for _, before := range beforeNumbers {
		out = strconv.AppendInt(append(out, before...), rand.Int64N(1000), 10)
	}
	return append(out, "]}"...)
}

func appendUpdate(out []byte, key string) []byte {
	out = append(out, `{"key":"`...)
	out = append(out, key...)
	out = append(out, `","value":`...)
	return append(appendValue(out), '}')
}

// fill writes in the order of the keys, which is quickest. The backlog then overwrites at random.
func fill(b *testing.B, dir string) {
	store, err := node.OpenStore(filepath.Join(dir, "store"), 0, cacheBytes, slog.New(slog.DiscardHandler))
	assert.NoError(b, err)
	const batchKeys = 20_000
	var text []byte
	for first := 0; first < *keys; first += batchKeys {
		batch := store.NewBatch()
		now := time.Now()
		for i := first; i < min(first+batchKeys, *keys); i++ {
			text = appendUpdate(text[:0], keyAt(i))
			assert.NoError(b, batch.Put(text, now))
		}
		assert.NoError(b, batch.Commit())
		batch.Close()
	}
	assert.NoError(b, store.Close())
}

func (k *kafka) sendRandom(ctx context.Context, count int) {
	for range count {
		i := rand.IntN(*keys)
		value := appendUpdate(make([]byte, 0, 160), keyAt(i))
		k.producer.Produce(ctx, &kgo.Record{Partition: int32(i % partitions), Value: value}, nil)
	}
}

// stream sends updates until stop is called.
func (k *kafka) stream() (stop func()) {
	ctx, cancel := context.WithCancel(k.t.Context())
	var streaming sync.WaitGroup
	streaming.Go(func() { pace(ctx, *streamRate, func() { k.sendRandom(ctx, 1) }) })
	return func() {
		cancel()
		streaming.Wait()
	}
}

// pace calls do at a rate until ctx ends, and makes up for the calls that a late wake-up missed.
func pace(ctx context.Context, perSecond int, do func()) {
	began := time.Now()
	for done := 0; perSecond > 0 && ctx.Err() == nil; done++ {
		time.Sleep(time.Until(began.Add(time.Duration(done) * time.Second / time.Duration(perSecond))))
		do()
	}
}

// readOverHTTP returns sorted latencies. Each runs from when a read was issued, which does
// not wait for earlier answers, so a stall counts against every read that it delays.
func readOverHTTP(b *testing.B, address string, lasting time.Duration) []time.Duration {
	const connections = 16
	transport := &http.Transport{MaxIdleConnsPerHost: connections}
	defer transport.CloseIdleConnections()
	issued := make(chan time.Time, readRate)
	latencies := make([][]time.Duration, connections)
	var readers sync.WaitGroup
	for i := range connections {
		readers.Go(func() {
			for at := range issued {
				if err := fetch(b.Context(), transport, address+"/features/"+randomKey()); err != nil {
					b.Error(err)
				}
				latencies[i] = append(latencies[i], time.Since(at))
			}
		})
	}
	ctx, cancel := context.WithTimeout(b.Context(), lasting)
	defer cancel()
	pace(ctx, readRate, func() { issued <- time.Now() })
	close(issued)
	readers.Wait()
	return slices.Sorted(slices.Values(slices.Concat(latencies...)))
}

func fetch(ctx context.Context, transport *http.Transport, address string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if _, err := io.Copy(io.Discard, response.Body); err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s gave %s", address, response.Status)
	}
	return nil
}

// meanOf times one call after another for two seconds, after one second of warming up.
func meanOf(b *testing.B, read func() error) (mean time.Duration) {
	for _, lasting := range []time.Duration{time.Second, 2 * time.Second} {
		began := time.Now()
		reads := 0
		for ; time.Since(began) < lasting; reads++ {
			if err := read(); err != nil {
				b.Fatal(err)
			}
		}
		mean = time.Since(began) / time.Duration(reads)
	}
	return mean
}

// readStore includes turning the value into JSON.
func readStore(b *testing.B, store *node.Store) time.Duration {
	var out []byte
	return meanOf(b, func() error {
		key := randomKey()
		value, found, err := store.AppendJSON(out[:0], key, nil)
		if err != nil {
			return err
		}
		if !found {
			return fmt.Errorf("%s is missing", key)
		}
		out = value // the next read reuses its room
		return nil
	})
}

// readRedis gives Redis few keys and no writes, which favours it.
func readRedis(b *testing.B) time.Duration {
	redis, err := rueidis.NewClient(rueidis.ClientOption{
		InitAddress:           []string{testkit.Redis(b).Addr},
		ForceSingleClient:     true,
		DisableCache:          true,
		DisableAutoPipelining: true,
	})
	assert.NoError(b, err)
	defer redis.Close()
	held := min(*keys, maxInRedis)
	set := redis.B().Mset().KeyValue()
	for i := range held {
		set = set.KeyValue(keyAt(i), string(appendValue(nil)))
	}
	assert.NoError(b, redis.Do(b.Context(), set.Build()).Error())
	return meanOf(b, func() error {
		return redis.Do(context.Background(), redis.B().Get().Key(keyAt(rand.IntN(held))).Build()).Error()
	})
}
