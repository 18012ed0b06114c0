// Package node is the feature node: a local copy of feature values, on Pebble, that Kafka
// keeps current and HTTP serves. docs/node.md is its manual.
package node

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/server"
	"github.com/featreg/featreg/models"
)

// What a node keeps in its folder.
const (
	lockFile    = "node.lock"
	storeDir    = "store"
	incomingDir = "snapshot-in"
	outgoingDir = "snapshot-out"
)

// Config is what an operator chooses. Only Dir, Name and Log are needed.
type Config struct {
	Dir string
	// Name names the node in its reports, and is the host label of its logs.
	Name string
	// Token is what callers must present. Without one, only requests to a loopback name are served.
	Token string
	// TTL is how long a value lasts after its update. 0 is for ever.
	TTL        time.Duration
	CacheBytes int64

	// Kafka is not used without brokers.
	Kafka Kafka
	// ServeStale answers reads while the node is still catching up.
	ServeStale  bool
	Unconfirmed Unconfirmed
	// WarmFrom lists the places to ask for a snapshot, if there is no store in Dir yet.
	WarmFrom  []WarmSource
	WarmToken string

	// Registry, if set, is told the node's status.
	Registry *client.Client

	Log        *slog.Logger
	RequestLog server.RequestLog
	App        string // the app label of its logs
	LokiURL    string
	LokiTenant string
}

// Node serves [Node.Routes] while [Node.Run] runs.
type Node struct {
	config   Config
	lock     io.Closer
	store    atomic.Pointer[Store] // nil until a snapshot has arrived
	progress progress
	opLog    *opLog

	sweepWanted       chan struct{}
	sweptValues       atomic.Int64
	unconfirmedValues atomic.Int64

	sendingSnapshot sync.Mutex
	answerBuffers   sync.Pool
}

// Open takes the node's folder, and opens its store unless that must first come from a snapshot.
func Open(config Config) (*Node, error) {
	opLog, err := newOpLog(config)
	if err != nil {
		return nil, err
	}
	n := &Node{
		config:        config,
		opLog:         opLog,
		sweepWanted:   make(chan struct{}, 1),
		answerBuffers: sync.Pool{New: func() any { return new([]byte) }},
	}
	if n.hasKafka() {
		if err := kgo.ValidateOpts(config.Kafka.options()...); err != nil {
			return nil, fmt.Errorf("--kafka-brokers: %w", err)
		}
	}
	n.progress.caughtUp.Store(!n.hasKafka())

	if err := os.MkdirAll(config.Dir, 0o700); err != nil {
		return nil, fmt.Errorf("create the node's folder: %w", err)
	}
	n.lock, err = vfs.Default.Lock(n.path(lockFile))
	if err != nil {
		return nil, fmt.Errorf("lock %s, which only one node can use at a time: %w", config.Dir, err)
	}
	if err := n.openFolder(); err != nil {
		return nil, errors.Join(err, n.lock.Close())
	}
	return n, nil
}

func (n *Node) openFolder() error {
	for _, dir := range []string{incomingDir, outgoingDir} {
		if err := os.RemoveAll(n.path(dir)); err != nil {
			return fmt.Errorf("remove an unfinished snapshot: %w", err)
		}
	}
	_, err := os.Stat(n.path(storeDir))
	if errors.Is(err, fs.ErrNotExist) && len(n.config.WarmFrom) > 0 {
		return nil // Run fetches the store
	}
	return n.openStore()
}

func (n *Node) path(name string) string { return filepath.Join(n.config.Dir, name) }

func (n *Node) hasKafka() bool { return len(n.config.Kafka.Brokers) > 0 }

func (n *Node) openStore() error {
	store, err := OpenStore(n.path(storeDir), n.config.TTL, n.config.CacheBytes, n.config.Log)
	if err != nil {
		return err
	}
	if err := n.hideUnconfirmed(store); err != nil {
		return errors.Join(err, store.Close())
	}
	n.store.Store(store)
	return nil
}

// hideUnconfirmed must come before the store's first read.
func (n *Node) hideUnconfirmed(store *Store) error {
	at, err := store.position()
	if err != nil {
		return err
	}
	store.onUnconfirmed = n.config.Unconfirmed
	n.setUnconfirmed(store, at)
	if n.config.Unconfirmed != DeleteUnconfirmed {
		return nil
	}
	// A topic whose values are deleted must be read from its start if it is ever named again.
	for _, unread := range at.outside(n.config.Kafka) {
		at.forget(unread)
	}
	batch := store.NewBatch()
	defer batch.Close()
	return batch.commitAt(at)
}

// Run warms the node if it must, and keeps it current until ctx ends. It fails only if it cannot warm.
func (n *Node) Run(ctx context.Context) error {
	var workers sync.WaitGroup
	defer workers.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if n.opLog.loki != nil {
		workers.Go(func() { n.opLog.loki.Run(ctx) })
	}
	if n.config.Registry != nil {
		workers.Go(func() { n.report(ctx) })
	}
	if n.store.Load() == nil {
		err := n.warm(ctx)
		if ctx.Err() != nil {
			return nil // it was told to stop
		}
		if err != nil {
			return err
		}
		if err := n.openStore(); err != nil {
			return err
		}
	}
	store := n.store.Load()
	if n.hasKafka() {
		workers.Go(func() { n.consume(ctx, store) })
	}
	workers.Go(func() { n.sweepAlways(ctx, store) })
	<-ctx.Done()
	return nil
}

// Close must come after Run and the requests have ended.
func (n *Node) Close() error {
	var storeErr error
	if store := n.store.Swap(nil); store != nil {
		storeErr = store.Close()
	}
	return errors.Join(storeErr, n.lock.Close())
}

// Store returns the node's store, or nil while it waits for a snapshot.
func (n *Node) Store() *Store { return n.store.Load() }

// Ready reports whether the node has everything that Kafka held when it started, and is not rebuilding.
func (n *Node) Ready() bool { return n.progress.caughtUp.Load() && n.store.Load() != nil }

// Status says how the node is doing.
func (n *Node) Status() models.NodeStatus {
	status := models.NodeStatus{Name: n.config.Name, Version: server.Version(), Ready: n.Ready()}
	n.progress.describe(&status)
	if n.hasKafka() {
		status.Topic = strings.Join(n.config.Kafka.Topics, ",")
	}
	status.Unconfirmed = n.unconfirmedValues.Load()
	if store := n.store.Load(); store != nil {
		status.DiskBytes = store.DiskBytes()
	}
	return status
}

// every calls work at once, and again after each pause, until ctx ends.
func every(ctx context.Context, pause time.Duration, work func()) {
	for ctx.Err() == nil {
		work()
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
}
