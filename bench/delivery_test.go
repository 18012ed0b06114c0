package bench

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"golang.org/x/sync/errgroup"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// nextWrite waits until a watcher has the data of the next write.
type nextWrite = func() ([]byte, error)

// broadcaster is a server that tells its watchers of each write.
type broadcaster struct {
	process *testkit.Process
	// watch connects one watcher.
	watch func(ctx context.Context) (next nextWrite, err error)
	// prepare gets ready to give a feature that field, and returns the one call that is timed.
	prepare func(field string) (write func())
}

func featureJSON(field string) string {
	const feature = `{"feature_id":%d,"source_id":%d,"feature_config":{"field":%q}}`
	return fmt.Sprintf(feature, site.FirstFeature, site.FirstSource, field)
}

func (f *featreg) broadcaster() broadcaster {
	stream := f.rest(models.RoleRouter, "/feed/watch?after="+f.snapshot().Cursor, "Accept: text/event-stream")
	return broadcaster{
		process: f.Process,
		watch:   func(ctx context.Context) (nextWrite, error) { return watchEvents(ctx, stream) },
		prepare: func(field string) func() { return f.approved(editField(field)) },
	}
}

func (f *floor) broadcaster() broadcaster {
	stream := endpointAt(f.b, f.URL+"/watch")
	return broadcaster{
		process: f.Process,
		watch:   func(ctx context.Context) (nextWrite, error) { return watchEvents(ctx, stream) },
		prepare: func(field string) func() { return func() { f.put(strings.NewReader(featureJSON(field))) } },
	}
}

func (e *etcd) broadcaster(b *testing.B) broadcaster {
	return broadcaster{
		process: e.Process,
		watch: func(ctx context.Context) (nextWrite, error) {
			client, err := e.connect(ctx)
			if err != nil {
				return nil, err
			}
			responses := client.Watch(ctx, etcdPrefix, clientv3.WithPrefix(), clientv3.WithCreatedNotify())
			created := <-responses
			if err := created.Err(); err != nil {
				return nil, err
			}
			return func() ([]byte, error) {
				response := <-responses
				if len(response.Events) == 0 {
					return nil, errors.New("the watch ended")
				}
				return response.Events[0].Kv.Value, nil
			}, nil
		},
		prepare: func(field string) func() {
			key := etcdKey(models.Ref{Kind: models.Feature, ID: site.FirstFeature})
			return func() {
				_, err := e.Put(b.Context(), key, featureJSON(field))
				assert.NoError(b, err)
			}
		},
	}
}

var maxWatchers = flag.Int("watchers", 15_000, "leave out larger fleets, for a low limit on open files")

const (
	deliveryRounds   = 41
	connectingAtOnce = 64
	// settle lets one round's work end before the next is timed.
	settle = 50 * time.Millisecond
)

func roundField(round int) string { return fmt.Sprintf("round-%d.", round) }

// fanOut is what was measured of one server with some number of watchers.
type fanOut struct {
	latency time.Duration // from the start of the write call until the last watcher has the data
	memory  float64
	// These are for all watchers leaving, and then connecting again at once.
	reconnect       time.Duration
	reconnectMemory float64
}

// connect opens watchers, some at a time.
func (s broadcaster) connect(ctx context.Context, watchers, atOnce int, listen func(nextWrite)) error {
	var connecting errgroup.Group
	connecting.SetLimit(atOnce)
	for range watchers {
		connecting.Go(func() error {
			next, err := s.watch(ctx)
			if err != nil {
				return err
			}
			go listen(next)
			return nil
		})
	}
	return connecting.Wait()
}

// deliver measures a server, and ends it.
func (s broadcaster) deliver(b *testing.B, watchers int) (result fanOut) {
	ctx, cancel := context.WithCancel(b.Context())
	defer cancel()
	var waiting sync.WaitGroup
	listen := func(next nextWrite) {
		for round := 0; ; round++ {
			data, err := next()
			if round > deliveryRounds {
				return
			}
			if err != nil || !bytes.Contains(data, []byte(roundField(round))) {
				b.Errorf("round %d: a watcher got %q, %v", round, data, err)
			}
			waiting.Done()
			if err != nil {
				return
			}
		}
	}
	assert.NoError(b, s.connect(ctx, watchers, connectingAtOnce, listen))
	round := 0
	result.latency = median(deliveryRounds, func() time.Duration {
		if b.Failed() {
			b.FailNow()
		}
		write := s.prepare(roundField(round))
		round++
		waiting.Add(watchers)
		time.Sleep(settle)
		return timed(func() {
			write()
			waiting.Wait()
		})
	})
	result.memory = peakMemory(b, s.process)

	cancel()
	time.Sleep(time.Second) // for the sockets to close
	ctx, cancel = context.WithCancel(b.Context())
	defer cancel()
	ignore := func(nextWrite) {}
	result.reconnect = timed(func() { assert.NoError(b, s.connect(ctx, watchers, watchers, ignore)) })
	result.reconnectMemory = peakMemory(b, s.process)
	s.process.Kill()
	return result
}

func BenchmarkDelivery(b *testing.B) {
	row := table("Watchers", "Server", "Publish to the last watcher", "etcd ÷ this", "This ÷ floor",
		"Peak memory", "All reconnect at once")
	for _, watchers := range []int{1000, 5000, 15_000} {
		if watchers > *maxWatchers {
			break
		}
		floor := startFloor(b).broadcaster().deliver(b, watchers)
		peer := startEtcd(b).broadcaster(b).deliver(b, watchers)
		show := func(server string, d fanOut) {
			row(fmt.Sprint(watchers), server, millis(d.latency),
				ratio(peer.latency, d.latency), ratio(d.latency, floor.latency),
				mebibytes(d.memory), millis(d.reconnect)+", "+mebibytes(d.reconnectMemory))
		}
		show("floor", floor)
		show("etcd", peer)
		for _, db := range databases() {
			show("featreg, "+db.name, startFeatreg(b, db, site.Many(100)).broadcaster().deliver(b, watchers))
		}
	}
}
