package node

import (
	"context"
	"errors"
	"fmt"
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
	// keptPerDeleted decides when to compact: once the deleted keys are over a tenth of the kept ones.
	keptPerDeleted = 10
)

// expire deletes expired values until ctx ends. Reads hide them already.
func (n *Node) expire(ctx context.Context, s *Store) {
	deletedSinceCompaction := 0
	sweepAndCompact := func() error {
		deleted, kept, err := s.sweep(ctx)
		n.expiredValues.Add(int64(deleted))
		deletedSinceCompaction += deleted
		if err != nil {
			return err
		}
		if deletedSinceCompaction*keptPerDeleted <= kept {
			return nil
		}
		deletedSinceCompaction = 0
		return s.compact(ctx)
	}
	pause := min(max(s.ttl/sweepsPerTTL, minSweepPause), maxSweepPause)
	every(ctx, pause, func() {
		if err := sweepAndCompact(); err != nil && ctx.Err() == nil {
			n.config.Log.ErrorContext(ctx, "cannot remove expired values", "error", err)
		}
	})
}

// featureKeys returns the range of Pebble's keys that holds the features.
func featureKeys() (start, end []byte) { return []byte{featurePrefix}, []byte{featurePrefix + 1} }

// compact frees the space of deleted values. Without further writes, Pebble might never do that by itself.
func (s *Store) compact(ctx context.Context) error {
	start, end := featureKeys()
	if err := s.db.Compact(ctx, start, end, false); err != nil {
		return fmt.Errorf("compact the store: %w", err)
	}
	return nil
}

// sweep deletes what has expired. It looks at every key: an index by time would avoid that, but double every write.
func (s *Store) sweep(ctx context.Context) (deleted, kept int, err error) {
	start, end := featureKeys()
	records, err := s.db.NewIter(&pebble.IterOptions{LowerBound: start, UpperBound: end})
	if err != nil {
		return 0, 0, fmt.Errorf("scan the store: %w", err)
	}
	defer func() { err = errors.Join(err, records.Close()) }()

	var expiredKeys [][]byte
	records.First()
	for records.Valid() && ctx.Err() == nil {
		record, err := records.ValueAndErr()
		if err != nil {
			return deleted, kept, fmt.Errorf("scan the store: %w", err)
		}
		if s.expired(record) {
			expiredKeys = append(expiredKeys, slices.Clone(records.Key()))
		} else {
			kept++
		}
		isLast := !records.Next()
		if len(expiredKeys) == sweepKeys || (isLast && len(expiredKeys) > 0) {
			count, err := s.deleteExpired(expiredKeys)
			if err != nil {
				return deleted, kept, fmt.Errorf("delete expired values: %w", err)
			}
			deleted += count
			expiredKeys = expiredKeys[:0]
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
		}
		if err != nil {
			return 0, err
		}
		stillExpired := s.expired(record)
		if err := release.Close(); err != nil {
			return 0, err
		}
		if !stillExpired {
			continue
		}
		if err := batch.DeleteSized(key, uint32(len(record)), nil); err != nil {
			return 0, err
		}
		deleted++
	}
	return deleted, batch.Commit(pebble.NoSync)
}
