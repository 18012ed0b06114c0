package node

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// featurePrefix and the user's key make Pebble's key for a record.
const featurePrefix = 'f'

const (
	memTableBytes   = 32 << 20
	bloomBitsPerKey = 10
)

// Store is a node's copy of the features. It is safe for concurrent use.
type Store struct {
	db    *pebble.DB
	pacer *pacer
	ttl   time.Duration
	// unconfirmed are the origins whose values Kafka may have deleted without the node's knowledge.
	unconfirmed   atomic.Pointer[originSet]
	onUnconfirmed Unconfirmed
	// rewriting is shared by writers, and held alone while records are read and then changed.
	rewriting sync.RWMutex
	unpackers unpackers
	packers   sync.Pool
}

// OpenStore opens the store in a folder, or makes one. A ttl of 0 keeps values for ever.
func OpenStore(dir string, ttl time.Duration, cacheBytes int64, log *slog.Logger) (*Store, error) {
	paced := &pacer{FS: vfs.Default}
	options := &pebble.Options{
		FS: paced,
		// Pinned, so that an upgrade of Pebble leaves snapshots readable by older nodes.
		FormatMajorVersion: pebble.FormatTableFormatV6,
		CacheSize:          cacheBytes + 2*memTableBytes, // Pebble takes the memtables out of the cache
		MemTableSize:       memTableBytes,
		Logger:             pebbleLog{Logger: pebble.DefaultLogger, log: log},
	}
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(bloomBitsPerKey) // the other levels inherit it
	db, err := pebble.Open(dir, options)
	if err != nil {
		return nil, fmt.Errorf("open the store in %s: %w", dir, err)
	}
	paced.db.Store(db)
	s := &Store{db: db, pacer: paced, ttl: ttl, packers: sync.Pool{New: func() any { return newPacker() }}}
	s.unconfirmed.Store(&originSet{})
	if err := s.upgradePosition(); err != nil {
		return nil, errors.Join(fmt.Errorf("upgrade the store in %s: %w", dir, err), db.Close())
	}
	return s, nil
}

// Close must come after every other call.
func (s *Store) Close() error { return s.db.Close() }

// AppendJSON appends a key's value to out, unless it has none or that is hidden.
func (s *Store) AppendJSON(out []byte, key string, fields Fields) (_ []byte, found bool, err error) {
	s.pacer.noteRead()
	// Pebble's key is built in the free room of out, which saves an allocation on every read.
	start := len(out)
	out = append(out, featurePrefix)
	out = append(out, key...)
	record, release, err := s.db.Get(out[start:])
	out = out[:start]
	if errors.Is(err, pebble.ErrNotFound) {
		return out, false, nil
	}
	if err != nil {
		return out, false, fmt.Errorf("read from the store: %w", err)
	}
	defer release.Close()
	if s.isHidden(record) {
		return out, false, nil
	}
	out, err = s.unpackers.appendJSON(out, record[stampBytes:], fields)
	if err != nil {
		return out, true, fmt.Errorf("decode a stored value: %w", err)
	}
	return out, true, nil
}

func (s *Store) isHidden(record []byte) bool {
	return s.isExpired(record) || (s.onUnconfirmed != ServeUnconfirmed && s.isUnconfirmed(record))
}

func (s *Store) isExpired(record []byte) bool {
	return s.ttl > 0 && time.Since(updatedAt(record)) >= s.ttl
}

func (s *Store) isUnconfirmed(record []byte) bool { return (*s.unconfirmed.Load())[originOf(record)] }

func featureKey(key []byte) []byte { return append([]byte{featurePrefix}, key...) }

// record returns a copy of what is under one of Pebble's keys, or nil.
func (s *Store) record(key []byte) ([]byte, error) {
	record, release, err := s.db.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer release.Close()
	return slices.Clone(record), nil
}

func withPrefix(prefix byte) *pebble.IterOptions {
	return &pebble.IterOptions{LowerBound: []byte{prefix}, UpperBound: []byte{prefix + 1}}
}

// scan visits a range of keys in order, until the first error. What visit is given lasts only until it returns.
func scan(db *pebble.DB, within *pebble.IterOptions, visit func(key, value []byte) error) (err error) {
	pairs, err := db.NewIter(within)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, pairs.Close()) }()
	for pairs.First(); pairs.Valid(); pairs.Next() {
		value, err := pairs.ValueAndErr()
		if err != nil {
			return err
		}
		if err := visit(pairs.Key(), value); err != nil {
			return err
		}
	}
	return nil
}

// DiskBytes is the size of the store's files.
func (s *Store) DiskBytes() int64 { return int64(s.db.Metrics().DiskSpaceUsage()) }

// Batch is some changes that take effect together, in the order in which they were made.
type Batch struct {
	store  *Store
	writes *pebble.Batch
	packer *packer
}

// NewBatch returns an empty batch. Close it when done.
func (s *Store) NewBatch() *Batch {
	return &Batch{store: s, writes: s.db.NewBatch(), packer: s.packers.Get().(*packer)}
}

// Put adds an update, {"key": …, "value": {…}}, that was made at some time. An error says
// what is wrong with the update, and leaves the batch as it was.
func (b *Batch) Put(update []byte, at time.Time) error {
	key, value, err := b.packer.pack(update)
	if err != nil {
		return err
	}
	return b.set(key, value, at, httpOrigin)
}

func (b *Batch) set(key, value []byte, at time.Time, from origin) error {
	write := b.writes.SetDeferred(1+len(key), stampBytes+len(value))
	write.Key[0] = featurePrefix
	copy(write.Key[1:], key)
	putStamp(write.Value, at, from)
	copy(write.Value[stampBytes:], value)
	return write.Finish()
}

// Delete adds the removal of a key. An error says what is wrong with the key.
func (b *Batch) Delete(key string) error {
	if err := checkKey(len(key)); err != nil {
		return err
	}
	return b.writes.Delete(featureKey([]byte(key)), nil)
}

// Commit returns once the changes are on the disk.
func (b *Batch) Commit() error { return b.commit(pebble.Sync) }

func (b *Batch) commit(options *pebble.WriteOptions) error {
	b.store.rewriting.RLock()
	defer b.store.rewriting.RUnlock()
	return b.writes.Commit(options)
}

// Close drops whatever was not committed.
func (b *Batch) Close() {
	_ = b.writes.Close() // the only error is that it is closed already
	b.store.packers.Put(b.packer)
}

// pebbleLog leaves Fatalf as it is: after a failed write to its log, Pebble must end the process.
type pebbleLog struct {
	pebble.Logger
	log *slog.Logger
}

func (l pebbleLog) Infof(format string, args ...any) {
	l.log.Debug("store", "detail", fmt.Sprintf(format, args...))
}

func (l pebbleLog) Errorf(format string, args ...any) {
	l.log.Error("store", "error", fmt.Sprintf(format, args...))
}
