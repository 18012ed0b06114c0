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

	// sweepAbove is the number of counters at which old ones are cleared away.
	sweepAbove = 10_000
	// maxCounters take about 20 MiB.
	maxCounters = 100_000
)

// Throttle limits password guesses on one replica. The zero Throttle is ready for use.
type Throttle struct {
	mu       sync.Mutex
	counters map[guesser]counter
	swept    time.Time
}

type guesser struct{ name, address string }

type counter struct {
	failures int
	since    time.Time
}

func limitsOn(name, address string) map[guesser]int {
	return map[guesser]int{
		{name, address}: failuresPerPair, {name, "*"}: failuresPerName, {"*", address}: failuresPerAddress,
	}
}

// Allow reports whether an attempt may go ahead, and counts it as failed. Counting
// first keeps parallel attempts within the limit.
func (t *Throttle) Allow(name, address string, now time.Time) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	stale := func(_ guesser, c counter) bool { return now.Sub(c.since) >= ThrottleWindow }
	if t.counters == nil {
		t.counters = map[guesser]counter{}
	} else if len(t.counters) > sweepAbove && now.Sub(t.swept) > time.Minute {
		maps.DeleteFunc(t.counters, stale)
		t.swept = now
	}
	if len(t.counters) >= maxCounters {
		t.forgetSlightest()
	}
	limits := limitsOn(strings.Clone(name), strings.Clone(address)) // or a counter would keep a whole request
	for who, limit := range limits {
		if c := t.counters[who]; !stale(who, c) && c.failures >= limit {
			return false
		}
	}
	for who := range limits {
		c := t.counters[who]
		if stale(who, c) {
			c = counter{since: now}
		}
		c.failures++
		t.counters[who] = c
	}
	return true
}

// forgetSlightest drops a quarter of the counters, those with the fewest failures. So a flood of
// names and addresses neither lifts a lock-out nor causes one.
func (t *Throttle) forgetSlightest() {
	byFailures := map[int][]guesser{}
	for who, c := range t.counters {
		byFailures[c.failures] = append(byFailures[c.failures], who)
	}
	for _, failures := range slices.Sorted(maps.Keys(byFailures)) {
		for _, who := range byFailures[failures] {
			if len(t.counters) <= maxCounters-maxCounters/4 {
				return
			}
			delete(t.counters, who)
		}
	}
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
	delete(t.counters, guesser{name, address})
}
