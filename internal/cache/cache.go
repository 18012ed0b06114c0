// Package cache keeps what is costly to work out, within a bound in bytes, and lets callers that ask at the
// same time share one load.
package cache

import (
	"container/list"
	"math"
	"runtime/debug"
	"sync"
	"time"
)

const (
	// A cache takes a fifth of the replica's memory, within these bounds.
	minCapacity = 192 << 20
	maxCapacity = 3 << 30

	idleTime      = 5 * time.Minute
	entryOverhead = 512
)

// Weight is the memory that a cached value holds, in bytes.
type Weight struct {
	// Own is what no other value holds.
	Own int
	// Items is what it shares with the other values of its subject, and counts once for them all.
	Items int
}

// Cache holds values that never change, and drops the one that was used longest ago when it is full.
// otter would not do: it cannot count shared items only once, and it turns a large value away.
type Cache struct {
	capacity int64

	mu       sync.Mutex
	entries  map[entryKey]*entry
	byUse    list.List // of entries, the last used first
	subjects map[string]*subject
	bytes    int64
}

type entryKey struct {
	subject string
	// section is a [Section], and key is of that section's type.
	section, key any
}

type entry struct {
	key      entryKey
	value    any
	ownBytes int64
	place    *list.Element
	idle     *time.Timer
}

// subject counts the items that several entries share.
type subject struct {
	entries int
	bytes   int64
}

// New returns an empty cache, whose size follows the Go runtime's memory limit.
func New() *Cache {
	capacity := int64(minCapacity)
	if limit := debug.SetMemoryLimit(-1); limit != math.MaxInt64 {
		capacity = min(max(limit/5, minCapacity), maxCapacity)
	}
	return &Cache{capacity: capacity, entries: map[entryKey]*entry{}, subjects: map[string]*subject{}}
}

// maxSubjectBytes is the most that one subject's items count for. So even a change that is larger than the
// cache stays in memory while it is reviewed. It is just over half of the cache, so that only one such does.
func (c *Cache) maxSubjectBytes() int64 { return c.capacity/2 + 4<<20 }

// Clear drops every value.
func (c *Cache) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.byUse.Len() > 0 {
		c.dropOldest()
	}
}

func (c *Cache) get(key entryKey) (value any, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, found := c.entries[key]
	if !found {
		return nil, false
	}
	c.touch(e)
	return e.value, true
}

// add keeps a value unless the key has one, and returns whichever the key has then.
func (c *Cache) add(key entryKey, value any, weight Weight) any {
	c.mu.Lock()
	defer c.mu.Unlock()
	if first, found := c.entries[key]; found {
		c.touch(first)
		return first.value
	}

	e := &entry{key: key, value: value, ownBytes: int64(weight.Own) + entryOverhead}
	e.place = c.byUse.PushFront(e)
	e.idle = time.AfterFunc(idleTime, func() { c.expire(e) })
	c.entries[key] = e
	c.bytes += e.ownBytes
	c.joinSubject(key.subject, int64(weight.Items))

	for c.bytes > c.capacity {
		c.dropOldest()
	}
	return value
}

func (c *Cache) expire(e *entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries[e.key] == e { // it may have been dropped just as the timer fired
		c.drop(e)
	}
}

// The methods below are called with c.mu held.

func (c *Cache) touch(e *entry) {
	c.byUse.MoveToFront(e.place)
	e.idle.Reset(idleTime)
}

func (c *Cache) dropOldest() { c.drop(c.byUse.Back().Value.(*entry)) }

func (c *Cache) drop(e *entry) {
	delete(c.entries, e.key)
	c.byUse.Remove(e.place)
	e.idle.Stop()
	e.value = nil // the runtime may keep a stopped timer for a while, and through it the entry
	c.bytes -= e.ownBytes
	c.leaveSubject(e.key.subject)
}

func (c *Cache) joinSubject(name string, itemBytes int64) {
	s := c.subjects[name]
	if s == nil {
		s = &subject{}
		c.subjects[name] = s
	}
	counted := min(itemBytes, c.maxSubjectBytes())
	growth := max(counted-s.bytes, 0)
	s.entries++
	s.bytes += growth
	c.bytes += growth
}

func (c *Cache) leaveSubject(name string) {
	s := c.subjects[name]
	s.entries--
	if s.entries == 0 {
		delete(c.subjects, name)
		c.bytes -= s.bytes
	}
}
