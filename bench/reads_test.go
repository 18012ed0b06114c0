package bench

import (
	"context"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

const (
	readFeatures = 10_000
	readers      = 32
)

// inTurns takes one measurement after another, again and again, so that all meet the same machine.
// It returns the median of each, leaving out a first round that warms up.
func inTurns[T time.Duration | float64](rounds int, measurements []func() T) []T {
	results := make([][]T, len(measurements))
	for range rounds + 1 {
		for i, measure := range measurements {
			results[i] = append(results[i], measure())
		}
	}
	medians := make([]T, len(results))
	for i, all := range results {
		medians[i] = slices.Sorted(slices.Values(all[1:]))[rounds/2]
	}
	return medians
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

// getItem reads one item through a client, and decodes it.
type getItem func(context.Context, models.Ref) (*models.Item, error)

// getsPerSecond keeps some goroutines busy, which take the clients in turn.
func getsPerSecond(b *testing.B, clients []getItem) float64 {
	const window = 500 * time.Millisecond
	var count atomic.Int64
	var group errgroup.Group
	start := time.Now()
	for reader := range readers {
		get := clients[reader%len(clients)]
		group.Go(func() error {
			for time.Since(start) < window {
				ref := models.Ref{Kind: models.Feature, ID: site.FirstFeature + count.Add(1)%readFeatures}
				if _, err := get(b.Context(), ref); err != nil {
					return err
				}
			}
			return nil
		})
	}
	assert.NoError(b, group.Wait())
	return float64(count.Load()) / time.Since(start).Seconds()
}

// itemServer is a server with a way to make its client.
type itemServer struct {
	name string
	// connect makes a client for that many goroutines, which shares no connection with those for one.
	connect func(goroutines int) getItem
}

func (f *floor) itemServer() itemServer {
	return itemServer{name: "floor", connect: func(goroutines int) getItem {
		through := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: goroutines}}
		return func(ctx context.Context, _ models.Ref) (*models.Item, error) { return f.item(ctx, through) }
	}}
}

func (e *etcd) itemServer(b *testing.B) itemServer {
	return itemServer{name: "etcd", connect: func(int) getItem {
		through, err := e.connect(b.Context())
		assert.NoError(b, err)
		return func(ctx context.Context, ref models.Ref) (*models.Item, error) { return etcdItem(ctx, through, ref) }
	}}
}

func (f *featreg) itemServer(on database) itemServer {
	return itemServer{name: "featreg, " + on.name, connect: func(goroutines int) getItem {
		if goroutines > 1 {
			return f.client(models.RoleViewer).Item
		}
		// As in a process of its own. The clients of one process share their connections.
		ownConnection := client.WithHTTPClient(&http.Client{Transport: new(http.Transport)})
		alone, err := client.New(f.URL, f.tokens[models.RoleViewer], ownConnection)
		assert.NoError(f.b, err)
		return alone.Item
	}}
}

// BenchmarkGetOneFeature gives all servers the same answer to send: a feature with its metadata.
func BenchmarkGetOneFeature(b *testing.B) {
	const rounds = 5
	ours, peer := sameCatalog(b)
	viewer := ours[0].client(models.RoleViewer)
	features, err := client.Collect(viewer.Items(b.Context(), client.ItemQuery{Kind: models.Feature}))
	assert.NoError(b, err)
	peer.storeAs(b, features, (*models.Item).AppendJSON)
	bare := startFloor(b)
	bare.put(string(features[0].AppendJSON(nil)))
	servers := []itemServer{bare.itemServer(), peer.itemServer(b)}
	for i, db := range databases() {
		servers = append(servers, ours[i].itemServer(db))
	}
	rates := func(clientCount int) []float64 {
		var measurements []func() float64
		for _, server := range servers {
			clients := make([]getItem, clientCount)
			for i := range clients {
				clients[i] = server.connect(readers / clientCount)
			}
			measurements = append(measurements, func() float64 { return getsPerSecond(b, clients) })
		}
		return inTurns(rounds, measurements)
	}
	shared, separate := rates(1), rates(readers)

	const theirs = 1
	row := table("Server", "Gets a second, one client", "This ÷ etcd", fmt.Sprint(readers, " clients"), "This ÷ etcd")
	for i, server := range servers {
		row(server.name, fmt.Sprintf("%.0f", shared[i]), ratio(shared[i], shared[theirs]),
			fmt.Sprintf("%.0f", separate[i]), ratio(separate[i], separate[theirs]))
	}
}

func BenchmarkSnapshot(b *testing.B) {
	const rounds = 21
	ours, peer := sameCatalog(b)
	last := models.Ref{Kind: models.Registration, ID: site.FirstRegistration + readFeatures - 1}
	// Each starts with no garbage of the one before, which would be collected at its cost.
	afresh := func(work func()) func() time.Duration {
		return func() time.Duration {
			runtime.GC()
			return timed(work)
		}
	}
	measurements := []func() time.Duration{afresh(func() {
		catalog, err := etcdSnapshot(b.Context(), peer.Client)
		assert.NoError(b, err)
		assert.Equal(b, catalog.items[last].ID, last.ID)
	})}
	for _, f := range ours {
		router := f.client(models.RoleRouter)
		measurements = append(measurements, afresh(func() {
			catalog, err := router.Snapshot(b.Context())
			assert.NoError(b, err)
			assert.Equal(b, catalog.Item(last).ID, last.ID)
		}))
	}
	took := inTurns(rounds, measurements)

	row := table("Server", "Fetched and decoded to items", "etcd ÷ this")
	row("etcd", millis(took[0]), ratio(took[0], took[0]))
	for i, db := range databases() {
		row("featreg, "+db.name, millis(took[i+1]), ratio(took[0], took[i+1]))
	}
}
