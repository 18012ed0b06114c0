package router

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"path"
	"sync"
	"time"

	"github.com/featreg/featreg/router/store"
)

// ErrNoClientFile is why a source fails whose client file was never deployed.
var ErrNoClientFile = errors.New("the client file is missing")

var errClosed = errors.New("the router is closed")

// clients holds a store's client for each file in use, and replaces it when the file changes.
type clients struct {
	folder fs.FS
	types  map[int64]store.Type
	log    *slog.Logger

	history fileHistory

	mu   sync.RWMutex
	open map[clientKey]*sharedClient // nil once closed

	stop       chan struct{}
	background sync.WaitGroup
}

type clientKey struct {
	sourceType int64
	file       string
}

// sharedClient is a store's client, with a count of the reads that are using it.
type sharedClient struct {
	store.Client
	files *watchedFiles // only the rescan touches it, once it is open
	inUse sync.WaitGroup
}

func newClients(options Options) *clients {
	c := &clients{
		folder: options.Clients,
		types:  map[int64]store.Type{},
		log:    options.Logger,
		open:   map[clientKey]*sharedClient{},
		stop:   make(chan struct{}),
	}
	for _, storeType := range options.Stores {
		c.types[storeType.Number] = storeType
	}
	c.background.Go(func() { c.keepRescanning(options.RescanInterval) })
	return c
}

// keepRescanning polls, because file events miss network mounts and Kubernetes swapping a symlink.
func (c *clients) keepRescanning(interval time.Duration) {
	ticks := time.Tick(interval)
	for {
		select {
		case <-ticks:
			c.rescan()
		case <-c.stop:
			return
		}
	}
}

// use calls read with a source's client, which stays open until read returns.
func (c *clients) use(s *source, read func(store.Client) error) error {
	client, err := c.acquireOrOpen(clientKey{sourceType: s.sourceType.Number, file: s.file})
	if err != nil {
		return err
	}
	defer client.inUse.Done()
	return read(client.Client)
}

func (c *clients) acquireOrOpen(key clientKey) (*sharedClient, error) {
	for {
		if client := c.acquire(key); client != nil {
			return client, nil
		}
		opened, _, err := c.openFile(key)
		if err != nil {
			return nil, err
		}
		// Another read may have opened one meanwhile. The next round takes whichever is in place.
		if stillOpen := c.replace(key, nil, opened); !stillOpen {
			return nil, errClosed
		}
	}
}

func (c *clients) acquire(key clientKey) *sharedClient {
	c.mu.RLock()
	defer c.mu.RUnlock()
	client := c.open[key]
	if client != nil {
		client.inUse.Add(1)
	}
	return client
}

// openFile makes a client. It also returns the files that were read, even if that fails.
func (c *clients) openFile(key clientKey) (*sharedClient, *watchedFiles, error) {
	files := &watchedFiles{clients: c, content: map[string][]byte{}}
	storeType, ok := c.types[key.sourceType]
	if !ok {
		return nil, files, fmt.Errorf("this router has no store for source_type %d", key.sourceType)
	}
	client, err := storeType.Open(files, key.file)
	if err != nil {
		return nil, files, fmt.Errorf("%s: %w", key.file, err)
	}
	c.history.add(files.content)
	return &sharedClient{Client: client, files: files}, files, nil
}

// replace puts next, which may be nil, in the place of old, unless another got there first.
// It reports whether the router is still open.
func (c *clients) replace(key clientKey, old, next *sharedClient) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.open == nil || c.open[key] != old {
		if next != nil {
			next.Close() // it has not connected yet
		}
		return c.open != nil
	}
	if next == nil {
		delete(c.open, key)
	} else {
		c.open[key] = next
	}
	if old != nil {
		c.retire(old)
	}
	return true
}

// retire closes a client once the reads that use it have ended.
func (c *clients) retire(client *sharedClient) {
	c.background.Go(func() {
		client.inUse.Wait()
		client.Close()
	})
}

// rescan keeps the last good client if a file is broken, as it is halfway through being written.
func (c *clients) rescan() {
	c.mu.RLock()
	open := maps.Clone(c.open)
	c.mu.RUnlock()
	for key, old := range open {
		if !old.files.changed() {
			continue
		}
		next, files, err := c.openFile(key)
		if err != nil && !errors.Is(err, ErrNoClientFile) {
			old.files = files
			c.log.Error("keeping the last good client file", "error", err)
			continue
		}
		c.replace(key, old, next)
		c.log.Info("a client file changed", "file", key.file, "removed", next == nil)
	}
}

func (c *clients) list() ([]string, error) {
	entries, err := fs.ReadDir(c.folder, ".")
	if err != nil {
		return nil, fmt.Errorf("list the client files: %w", err)
	}
	names := []string{}
	for _, entry := range entries {
		name := entry.Name()
		if extension := path.Ext(name); !entry.IsDir() && (extension == ".json" || extension == ".properties") {
			names = append(names, name)
		}
	}
	return names, nil
}

func (c *clients) close() {
	c.mu.Lock()
	if c.open != nil {
		close(c.stop)
	}
	for _, client := range c.open {
		c.retire(client)
	}
	c.open = nil
	c.mu.Unlock()
	c.background.Wait()
	for _, storeType := range c.types {
		if storeType.Close != nil {
			storeType.Close()
		}
	}
}
