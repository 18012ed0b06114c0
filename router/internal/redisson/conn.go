package redisson

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/singleflight"

	"github.com/featreg/featreg/router/store"
)

// Conn is the Redis servers of one file. It connects when it is first used.
type Conn struct {
	*config
	log  *slog.Logger
	life context.Context // ends at Close
	end  context.CancelFunc

	seeds []*node // those that the file names
	mu    sync.Mutex
	nodes map[post]*node

	layout     atomic.Pointer[layout] // nil until the first scan has succeeded
	firstScan  singleflight.Group
	scanWanted chan struct{}

	naming    singleflight.Group
	lateNames atomic.Pointer[lateNames] // set while searches for the servers' names run out of time

	widths widths
}

// RouterFolder is the [store.Folder] of a router.
type RouterFolder interface {
	// Versions returns the last contents with which a file was opened, newest first.
	Versions(name string) [][]byte
	Logger() *slog.Logger
}

// Open reads a Redisson file.
func Open(folder store.Folder, file string) (*Conn, error) {
	content, err := folder.ReadFile(file)
	if err != nil {
		return nil, err
	}
	settings, err := parse(content)
	if err != nil {
		return nil, err
	}
	router, ok := folder.(RouterFolder)
	if !ok {
		return newConn(settings, slog.New(slog.DiscardHandler)), nil
	}
	for _, version := range router.Versions(file) {
		if earlier, err := parse(version); err == nil {
			settings.keepPasswordsOf(earlier)
		}
	}
	return newConn(settings, router.Logger().With("file", file)), nil
}

func newConn(settings *config, log *slog.Logger) *Conn {
	c := &Conn{config: settings, log: log, nodes: map[post]*node{}, scanWanted: make(chan struct{}, 1)}
	c.life, c.end = context.WithCancel(context.Background())
	seedRole := master
	if settings.mode == sentinelMode {
		seedRole = sentinel
	}
	for _, address := range settings.addresses {
		c.seeds = append(c.seeds, c.nodeAt(post{address: address, role: seedRole}))
	}
	if settings.mode == singleMode {
		c.layout.Store(c.soleLayout())
	}
	return c
}

// Close disconnects.
func (c *Conn) Close() {
	c.end()
	c.closeAllBut(nil).Wait()
}

// behindProxy reports whether the server has turned out to be a proxy that hangs up at a command that it does not know.
func (c *Conn) behindProxy() bool { return c.seeds[0].isProxy.Load() }

func (c *Conn) nodeAt(at post) *node {
	c.mu.Lock()
	defer c.mu.Unlock()
	n := c.nodes[at]
	if n == nil {
		n = &node{post: at, config: c.config, log: c.log}
		n.life, n.end = context.WithCancel(c.life)
		c.nodes[at] = n
	}
	return n
}

// closeAllBut closes nodes in the background, since a frozen one takes a second. Their reads are sent elsewhere.
func (c *Conn) closeAllBut(kept []*node) *sync.WaitGroup {
	c.mu.Lock()
	defer c.mu.Unlock()
	all := c.nodes
	c.nodes = make(map[post]*node, len(kept))
	for _, n := range kept {
		c.nodes[n.post] = n
	}
	closing := new(sync.WaitGroup)
	for at, n := range all {
		if c.nodes[at] != n {
			closing.Go(n.close)
		}
	}
	return closing
}
