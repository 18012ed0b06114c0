package client

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/natefinch/atomic"
)

// saveGap keeps a burst of releases from writing a large catalog once for each.
const saveGap = 5 * time.Second

// loadCache returns nil unless the file holds a catalog that adds up to its digest.
func (f *Follower) loadCache(ctx context.Context) *Catalog {
	if f.opts.CacheFile == "" {
		return nil
	}
	cached, err := readCache(f.opts.CacheFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		f.log.WarnContext(ctx, "cannot use the cache file", "file", f.opts.CacheFile, "error", err)
	}
	if cached != nil && cached.Cursor.Sets && !f.opts.Sets {
		return cached.withoutSets()
	}
	return cached
}

func (f *Follower) keepSaving(ctx context.Context) {
	if f.opts.CacheFile == "" {
		return
	}
	defer f.save(ctx)
	for {
		select {
		case <-ctx.Done():
			return
		case <-f.saveDue:
			f.save(ctx)
			sleep(ctx, saveGap)
		}
	}
}

func (f *Follower) save(ctx context.Context) {
	latest := f.unsaved.Swap(nil)
	if latest == nil {
		return
	}
	if err := writeCache(f.opts.CacheFile, latest); err != nil {
		f.log.WarnContext(ctx, "cannot write the cache file", "file", f.opts.CacheFile, "error", err)
		f.unsaved.CompareAndSwap(nil, latest) // unless a newer one has come
		signal(f.saveDue)
	}
}

func readCache(path string) (*Catalog, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return decodeSnapshot(bytes.NewReader(data))
}

func writeCache(path string, catalog *Catalog) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(catalog.encode()))
}
