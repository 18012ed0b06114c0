package node

import (
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/vmihailenco/msgpack/v5"
)

// Pebble's keys. A feature's is featurePrefix and the user's key. Its record is the time of
// the update, in Unix milliseconds, followed by the value in MessagePack.
const (
	featurePrefix = 'f'
	positionKey   = "position"
	timeBytes     = 8
)

const (
	memTableBytes   = 32 << 20
	bloomBitsPerKey = 10
)

// Store is a node's copy of the features. It is safe for concurrent use.
type Store struct {
	db  *pebble.DB
	ttl time.Duration
	// sweeping is shared by writers, and held alone while expired keys are checked and deleted.
	sweeping  sync.RWMutex
	unpackers unpackers
	packers   sync.Pool
}

// OpenStore opens the store in a folder, or makes one. A ttl of 0 keeps values for ever.
func OpenStore(dir string, ttl time.Duration, cacheBytes int64, log *slog.Logger) (*Store, error) {
	options := &pebble.Options{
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
	return &Store{db: db, ttl: ttl, packers: sync.Pool{New: func() any { return newPacker() }}}, nil
}

// Close must come after every other call.
func (s *Store) Close() error { return s.db.Close() }

// AppendJSON appends a key's value to out, unless it has none or that has expired.
func (s *Store) AppendJSON(out []byte, key string, fields Fields) (_ []byte, found bool, err error) {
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
	if s.expired(record) {
		return out, false, nil
	}
	out, err = s.unpackers.appendJSON(out, record[timeBytes:], fields)
	if err != nil {
		return out, true, fmt.Errorf("decode a stored value: %w", err)
	}
	return out, true, nil
}

func (s *Store) expired(record []byte) bool {
	if s.ttl <= 0 {
		return false
	}
	updated := time.UnixMilli(int64(binary.BigEndian.Uint64(record)))
	return time.Since(updated) >= s.ttl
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
	write := b.writes.SetDeferred(1+len(key), timeBytes+len(value))
	write.Key[0] = featurePrefix
	copy(write.Key[1:], key)
	binary.BigEndian.PutUint64(write.Value, uint64(at.UnixMilli()))
	copy(write.Value[timeBytes:], value)
	return write.Finish()
}

// Delete adds the removal of a key. An error says what is wrong with the key.
func (b *Batch) Delete(key string) error {
	if err := checkKey(len(key)); err != nil {
		return err
	}
	return b.writes.Delete(append([]byte{featurePrefix}, key...), nil)
}

// Commit returns once the changes are on the disk.
func (b *Batch) Commit() error { return b.commit(pebble.Sync) }

// commitAt stores, with the changes, how far they take the store in Kafka. It does not
// wait for the disk: a crash loses both or neither, and Kafka still has them.
func (b *Batch) commitAt(at position) error {
	encoded, err := msgpack.Marshal(at)
	if err != nil {
		return fmt.Errorf("encode the position in Kafka: %w", err)
	}
	if err := b.writes.Set([]byte(positionKey), encoded, nil); err != nil {
		return fmt.Errorf("store the position in Kafka: %w", err)
	}
	return b.commit(pebble.NoSync)
}

func (b *Batch) commit(options *pebble.WriteOptions) error {
	b.store.sweeping.RLock()
	defer b.store.sweeping.RUnlock()
	return b.writes.Commit(options)
}

// Close drops whatever was not committed.
func (b *Batch) Close() {
	_ = b.writes.Close() // the only error is that it is closed already
	b.store.packers.Put(b.packer)
}

// position returns how far the store has come in Kafka.
func (s *Store) position() (position, error) {
	encoded, release, err := s.db.Get([]byte(positionKey))
	if errors.Is(err, pebble.ErrNotFound) {
		return position{}, nil
	}
	if err != nil {
		return position{}, fmt.Errorf("read the position in Kafka: %w", err)
	}
	defer release.Close()
	var at position
	if err := msgpack.Unmarshal(encoded, &at); err != nil {
		return position{}, fmt.Errorf("decode the position in Kafka: %w", err)
	}
	return at, nil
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
