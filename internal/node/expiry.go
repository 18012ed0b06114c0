package node

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

const (
	// sweepsPerTTL bounds the disk that expired values hold to a tenth of a TTL's updates.
	sweepsPerTTL  = 10
	minSweepPause = time.Second
	maxSweepPause = 6 * time.Hour
	// sweepKeys is how many keys are deleted while writers wait.
	sweepKeys = 512
	// compactShare: the files are rewritten once 1 key in so many has been deleted.
	compactShare = 10
)

// expire deletes expired values until ctx ends. Reads hide them already.
func (n *Node) expire(ctx context.Context, s *Store) {
	uncompacted := 0
	every(ctx, min(max(s.ttl/sweepsPerTTL, minSweepPause), maxSweepPause), func() {
		deleted, kept, err := s.sweep(ctx)
		n.expired.Add(int64(deleted))
		// A deletion is itself a write. Without more writes, Pebble might never get round to freeing the space.
		if uncompacted += deleted; err == nil && uncompacted*compactShare > kept {
			uncompacted, err = 0, s.db.Compact(ctx, []byte{featurePrefix}, []byte{featurePrefix + 1}, false)
		}
		if err != nil && ctx.Err() == nil {
			n.config.Log.ErrorContext(ctx, "cannot remove expired values", "error", err)
		}
	})
}

// sweep looks at every key. An index by time would spare it that, but double every write.
func (s *Store) sweep(ctx context.Context) (deleted, kept int, err error) {
	records, err := s.db.NewIter(&pebble.IterOptions{LowerBound: []byte{featurePrefix}, UpperBound: []byte{featurePrefix + 1}})
	if err != nil {
		return 0, 0, err
	}
	defer func() { err = cmp.Or(err, records.Close()) }()
	var due [][]byte
	for more := records.First(); more && ctx.Err() == nil; {
		record, err := records.ValueAndErr()
		if err != nil {
			return deleted, kept, err
		}
		if s.expired(record) {
			due = append(due, slices.Clone(records.Key()))
		} else {
			kept++
		}
		if more = records.Next(); len(due) == sweepKeys || !more && len(due) > 0 {
			count, err := s.deleteExpired(due)
			if err != nil {
				return deleted, kept, err
			}
			deleted, due = deleted+count, due[:0]
		}
	}
	return deleted, kept, ctx.Err()
}

// deleteExpired spares the keys that have been written again since the sweep saw them.
func (s *Store) deleteExpired(keys [][]byte) (deleted int, err error) {
	batch := s.db.NewBatch()
	defer batch.Close()
	s.sweeping.Lock()
	defer s.sweeping.Unlock()
	for _, key := range keys {
		record, release, err := s.db.Get(key)
		if errors.Is(err, pebble.ErrNotFound) {
			continue
		} else if err != nil {
			return 0, err
		}
		if s.expired(record) {
			err = batch.DeleteSized(key, uint32(len(record)), nil)
			deleted++
		}
		if err = cmp.Or(err, release.Close()); err != nil {
			return 0, err
		}
	}
	return deleted, batch.Commit(pebble.NoSync)
}
