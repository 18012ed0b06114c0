package sample

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/featreg/featreg/models"
)

const (
	// maxEntityTypes is how many pools one owner has. Callers make entity types up, so the rest share the last.
	maxEntityTypes = 16
	// maxKeyBytes leaves out a key with a huge request.
	maxKeyBytes = 4096

	// What these take besides their text.
	entryBytes   = 16
	poolBytes    = 160
	keyBytes     = 48
	requestBytes = 256
	mapBytes     = 256
	contextBytes = 64 // for each value
)

// owner is what a pool holds the keys of.
type owner struct {
	kind    models.SampleKind
	id      int64
	keyName string
}

type pool struct {
	entityType string
	entries    []entry // by rank
}

type entry struct {
	rank uint32 // the upper half of the key's hash
	tick uint32 // in which it was last asked for
	key  *Key
}

func rankOf(hash uint64) uint32 { return uint32(hash >> 32) }

// insert offers candidates to each of a call's pools. It returns the highest hash that any of them would still take.
func (s *Sampler) insert(call *Call, candidates []candidate, requestFor func(int) *models.KeyRequest) (highest uint64) {
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.hash, b.hash) })
	context := maps.Clone(call.Context) // the keys share it
	keyOf := func(c *candidate) *Key {
		if c.key == nil {
			c.key = newKey(call.Keys[c.position], context)
			if requestFor != nil {
				c.key.setRequest(requestFor(c.position))
			}
		}
		return c.key
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	for _, o := range ownersOf(call) {
		s.makeRoom()
		p := s.poolFor(o, call.EntityType)
		if p == nil {
			continue
		}
		for i := range candidates {
			if candidates[i].hash > s.highestFor(p) {
				break
			}
			s.offer(p, &candidates[i], keyOf)
		}
		highest = max(highest, s.highestFor(p))
	}
	if !s.ageing {
		s.ageing = true
		time.AfterFunc(tickLength, s.age)
	}
	return highest
}

func ownersOf(call *Call) []owner {
	owners := make([]owner, 0, len(call.IDs)+1)
	for _, id := range call.IDs {
		owners = append(owners, owner{kind: call.Of, id: id})
	}
	if call.Of == models.SampleOfRegistration {
		owners = append(owners, owner{kind: models.SampleOfKeyName, keyName: call.KeyName})
	}
	return owners
}

func newKey(text string, context models.Context) *Key {
	return &Key{
		Text:    strings.Clone(text), // it may be a part of a large body
		Context: context,
		bytes:   keyBytes + len(text) + sizeOf(context),
	}
}

func (k *Key) setRequest(request *models.KeyRequest) {
	k.Request = request
	k.Request.Context = k.Context
	k.bytes += requestBytes
	single := []string{request.UID, request.DID, request.UniqueID, request.EntityType}
	for _, text := range slices.Concat(single, request.NIDs, request.Buckets) {
		k.bytes += len(text)
	}
}

// sizeOf stops counting once no key could hold the context.
func sizeOf(context models.Context) int {
	if len(context) == 0 {
		return 0
	}
	bytes := mapBytes
	for name, value := range context {
		bytes += contextBytes + len(name) + len(value)
		if bytes > maxKeyBytes {
			break
		}
	}
	return bytes
}

// poolFor returns nil if there is no room for a new one.
func (s *Sampler) poolFor(o owner, entityType string) *pool {
	pools := s.pools[o]
	if at := slices.IndexFunc(pools, func(p *pool) bool { return p.entityType == entityType }); at >= 0 {
		return pools[at]
	}
	if len(pools) == maxEntityTypes {
		return pools[len(pools)-1]
	}
	if s.bytes >= s.maxBytes {
		return nil
	}
	added := &pool{entityType: strings.Clone(entityType)}
	s.pools[o] = append(pools, added)
	s.bytes += poolBytes + len(entityType)
	return added
}

func (s *Sampler) highestFor(p *pool) uint64 {
	if len(p.entries) < s.capacity {
		return math.MaxUint64
	}
	return uint64(p.entries[len(p.entries)-1].rank)<<32 | math.MaxUint32
}

// offer puts a candidate into a pool, or notes that the pool's own copy was asked for again.
func (s *Sampler) offer(p *pool, c *candidate, keyOf func(*candidate) *Key) {
	rank := rankOf(c.hash)
	at, held := slices.BinarySearchFunc(p.entries, rank, func(e entry, rank uint32) int {
		return cmp.Compare(e.rank, rank)
	})
	if held {
		p.entries[at].tick = s.tick.Load()
		return
	}
	if s.bytes >= s.maxBytes {
		return
	}
	key := keyOf(c)
	if key.bytes > maxKeyBytes {
		return
	}
	if len(p.entries) == s.capacity {
		s.release(p.entries[len(p.entries)-1].key)
		p.entries = p.entries[:len(p.entries)-1]
	}
	if len(p.entries) == cap(p.entries) {
		s.resize(p, min(2*len(p.entries)+1, s.capacity))
	}
	p.entries = slices.Insert(p.entries, at, entry{rank: rank, tick: s.tick.Load(), key: key})
	key.pools++
	if key.pools == 1 {
		s.bytes += key.bytes
	}
}

// resize gives a pool room for just so many entries, and drops those beyond.
func (s *Sampler) resize(p *pool, size int) {
	kept := min(size, len(p.entries))
	for _, dropped := range p.entries[kept:] {
		s.release(dropped.key)
	}
	s.bytes += (size - cap(p.entries)) * entryBytes
	p.entries = append(make([]entry, 0, size), p.entries[:kept]...)
}

func (s *Sampler) release(key *Key) {
	key.pools--
	if key.pools == 0 {
		s.bytes -= key.bytes
	}
}

// makeRoom shrinks every pool alike while the sampler is full. No pool gets too small to be of use.
func (s *Sampler) makeRoom() {
	for s.bytes >= s.maxBytes && s.capacity > models.MinReplayKeys {
		s.capacity = max(s.capacity*3/4, models.MinReplayKeys)
		for _, pools := range s.pools {
			for _, p := range pools {
				if cap(p.entries) > s.capacity {
					s.resize(p, s.capacity)
				}
			}
		}
	}
}

// age drops the keys that nobody has asked for lately. It comes again for as long as any are left.
func (s *Sampler) age() {
	s.mu.Lock()
	owners := slices.Collect(maps.Keys(s.pools))
	s.mu.Unlock()
	now := s.tick.Load()
	for _, o := range owners {
		s.dropOld(o, now) // one at a time, so that no caller waits for them all
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	s.tick.Add(1)
	if s.bytes < s.maxBytes/2 {
		s.capacity = min(s.capacity*4/3, models.MaxReplayKeys)
	}
	s.ageing = len(s.pools) > 0
	if s.ageing {
		time.AfterFunc(tickLength, s.age)
	}
}

// dropOld is for the end of the tick now.
func (s *Sampler) dropOld(o owner, now uint32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var kept []*pool
	for _, p := range s.pools[o] {
		p.entries = slices.DeleteFunc(p.entries, func(e entry) bool {
			isOld := now-e.tick >= maxTicks-1
			if isOld {
				s.release(e.key)
			}
			return isOld
		})
		if len(p.entries) == 0 {
			s.bytes -= poolBytes + len(p.entityType) + cap(p.entries)*entryBytes
			continue
		}
		kept = append(kept, p)
	}
	s.pools[o] = kept
	if kept == nil {
		delete(s.pools, o)
	}
}
