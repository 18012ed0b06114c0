package router

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"path"
	"strings"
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

	mu   sync.RWMutex
	open map[clientKey]*openClient // nil once closed

	stop       chan struct{}
	background sync.WaitGroup
}

type clientKey struct {
	sourceType int64
	file       string
}

type openClient struct {
	store.Client
	files *seenFiles // only the rescan touches it, once it is open
	inUse sync.WaitGroup
}

func newClients(options Options) *clients {
	c := &clients{
		folder: options.Clients, log: options.Logger, stop: make(chan struct{}),
		types: map[int64]store.Type{}, open: map[clientKey]*openClient{},
	}
	for _, storeType := range options.Stores {
		c.types[storeType.Number] = storeType
	}
	// Polling also sees what file events miss: network mounts, and Kubernetes swapping a symlink.
	c.background.Go(func() {
		for ticks := time.Tick(options.RescanInterval); ; {
			select {
			case <-ticks:
				c.rescan()
			case <-c.stop:
				return
			}
		}
	})
	return c
}

// use calls read with a source's client, which stays open until read returns.
func (c *clients) use(s *source, read func(store.Client) error) error {
	key := clientKey{s.sourceType.Number, s.file}
	client := c.acquire(key)
	for ; client == nil; client = c.acquire(key) {
		opened, _, err := c.openClient(key)
		if err != nil {
			return err
		}
		if !c.replace(key, nil, opened) {
			return errClosed
		}
	}
	defer client.inUse.Done()
	return read(client.Client)
}

func (c *clients) acquire(key clientKey) *openClient {
	c.mu.RLock()
	defer c.mu.RUnlock()
	client := c.open[key]
	if client != nil {
		client.inUse.Add(1)
	}
	return client
}

func (c *clients) openClient(key clientKey) (*openClient, *seenFiles, error) {
	files := &seenFiles{c.folder, map[string][]byte{}}
	storeType, ok := c.types[key.sourceType]
	if !ok {
		return nil, files, fmt.Errorf("this router has no store for source_type %d", key.sourceType)
	}
	client, err := storeType.Open(files, key.file)
	if err != nil {
		return nil, files, fmt.Errorf("%s: %w", key.file, err)
	}
	return &openClient{Client: client, files: files}, files, nil
}

// replace puts next, which may be nil, in the place of old, unless another got there first.
// It reports whether the router is still open.
func (c *clients) replace(key clientKey, old, next *openClient) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.open == nil || c.open[key] != old {
		if next != nil {
			next.Close() // it has not connected yet
		}
		return c.open != nil
	}
	if delete(c.open, key); next != nil {
		c.open[key] = next
	}
	if old != nil {
		c.retire(old)
	}
	return true
}

func (c *clients) retire(client *openClient) {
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
		next, files, err := c.openClient(key)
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
	names := []string{}
	for _, entry := range entries {
		name := entry.Name()
		if extension := path.Ext(name); !entry.IsDir() && (extension == ".json" || extension == ".properties") {
			names = append(names, name)
		}
	}
	return names, err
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

// seenFiles is a [store.Folder] that remembers what was read from it.
type seenFiles struct {
	folder  fs.FS
	content map[string][]byte
}

func (s *seenFiles) ReadFile(name string) ([]byte, error) {
	if strings.ContainsAny(name, `/\`) {
		return nil, errors.New("a client file must be in the folder itself")
	}
	content, err := fs.ReadFile(s.folder, name)
	if s.content[name] = content; errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoClientFile
	}
	return content, err
}

func (s *seenFiles) changed() bool {
	for name, seen := range s.content {
		if content, _ := fs.ReadFile(s.folder, name); !bytes.Equal(content, seen) {
			return true
		}
	}
	return false
}
