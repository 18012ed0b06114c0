package auth

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// ThrottleWindow is how long failed sign-ins are held against a name or an address.
	ThrottleWindow = 15 * time.Minute

	// The tight limit is on the pair, so that a stranger cannot easily lock a person out.
	failuresPerPair    = 5
	failuresPerName    = 50
	failuresPerAddress = 100

	// With more than sweepAbove counters, expired ones are cleared away once in each sweepInterval.
	sweepAbove    = 10_000
	sweepInterval = time.Minute
	// maxCounters take about 20 MiB.
	maxCounters = 100_000
	// keptCounters is how many stay when there are too many.
	keptCounters = maxCounters * 3 / 4
)

// Throttle limits password guesses on one replica. The zero Throttle is ready for use.
type Throttle struct {
	mu       sync.Mutex
	counters map[guesser]counter
	sweptAt  time.Time
}

// guesser is what failures are counted for. The name is its [Hash]. Either field may be [anyone].
type guesser struct{ name, address string }

const anyone = "*"

type counter struct {
	failures int
	since    time.Time
}

func (c counter) expired(now time.Time) bool { return now.Sub(c.since) >= ThrottleWindow }

// limitsOn returns how many failures each of an attempt's three counters allows.
// Counters outlive the request, so they keep no part of it: a name may be as long as a whole form.
func limitsOn(name, address string) map[guesser]int {
	name = Hash(name)
	address = strings.Clone(address)
	return map[guesser]int{
		{name: name, address: address}:   failuresPerPair,
		{name: name, address: anyone}:    failuresPerName,
		{name: anyone, address: address}: failuresPerAddress,
	}
}

// Allow reports whether an attempt may go ahead, and counts it as failed. Counting
// first keeps parallel attempts within the limit.
func (t *Throttle) Allow(name, address string, now time.Time) bool {
	limits := limitsOn(name, address)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.makeRoom(now)
	for who, limit := range limits {
		if c := t.counters[who]; !c.expired(now) && c.failures >= limit {
			return false
		}
	}
	for who := range limits {
		c := t.counters[who]
		if c.expired(now) {
			c = counter{since: now}
		}
		c.failures++
		t.counters[who] = c
	}
	return true
}

func (t *Throttle) makeRoom(now time.Time) {
	if t.counters == nil {
		t.counters = map[guesser]counter{}
	}
	if len(t.counters) > sweepAbove && now.Sub(t.sweptAt) > sweepInterval {
		maps.DeleteFunc(t.counters, func(_ guesser, c counter) bool { return c.expired(now) })
		t.sweptAt = now
	}
	if len(t.counters) >= maxCounters {
		t.keepMostFailed()
	}
}

// keepMostFailed drops the counters with the fewest failures. So a flood of names and addresses
// neither lifts a lock-out nor causes one.
//
// It makes a new map. Deleting would empty some parts of the old one while the others kept
// growing, and a map never gives memory back.
func (t *Throttle) keepMostFailed() {
	byFailures := map[int][]guesser{}
	for who, c := range t.counters {
		byFailures[c.failures] = append(byFailures[c.failures], who)
	}
	kept := make(map[guesser]counter, maxCounters)
	for _, failures := range slices.Backward(slices.Sorted(maps.Keys(byFailures))) {
		for _, who := range byFailures[failures] {
			if len(kept) < keptCounters {
				kept[who] = t.counters[who]
			}
		}
	}
	t.counters = kept
}

// Forgive takes back an allowed attempt that turned out right.
func (t *Throttle) Forgive(name, address string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for who := range limitsOn(name, address) {
		c := t.counters[who]
		c.failures--
		t.counters[who] = c
	}
	delete(t.counters, guesser{name: Hash(name), address: address})
}
