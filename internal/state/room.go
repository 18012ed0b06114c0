package state

import (
	"fmt"

	"github.com/featreg/featreg/internal/budget"
	"github.com/featreg/featreg/internal/cache"
	"github.com/featreg/featreg/internal/store"
)

// loadedEditBytes is about what one edit takes while it is read from the database, masked and checked.
const loadedEditBytes = 1500

// CachedWithRoom is [cached] for a value that can be as large as the catalog. On a miss it first waits for
// memory, so that many readers of a large change do not each load it at once.
func CachedWithRoom[K cache.Key, V any](
	section *cache.Section[K, V], key K, awaitRoom func() error, compute func() (V, error),
) (value V, err error) {
	if value, ok := section.Get(key); ok {
		return value, nil
	}
	if err := awaitRoom(); err != nil {
		return value, err
	}
	return cache.GetOrCompute(section, key, compute) // another reader may have loaded it meanwhile
}

// RoomFor returns a function that reserves the request's memory for a number of edits.
func (c *Call) RoomFor(edits int) func() error {
	return func() error {
		// Writes take turns anyway, and the request that holds the memory may be waiting for their lock.
		if c.inTransaction() {
			return nil
		}
		return budget.Reserve(c.DB.Statement.Context, int64(edits)*loadedEditBytes)
	}
}

// RoomSince is roomFor the edits that were published after a revision.
func (c *Call) RoomSince(revision int64) func() error {
	return func() error {
		edits, err := store.CountEdits(c.DB, revision, c.Catalog.Revision)
		if err != nil {
			return fmt.Errorf("count the edits since revision %d: %w", revision, err)
		}
		return c.RoomFor(edits)()
	}
}

func (c *Call) inTransaction() bool { return c.DB.Statement.ConnPool != c.r.db.Statement.ConnPool }
