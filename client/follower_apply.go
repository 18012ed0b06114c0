package client

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/natefinch/atomic"

	"github.com/featreg/featreg/models"
)

// offer makes next current, unless the router refuses it. If base is the current catalog,
// next differs from it only in touched.
func (f *Follower) offer(base, next *Catalog, touched []models.Ref) {
	f.offering.Lock()
	defer f.offering.Unlock()
	f.settle(next, f.apply(base, next, touched))
}

// offerAgain gives a refused catalog another chance, since the router may now have what it lacked.
func (f *Follower) offerAgain() {
	if !f.offering.TryLock() { // a newer one is on offer, and reports must not wait for it
		return
	}
	defer f.offering.Unlock()
	if next := f.refused; next != nil && f.apply(nil, next, nil) == nil {
		f.settle(next, nil)
	}
}

// fallBackOn applies the cache file's catalog. A refusal of the registry's still stands.
func (f *Follower) fallBackOn(cached *Catalog) {
	f.offering.Lock()
	defer f.offering.Unlock()
	if f.Current() != nil {
		return
	}
	if err := f.apply(nil, cached, nil); err != nil {
		f.log.Warn("refused the catalog in the cache file", "error", err)
	} else if last := f.standing.Load(); last != nil {
		f.stand(last.refusal)
	}
}

// apply, settle and stand are called with f.offering held.
func (f *Follower) apply(base, next *Catalog, touched []models.Ref) error {
	previous := f.Current()
	if previous == next {
		return nil
	}
	if f.opts.Apply != nil {
		if base == nil || base != previous {
			touched = allRefs(previous, next)
		}
		if err := f.opts.Apply(Update{Previous: previous, Next: next, Edits: editsAmong(previous, next, touched)}); err != nil {
			return err
		}
	}
	if f.current.Store(next); previous == nil {
		close(f.ready)
	}
	return nil
}

func (f *Follower) settle(offered *Catalog, refusal error) {
	if refusal != nil {
		f.log.Warn("refused a catalog", "revision", offered.Cursor.Revision, "canary", offered.Cursor.Canary, "error", refusal)
		f.refused = offered
		reason := models.Clip(models.MaskText(strings.ToValidUTF8(refusal.Error(), "")), models.MaxRefusalChars)
		f.stand(&models.RouterRefusal{Cursor: offered.Cursor.String(), Reason: reason})
		return
	}
	f.refused = nil
	f.stand(nil)
	if offered.Cursor.Canary == 0 { // a canary that crashes the router must not be there when it starts again
		f.unsaved.Store(offered)
		signal(f.saveDue)
	}
}

func (f *Follower) stand(refusal *models.RouterRefusal) {
	next := &standing{refusal: refusal}
	if current := f.Current(); current != nil {
		next.cursor = current.Cursor.String()
	}
	f.standing.Store(next)
	f.ReportNow()
}

// loadCache returns nil unless the file holds a catalog that adds up to its digest.
func (f *Follower) loadCache(ctx context.Context) *Catalog {
	if f.opts.CacheFile == "" {
		return nil
	}
	var cached *Catalog
	data, err := os.ReadFile(f.opts.CacheFile)
	if err == nil {
		cached, err = decodeSnapshot(data)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		f.log.WarnContext(ctx, "cannot use the cache file", "file", f.opts.CacheFile, "error", err)
	}
	return cached
}

// saveGap keeps a burst of releases from writing a large catalog once for each.
const saveGap = 5 * time.Second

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
	err := os.MkdirAll(filepath.Dir(f.opts.CacheFile), 0o700)
	if err == nil {
		err = atomic.WriteFile(f.opts.CacheFile, bytes.NewReader(latest.encode()))
	}
	if err != nil {
		f.log.WarnContext(ctx, "cannot write the cache file", "file", f.opts.CacheFile, "error", err)
		f.unsaved.CompareAndSwap(nil, latest)
		signal(f.saveDue)
	}
}
