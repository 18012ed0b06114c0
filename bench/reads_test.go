package bench

import (
	"bytes"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"golang.org/x/sync/errgroup"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

const (
	readFeatures    = 10_000
	readConnections = 32
	readRounds      = 5
)

// readsPerSecond keeps each connection busy. A read takes the index of its feature.
func readsPerSecond(b *testing.B, connect func() (read func(feature int) error)) float64 {
	var reads [readConnections]func(int) error
	for i := range reads {
		reads[i] = connect()
	}
	return median(readRounds, func() float64 {
		var count atomic.Int64
		var readers errgroup.Group
		start := time.Now()
		for _, read := range reads {
			readers.Go(func() error {
				for time.Since(start) < time.Second {
					if err := read(int(count.Add(1) % readFeatures)); err != nil {
						return err
					}
				}
				return nil
			})
		}
		assert.NoError(b, readers.Wait())
		return float64(count.Load()) / time.Since(start).Seconds()
	})
}

func httpReadsPerSecond(b *testing.B, endpointOf func(id int) endpoint) float64 {
	var endpoints [readFeatures]endpoint
	for i := range endpoints {
		endpoints[i] = endpointOf(site.FirstFeature + i)
	}
	return readsPerSecond(b, func() func(int) error {
		conn, err := dial(b.Context(), endpoints[0].address)
		assert.NoError(b, err)
		return func(feature int) error {
			_, err := conn.get(endpoints[feature])
			return err
		}
	})
}

func (e *etcd) readsPerSecond(b *testing.B) float64 {
	return readsPerSecond(b, func() func(int) error {
		client, err := e.connect(b.Context())
		assert.NoError(b, err)
		return func(feature int) error {
			key := etcdKey(models.Ref{Kind: models.Feature, ID: int64(site.FirstFeature + feature)})
			response, err := client.Get(b.Context(), key)
			if err != nil {
				return err
			}
			if response.Count != 1 {
				return fmt.Errorf("etcd lacks %s", key)
			}
			return nil
		}
	})
}

// sameCatalog starts featreg on each database, and etcd, with the same items.
func sameCatalog(b *testing.B) (ours []*featreg, peer *etcd) {
	for _, db := range databases() {
		ours = append(ours, startFeatreg(b, db, site.Many(readFeatures)))
	}
	peer = startEtcd(b)
	peer.store(b, ours[0].snapshot().items(b))
	return ours, peer
}

func BenchmarkGetOneFeature(b *testing.B) {
	ours, peer := sameCatalog(b)
	bare := startFloor(b)
	getFeature := getter(b, ours[0].rest(models.RoleViewer, fmt.Sprint("/features/", site.FirstFeature)))
	bare.put(bytes.NewReader(getFeature()))

	row := table("Server", "Reads a second", "This ÷ etcd")
	theirs := peer.readsPerSecond(b)
	show := func(server string, rate float64) { row(server, fmt.Sprintf("%.0f", rate), ratio(rate, theirs)) }
	show("floor", httpReadsPerSecond(b, func(int) endpoint { return endpointAt(b, bare.URL) }))
	show("etcd", theirs)
	for i, f := range ours {
		feature := func(id int) endpoint { return f.rest(models.RoleViewer, fmt.Sprint("/features/", id)) }
		show("featreg, "+databases()[i].name, httpReadsPerSecond(b, feature))
	}
}

func BenchmarkSnapshot(b *testing.B) {
	const rounds = 41
	ours, peer := sameCatalog(b)
	readAll := func() *clientv3.GetResponse {
		response, err := peer.Get(b.Context(), etcdPrefix, clientv3.WithPrefix())
		assert.NoError(b, err)
		return response
	}
	theirFetch := medianTime(rounds, func() { readAll() })
	theirDecode := medianTime(rounds, func() {
		for _, pair := range readAll().Kvs {
			decodeItem(b, pair.Value)
		}
	})
	row := table("Server", "Fetched", "etcd ÷ this", "Fetched and decoded to items", "etcd ÷ this")
	show := func(server string, fetch, decode time.Duration) {
		row(server, millis(fetch), ratio(theirFetch, fetch), millis(decode), ratio(theirDecode, decode))
	}
	show("etcd", theirFetch, theirDecode)
	for i, f := range ours {
		fetch := getter(b, f.rest(models.RoleRouter, "/feed/snapshot"))
		router := f.client(models.RoleRouter)
		ourFetch := medianTime(rounds, func() { fetch() })
		ourDecode := medianTime(rounds, func() {
			_, err := router.Snapshot(b.Context())
			assert.NoError(b, err)
		})
		show("featreg, "+databases()[i].name, ourFetch, ourDecode)
	}
}
