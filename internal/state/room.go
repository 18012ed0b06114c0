package state

import (
	"github.com/featreg/featreg/internal/budget"
	"github.com/featreg/featreg/internal/cache"
	"github.com/featreg/featreg/internal/store"
)

// These estimate the memory that edits take while they are read from the database, masked and checked.
const (
	loadedEditBytes = 1500 // for each edit, beside its text
	textCopies      = 2    // as it is decoded, and masked
)

// AwaitRoom waits until there is memory for a piece of work, and reserves it for the request.
type AwaitRoom func() error

// CachedWithRoom is [cache.GetOrCompute] for a value that can be as large as the catalog. On a miss it first
// waits for memory, so that only as many readers load at once as there is room for.
func CachedWithRoom[K cache.Key, V any](
	section *cache.Section[K, V], key K, awaitRoom AwaitRoom, compute func() (V, error),
) (value V, err error) {
	if value, ok := section.Get(key); ok {
		return value, nil
	}
	if err := awaitRoom(); err != nil {
		return value, err
	}
	return cache.GetOrCompute(section, key, compute) // another reader may have loaded it meanwhile
}

// RoomFor is the room to work on a number of edits that are in memory already.
func (c *Call) RoomFor(edits int) AwaitRoom {
	return c.room(func() (int64, error) { return loadedBytes(edits, 0), nil })
}

// RoomForChange is the room to load a version of a change, and to work on a number of edits.
func (c *Call) RoomForChange(id int64, version, edits int) AwaitRoom {
	return c.room(func() (int64, error) {
		stored, err := store.ChangeBytes(c.DB, id, version)
		if err != nil {
			return 0, err
		}
		return loadedBytes(edits, stored), nil
	})
}

// RoomForReleases is the room to load the releases that lead from one revision to another.
func (c *Call) RoomForReleases(from, to int64) AwaitRoom {
	return c.room(func() (int64, error) {
		edits, err := store.CountEdits(c.DB, from, to)
		if err != nil {
			return 0, err
		}
		stored, err := store.ReleasesBytes(c.DB, from, to)
		if err != nil {
			return 0, err
		}
		return loadedBytes(edits, stored), nil
	})
}

// RoomSince is the room to load the releases that follow a revision.
func (c *Call) RoomSince(revision int64) AwaitRoom {
	return c.RoomForReleases(revision, c.Catalog.Revision)
}

func loadedBytes(edits int, storedBytes int64) int64 {
	return int64(edits)*loadedEditBytes + textCopies*storedBytes
}

// room reserves as many bytes as measure returns. In a transaction it reserves nothing, because the request that
// holds the memory may be waiting for the write lock. A large write reserves before it takes that lock.
func (c *Call) room(measure func() (int64, error)) AwaitRoom {
	return func() error {
		if c.inTransaction() {
			return nil
		}
		bytes, err := measure()
		if err != nil {
			return err
		}
		return budget.Reserve(c.DB.Statement.Context, bytes)
	}
}

func (c *Call) inTransaction() bool { return c.DB.Statement.ConnPool != c.r.db.Statement.ConnPool }
