package node

import (
	"context"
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

// Unconfirmed says what becomes of the values that Kafka may have deleted without the node's knowledge.
type Unconfirmed string

// The zero value hides them too.
const (
	HideUnconfirmed   Unconfirmed = "hide"
	ServeUnconfirmed  Unconfirmed = "serve"
	DeleteUnconfirmed Unconfirmed = "delete"
)

// setUnconfirmed takes effect on reads at once, and has a sweep count or delete the values.
func (n *Node) setUnconfirmed(s *Store, at *position) {
	origins := at.unconfirmed(n.config.Kafka)
	s.unconfirmed.Store(&origins)
	select {
	case n.sweepWanted <- struct{}{}:
	default:
	}
}

// sweepAlways deletes expired values and counts unconfirmed ones, until ctx ends. Reads hide both already.
func (n *Node) sweepAlways(ctx context.Context, s *Store) {
	deletedSinceCompaction := 0
	sweepAndCompact := func() error {
		swept, err := s.sweep(ctx)
		n.sweptValues.Add(swept.deleted)
		deletedSinceCompaction += int(swept.deleted)
		if err != nil {
			return err
		}
		n.unconfirmedValues.Store(swept.unconfirmed)
		if deletedSinceCompaction*keptPerDeleted <= int(swept.kept) {
			return nil
		}
		deletedSinceCompaction = 0
		return s.compact(ctx)
	}
	pause := maxSweepPause
	if s.ttl > 0 {
		pause = min(max(s.ttl/sweepsPerTTL, minSweepPause), maxSweepPause)
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-n.sweepWanted:
		case <-time.After(pause):
		}
		if s.ttl <= 0 && len(*s.unconfirmed.Load()) == 0 {
			continue
		}
		if err := sweepAndCompact(); err != nil && ctx.Err() == nil {
			n.config.Log.ErrorContext(ctx, "cannot sweep the store", "error", err)
		}
	}
}

// compact frees the space of deleted values. Without further writes, Pebble might never do that by itself.
func (s *Store) compact(ctx context.Context) error {
	features := withPrefix(featurePrefix)
	if err := s.db.Compact(ctx, features.LowerBound, features.UpperBound, false); err != nil {
		return fmt.Errorf("compact the store: %w", err)
	}
	return nil
}

// sweepCounts counts values. The unconfirmed ones are among those kept.
type sweepCounts struct{ deleted, kept, unconfirmed int64 }

func (s *Store) isToBeDeleted(record []byte) bool {
	return s.isExpired(record) || (s.onUnconfirmed == DeleteUnconfirmed && s.isUnconfirmed(record))
}

// sweep looks at every key: an index by time would avoid that, but double every write.
func (s *Store) sweep(ctx context.Context) (counts sweepCounts, err error) {
	var keys [][]byte
	deleteKeys := func() error {
		deleted, err := s.deleteSwept(keys)
		if err != nil {
			return fmt.Errorf("delete values: %w", err)
		}
		counts.deleted += deleted
		keys = keys[:0]
		return nil
	}
	err = scan(s.db, withPrefix(featurePrefix), func(key, record []byte) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		if !s.isToBeDeleted(record) {
			counts.kept++
			if s.isUnconfirmed(record) {
				counts.unconfirmed++
			}
			return nil
		}
		keys = append(keys, slices.Clone(key))
		if len(keys) < sweepKeys {
			return nil
		}
		return deleteKeys()
	})
	if err != nil {
		return counts, err
	}
	err = deleteKeys()
	return counts, err
}

// deleteSwept spares the keys that have been written again since the sweep saw them.
func (s *Store) deleteSwept(keys [][]byte) (deleted int64, err error) {
	batch := s.db.NewBatch()
	defer batch.Close()
	s.rewriting.Lock()
	defer s.rewriting.Unlock()
	for _, key := range keys {
		record, err := s.record(key)
		if err != nil {
			return 0, err
		}
		if record == nil || !s.isToBeDeleted(record) {
			continue
		}
		if err := batch.DeleteSized(key, uint32(len(record)), nil); err != nil {
			return 0, err
		}
		deleted++
	}
	return deleted, batch.Commit(pebble.NoSync)
}
