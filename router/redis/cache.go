package redis

import (
	"cmp"
	"context"
	"math"
	"strings"
	"time"
	"unique"

	"github.com/maypok86/otter/v2"

	"github.com/featreg/featreg/router/store"
)

// Cache sizes the local cache. The zero Cache is off.
type Cache struct {
	// TTL is how stale a value, or the lack of one, may be.
	TTL time.Duration
	// Bytes bounds the cache. It defaults to 64 MiB.
	Bytes uint64
}

const (
	defaultCacheBytes = 64 << 20
	// What an entry and a cell take besides their text.
	entryBytes = 200
	cellBytes  = 24
	// maxLoadTime is as long as a batch may take. A load that never ended would hold up its ids for good.
	maxLoadTime = 45 * time.Second
)

type cache = otter.Cache[rowKey, cachedRow]

// rowKey names the wanted fields too. Callers ask for the same set again and again, so that
// costs one look-up an id, and a publish that changes a field cannot be served the old one.
type rowKey struct {
	client *client
	id     string
	fields unique.Handle[string]
}

type cachedRow struct {
	cells []store.Cell
	err   error
}

func (c Cache) build() *cache {
	if c.TTL <= 0 {
		return nil
	}
	return otter.Must(&otter.Options[rowKey, cachedRow]{
		MaximumWeight: cmp.Or(c.Bytes, defaultCacheBytes),
		Weigher: func(key rowKey, row cachedRow) uint32 {
			size := entryBytes + len(key.id)
			for _, cell := range row.cells {
				size += cellBytes + len(cell.Text)
			}
			return uint32(min(size, math.MaxInt32))
		},
		ExpiryCalculator: otter.ExpiryWriting[rowKey, cachedRow](c.TTL),
	})
}

// readCached reads what the cache lacks, unless another call is already reading it.
func (c *client) readCached(ctx context.Context, batch *store.Batch) error {
	fields := batch.Fields()
	fieldSet := unique.Make(strings.Join(fields, "\x00"))
	keys := make([]rowKey, len(batch.IDs))
	for i, id := range batch.IDs {
		keys[i] = rowKey{client: c, id: id, fields: fieldSet}
	}
	rows, err := c.cache.BulkGet(ctx, keys, otter.BulkLoaderFunc[rowKey, cachedRow](
		func(ctx context.Context, missing []rowKey) (map[rowKey]cachedRow, error) {
			return c.load(ctx, missing, fields)
		}))
	if err != nil {
		return err
	}
	for i, key := range keys {
		if row := rows[key]; row.err != nil {
			c.cache.Invalidate(key) // a failure is shared with those who waited, and not kept
			batch.FailRow(i, row.err)
		} else {
			copy(batch.Row(i), row.cells)
		}
	}
	return nil
}

func (c *client) load(ctx context.Context, keys []rowKey, fields []string) (map[rowKey]cachedRow, error) {
	// Others may come to wait for this load, so it must outlast a caller who gives up.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), maxLoadTime)
	defer cancel()
	ids := make([]string, len(keys))
	rows := make(loadedRows, len(keys))
	for i, key := range keys {
		ids[i] = key.id
		rows[i].cells = make([]store.Cell, len(fields))
	}
	if err := c.Get(ctx, ids, fields, rows); err != nil {
		return nil, err
	}
	loaded := make(map[rowKey]cachedRow, len(keys))
	for i, key := range keys {
		loaded[key] = rows[i]
	}
	return loaded, nil
}

type loadedRows []cachedRow

func (r loadedRows) Row(key int) []store.Cell   { return r[key].cells }
func (r loadedRows) FailRow(key int, err error) { r[key].err = err }
