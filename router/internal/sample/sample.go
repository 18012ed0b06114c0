// Package sample keeps, in memory, some of the keys that a router was lately asked for.
//
// Each feature, registration and sort of key has a pool of its own, so a busy model cannot crowd out a quiet one.
// A pool holds the keys with the lowest hashes. So a hot key counts once, every key has the same chance, and
// features that are read together hold the same keys, which a replay can then read together.
package sample

import (
	"hash/maphash"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/featreg/featreg/models"
)

const (
	// MaxBytes bounds a sampler. Near the bound, all pools get smaller alike.
	MaxBytes = 48 << 20
	// MaxAge is how long a key is kept after it was last asked for.
	MaxAge = maxTicks * tickLength

	tickLength = time.Minute
	maxTicks   = 10
)

// Call is some keys of one entity type, which some features or registrations were read for.
type Call struct {
	// Of says what IDs are the ids of.
	Of  models.SampleKind
	IDs []int64
	// Keys are assembled ids for features, and bare keys for registrations.
	Keys []string
	// Context is the caller's. A call with a huge one is not sampled.
	Context models.Context

	// The rest is for registrations.
	KeyName    string
	EntityType string
}

// Key is one key of a sample. It is never modified.
type Key struct {
	Text string
	// Request is nil for an assembled id. Otherwise it asks for this key alone.
	Request *models.KeyRequest
	// Context is that of the call which brought the key. Its other keys share it.
	Context models.Context

	bytes int
	pools int // that hold it
}

// Sampler is safe for concurrent use.
type Sampler struct {
	seed maphash.Seed
	tick atomic.Uint32

	// These two let nearly every call return without the lock. A place that another call has taken over costs
	// only time.
	limits [1 << 12]atomic.Pointer[limit]
	seen   [1 << 16]atomic.Uint64

	mu       sync.Mutex
	pools    map[owner][]*pool // one for each entity type
	capacity int               // of each pool
	bytes    int
	maxBytes int
	ageing   bool // a timer is set
}

// limit is the highest hash that any pool of a group of features or registrations would take.
type limit struct{ group, hash uint64 }

// candidate is a key of a call that some pool may want.
type candidate struct {
	hash     uint64
	position int
	key      *Key // nil until a pool takes it
}

// New returns an empty sampler that takes up to so many bytes.
func New(maxBytes int) *Sampler {
	return &Sampler{
		seed:     maphash.MakeSeed(),
		pools:    map[owner][]*pool{},
		capacity: models.MaxReplayKeys,
		maxBytes: maxBytes,
	}
}

// Add offers a call's keys to the pools. For registrations, requestFor returns a copy of what the request holds
// for the key at a position, without the context.
func (s *Sampler) Add(call *Call, requestFor func(position int) *models.KeyRequest) {
	if sizeOf(call.Context) > maxKeyBytes {
		return
	}
	group := s.groupOf(call)
	place := &s.limits[group%uint64(len(s.limits))]
	highest := uint64(math.MaxUint64)
	if known := place.Load(); known != nil && known.group == group {
		highest = known.hash
	}
	var candidates []candidate
	for position, key := range call.Keys {
		hash := maphash.String(s.seed, key)
		if hash <= highest && !s.wasSeen(group, hash) {
			candidates = append(candidates, candidate{hash: hash, position: position})
		}
	}
	if len(candidates) > 0 {
		place.Store(&limit{group: group, hash: s.insert(call, candidates, requestFor)})
	}
}

// groupOf hashes which pools a call is for. It includes the tick, so that keys are seen anew in each.
func (s *Sampler) groupOf(call *Call) uint64 {
	group := uint64(s.tick.Load())
	if call.Of == models.SampleOfRegistration {
		group += maphash.String(s.seed, call.KeyName) + maphash.String(s.seed, call.EntityType)<<1
	}
	for _, id := range call.IDs {
		group = mix(mix(group) + uint64(id))
	}
	return group
}

// mix spreads each bit of a number over the others.
func mix(n uint64) uint64 {
	const goldenRatio = 0x9e3779b97f4a7c15
	n = (n + 1) * goldenRatio
	return n ^ n>>32
}

// wasSeen reports whether a group's pools have been offered a key already, and notes that they have now.
func (s *Sampler) wasSeen(group, hash uint64) bool {
	mark := mix(group ^ hash)
	// A mark has two places, or two hot keys that share one would push each other out on every call.
	first := &s.seen[mark%uint64(len(s.seen))]
	second := &s.seen[(mark>>32)%uint64(len(s.seen))]
	if first.Load() == mark || second.Load() == mark {
		return true
	}
	first.Store(mark)
	second.Store(mark)
	return false
}
