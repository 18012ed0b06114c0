package cache

import (
	"container/list"
	"sync"
	"time"
)

const (
	cacheBytes = 192 << 20
	// subjectBytes is the most that one subject's items count for. So the largest change stays in memory
	// while it is reviewed, and since this is over half of the cache, only one such does.
	subjectBytes  = 100 << 20
	cacheIdleTime = 5 * time.Minute
	entryOverhead = 512
)

// Weight is the memory that a cached value holds, in bytes.
type Weight struct {
	Own int
	// Items is what it shares with the other values of its subject, and counts once for them all.
	Items int
}

// Cache holds what is costly to work out and can never change, and drops what was used longest ago.
// It is not an otter cache, because there each value has a weight of its own, and a large one is turned away.
type Cache struct {
	mu       sync.Mutex
	entries  map[cacheKey]*cacheEntry
	byUse    list.List // of the entries that have a value, the last used first
	subjects map[string]*cacheSubject
	bytes    int
}

type cacheKey struct {
	subject string
	// shelf and key are of whatever types that shelf has.
	shelf, key any
}

type cacheEntry struct {
	key   cacheKey
	ready chan struct{} // closed when the value is there, or has failed
	value any
	own   int
	place *list.Element // nil until there is a value
	idle  *time.Timer
}

type cacheSubject struct{ entries, bytes int }

func New() *Cache {
	return &Cache{entries: map[cacheKey]*cacheEntry{}, subjects: map[string]*cacheSubject{}}
}

// Key names a value on a shelf. Values that are made from the same items have the same subject.
type Key interface {
	comparable
	Subject() string
}

// Section is the values of one type in a cache.
type Section[K Key, V any] struct {
	Cache *Cache
	Weigh func(V) Weight
}

func (s *Section[K, V]) cacheKey(key K) cacheKey {
	return cacheKey{subject: key.Subject(), shelf: s, key: key}
}

func (s *Section[K, V]) Get(key K) (value V, found bool) {
	c := s.Cache
	c.mu.Lock()
	defer c.mu.Unlock()
	entry := c.entries[s.cacheKey(key)]
	if entry == nil || entry.place == nil {
		return value, false
	}
	c.touch(entry)
	return entry.value.(V), true
}

// Put keeps a value, unless the key has one.
func (s *Section[K, V]) Put(key K, value V) {
	_, _ = s.LoadOnce(key, func() (V, error) { return value, nil }) // only load can fail
}

// LoadOnce returns a key's value, loading it if need be. Callers that ask meanwhile wait for it, so many readers
// of a large change load it once. One of them may hold the write lock, so load must wait for nothing but the database.
func (s *Section[K, V]) LoadOnce(key K, load func() (V, error)) (V, error) {
	entry, found := s.Cache.findOrStart(s.cacheKey(key))
	if found {
		return entry.value.(V), nil
	}
	defer s.Cache.finish(entry)
	value, err := load()
	if err != nil {
		return value, err
	}
	s.Cache.fill(entry, value, s.Weigh(value))
	return value, nil
}

// GetOrCompute returns a key's value, computing it if need be.
func GetOrCompute[K Key, V any](s *Section[K, V], key K, compute func() (V, error)) (V, error) {
	if value, found := s.Get(key); found {
		return value, nil
	}
	value, err := compute()
	if err != nil {
		return value, err
	}
	s.Put(key, value)
	return value, nil
}

// findOrStart returns an entry with a value, or else a new one that the caller must finish.
func (c *Cache) findOrStart(key cacheKey) (entry *cacheEntry, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for entry = c.entries[key]; entry != nil; entry = c.entries[key] {
		if entry.place != nil {
			c.touch(entry)
			return entry, true
		}
		c.mu.Unlock()
		<-entry.ready
		c.mu.Lock()
	}
	entry = &cacheEntry{key: key, ready: make(chan struct{})}
	c.entries[key] = entry
	return entry, false
}

// finish wakes those who wait. If there is no value, the next of them tries.
func (c *Cache) finish(entry *cacheEntry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if entry.place == nil {
		delete(c.entries, entry.key)
	}
	close(entry.ready)
}

func (c *Cache) fill(entry *cacheEntry, value any, w Weight) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry.value, entry.own = value, w.Own+entryOverhead
	entry.place = c.byUse.PushFront(entry)
	entry.idle = time.AfterFunc(cacheIdleTime, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.drop(entry)
	})

	subject := c.subjects[entry.key.subject]
	if subject == nil {
		subject = &cacheSubject{}
		c.subjects[entry.key.subject] = subject
	}
	growth := max(min(w.Items, subjectBytes)-subject.bytes, 0)
	subject.entries++
	subject.bytes += growth
	c.bytes += entry.own + growth

	for c.bytes > cacheBytes {
		c.drop(c.byUse.Back().Value.(*cacheEntry))
	}
}

// touch and drop are called with c.mu held.
func (c *Cache) touch(entry *cacheEntry) {
	c.byUse.MoveToFront(entry.place)
	entry.idle.Reset(cacheIdleTime)
}

func (c *Cache) drop(entry *cacheEntry) {
	if c.entries[entry.key] != entry {
		return
	}
	delete(c.entries, entry.key)
	c.byUse.Remove(entry.place)
	entry.idle.Stop()
	c.bytes -= entry.own
	subject := c.subjects[entry.key.subject]
	subject.entries--
	if subject.entries == 0 {
		delete(c.subjects, entry.key.subject)
		c.bytes -= subject.bytes
	}
}

// Clear drops every value.
func (c *Cache) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.byUse.Len() > 0 {
		c.drop(c.byUse.Back().Value.(*cacheEntry))
	}
}
