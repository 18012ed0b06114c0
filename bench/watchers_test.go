package bench

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// broadcaster is a server that tells its watchers of each write, together with its own client.
type broadcaster struct {
	process *testkit.Process // the one that the watchers are connected to
	// follow keeps one watcher current until ctx ends, with a client and connections of its own.
	follow func(ctx context.Context, w watcher) error
	// prepare gets ready to give the watched feature that field, and returns the one call that is timed.
	prepare func(field string) (write func())
	// settle waits for what a write leads to after its delivery.
	settle func()
}

func watchedFeature() models.Ref { return models.Ref{Kind: models.Feature, ID: site.FirstFeature} }

// firstField is what [site.Many] gives the watched feature.
const firstField = "f0"

func configJSON(field string) string { return fmt.Sprintf(`{"field":%q}`, field) }

func featureJSON(field string) string {
	const feature = `{"feature_id":%d,"source_id":%d,"feature_config":%s}`
	return fmt.Sprintf(feature, site.FirstFeature, site.FirstSource, configJSON(field))
}

// watcher stands for one router.
type watcher struct {
	name string
	dial func(ctx context.Context, network, address string) (net.Conn, error)
	// apply takes each version of the watched feature, decoded.
	apply func(*models.Item)
}

func (w watcher) transport() *http.Transport { return &http.Transport{DialContext: w.dial} }

// network carries the watchers' connections, and can fail.
type network struct {
	// outage is locked during one, so that new connections wait.
	outage sync.RWMutex

	mu   sync.Mutex
	open []net.Conn
}

func (n *network) dial(ctx context.Context, protocol, address string) (net.Conn, error) {
	n.outage.RLock()
	defer n.outage.RUnlock()
	conn, err := new(net.Dialer).DialContext(ctx, protocol, address)
	if err != nil {
		return nil, err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.open = append(n.open, conn)
	return conn, nil
}

// fail breaks every connection. New ones hang until restore is called, so no client's pauses between tries are timed.
func (n *network) fail() (restore func()) {
	n.outage.Lock()
	n.closeAll()
	return n.outage.Unlock
}

func (n *network) closeAll() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, conn := range n.open {
		_ = conn.Close() // its client may have done so already
	}
	n.open = nil
}

// audience is the watchers of one server.
type audience struct {
	broadcaster
	b       *testing.B
	size    int
	network network
	awaited atomic.Pointer[arrival]
	writes  int

	cancel    context.CancelFunc
	following sync.WaitGroup
}

// arrival is a version of the watched feature on its way to the watchers.
type arrival struct {
	config  string
	missing atomic.Int64
	done    chan struct{}
}

// gather returns once that many watchers have the catalog.
func gather(b *testing.B, server broadcaster, size int) *audience {
	ctx, cancel := context.WithCancel(b.Context())
	a := &audience{broadcaster: server, b: b, size: size, cancel: cancel}
	await := a.expect(firstField)
	for i := range size {
		w := watcher{name: fmt.Sprint("router-", i), dial: a.network.dial, apply: a.note}
		a.following.Go(func() {
			if err := server.follow(ctx, w); ctx.Err() == nil {
				b.Errorf("%s stopped following: %v", w.name, err)
			}
		})
	}
	await()
	a.deliver() // after which each of them is surely watching
	return a
}

func (a *audience) note(item *models.Item) {
	awaited := a.awaited.Load()
	if item.Text(models.ColFeatureConfig) == awaited.config && awaited.missing.Add(-1) == 0 {
		close(awaited.done)
	}
}

// expect returns a function that waits until every watcher has that field.
func (a *audience) expect(field string) (await func()) {
	awaited := &arrival{config: configJSON(field), done: make(chan struct{})}
	awaited.missing.Store(int64(a.size))
	a.awaited.Store(awaited)
	return func() {
		select {
		case <-awaited.done:
		case <-time.After(time.Minute):
			a.b.Fatalf("%d watchers did not get %s", awaited.missing.Load(), field)
		}
	}
}

// nextWrite gets a write ready, and returns its two ends.
func (a *audience) nextWrite() (write, await func()) {
	a.writes++
	field := fmt.Sprint("write-", a.writes)
	return a.prepare(field), a.expect(field)
}

// deliver times one write, from the start of its call until the last watcher has applied it.
func (a *audience) deliver() time.Duration {
	write, await := a.nextWrite()
	time.Sleep(pauseBeforeWrite())
	defer a.settle()
	return timed(func() {
		write()
		await()
	})
}

// reconnect has the watchers miss some writes, and times from the end of the outage until the last has applied them.
func (a *audience) reconnect(missed int) time.Duration {
	restore := a.network.fail()
	var write, await func()
	for range missed {
		write, await = a.nextWrite()
		write()
	}
	time.Sleep(time.Second) // for each client to notice, and to dial again
	defer a.settle()
	return timed(func() {
		restore()
		await()
	})
}

// disperse ends the watchers and their server.
func (a *audience) disperse() {
	a.cancel()
	a.following.Wait()
	a.network.closeAll()
	a.process.Kill()
}
