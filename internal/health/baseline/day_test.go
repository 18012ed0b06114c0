package baseline_test

import (
	"math"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/health/baseline"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

// The simulation steps from one of a router's reports to the next.
const (
	step      = 15 * time.Second
	perMinute = int(time.Minute / step)
	perDay    = 24 * 60 * perMinute
)

// feature makes up one feature's traffic.
type feature struct {
	random *rand.Rand
	// calls is the mean for each step, keys the size of a batch, and found the share of keys with a value.
	calls, found float64
	keys         int64
	// together is set if all of a batch's keys miss or none does, as for a user's features of many items.
	together bool
	phase    float64

	// An event lasts until a step.
	burstUntil, hotUntil, calmUntil int
	burst, hot                      float64
	hotKeyHasValue                  bool
	mix, load                       float64 // wander about 1
}

func logUniform(random *rand.Rand, low, high float64) float64 {
	return low * math.Pow(high/low, random.Float64())
}

func newFeature(seed uint64) *feature {
	random := rand.New(rand.NewPCG(2030, seed))
	f := &feature{
		random:   random,
		calls:    logUniform(random, 0.05, 20_000),
		found:    logUniform(random, 0.01, 1),
		keys:     []int64{1, 1, 20, 200}[random.IntN(4)],
		together: random.IntN(3) == 0,
		phase:    random.Float64(),
		mix:      1,
		load:     1,
	}
	if random.IntN(3) == 0 {
		f.found = 0.99
	}
	return f
}

// some draws from a binomial distribution.
func (f *feature) some(of int64, chance float64) (count int64) {
	if chance > 0.5 {
		return of - f.some(of, 1-chance)
	}
	mean := float64(of) * chance
	if mean > 10 {
		return min(of, max(0, int64(math.Round(mean+f.random.NormFloat64()*math.Sqrt(mean*(1-chance))))))
	}
	if chance == 0 || of == 0 {
		return 0
	}
	rate := -math.Log1p(-chance)
	for passed := 0.0; ; count++ {
		passed += math.Floor(f.random.ExpFloat64()/rate) + 1
		if passed > float64(of) {
			return count
		}
	}
}

func (f *feature) startEvents(now int) {
	const hourly = 1.0 / float64(60*perMinute)
	switch chance := f.random.Float64(); {
	case chance < hourly/2:
		f.burst, f.burstUntil = logUniform(f.random, 2, 20), now+1+f.random.IntN(5*perMinute)
	case chance < hourly:
		f.hot, f.hotUntil = logUniform(f.random, 0.2, 20), now+1+f.random.IntN(5*perMinute)
		f.hotKeyHasValue = f.random.IntN(2) == 0
	}
	f.mix += (1-f.mix)/40 + (f.random.Float64()-0.5)/40
	f.load += (1-f.load)/8 + (f.random.Float64()-0.5)/8
}

// next returns a step's reads, in which the store has a share of its values.
func (f *feature) next(now int, has float64) models.Outcomes {
	if now >= 10*perMinute { // or an event would be all of its past
		f.startEvents(now)
	}
	cycle := math.Sin(2 * math.Pi * (float64(now)/float64(perDay) + f.phase))
	usual := f.calls * (1 + 0.8*cycle) * f.load
	mean := usual
	if now < f.burstUntil {
		mean *= f.burst
	}
	found := min(1, f.found*f.mix*(1+0.2*cycle)) * has
	o := models.Outcomes{Calls: f.some(int64(mean*100)+1, 0.01)}
	o.Reads = o.Calls * f.keys
	if f.together || f.keys == 1 {
		o.EmptyCalls = o.Calls - f.some(o.Calls, found)
		o.Misses = o.EmptyCalls * f.keys
	} else {
		o.Misses = o.Reads - f.some(o.Reads, found)
		o.EmptyCalls = max(f.some(o.Calls, math.Pow(1-found, float64(f.keys))), o.Calls-o.Found())
	}
	if now < f.hotUntil {
		repeats := int64(usual * f.hot)
		hot := models.Outcomes{Reads: repeats * f.keys, Calls: repeats}
		if !f.hotKeyHasValue || has == 0 {
			hot.Misses, hot.EmptyCalls = hot.Reads, hot.Calls
		}
		o = o.Plus(hot)
	}
	if now >= f.calmUntil && f.random.IntN(2*60*perMinute) == 0 { // the store times out for up to eight seconds
		f.calmUntil = now + 6*perMinute
		o = failing(o, f.random.Float64()*8/step.Seconds())
	}
	return o
}

func failing(o models.Outcomes, share float64) models.Outcomes {
	part := func(count int64) int64 { return int64(float64(count) * share) }
	o.Errors = part(o.Found()) + part(o.Misses)
	o.Misses -= part(o.Misses)
	o.EmptyCalls += part(o.Calls - o.EmptyCalls)
	return o
}

// watch judges a day of reads as the registry does, and returns the first step with an alert, or -1.
func watch(steps int, reads func(now int) models.Outcomes) (alertAt int) {
	var minutes []models.Outcomes
	var usual baseline.Baseline
	var windows baseline.Windows
	var last models.Outcomes
	for now := range steps {
		if now%perMinute == 0 {
			whole := len(minutes)
			usual = baseline.Of(minutes[max(0, whole-1-baseline.Minutes):max(0, whole-1)]).OrAssumed()
			windows.Middle = baseline.SumOfLast(baseline.Middle, minutes)
			windows.Slow = baseline.SumOfLast(baseline.Slow, minutes)
			minutes = append(minutes, models.Outcomes{})
		}
		latest := reads(now)
		minutes[len(minutes)-1] = minutes[len(minutes)-1].Plus(latest)
		windows.Quick = last.Plus(latest)
		windows.Earlier = windows.Quick // as it is five seconds after the report
		last = latest
		if _, found := usual.Check(windows); found {
			return now
		}
	}
	return -1
}

func hasRaceDetector() bool {
	info, known := debug.ReadBuildInfo()
	return known && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func TestADayOfNoisySparseTrafficOnAThousandFeaturesRaisesNoAlert(t *testing.T) {
	t.Parallel()
	features := uint64(1000)
	if hasRaceDetector() { // which would take many times as long, and has nothing to find here
		features = 100
	}
	seeds := []uint64{3153, 3999} // in these a hot key meets a blip, and follows a burst
	for seed := range features {
		seeds = append(seeds, seed)
	}
	for _, seed := range seeds {
		f := newFeature(seed)
		if at := watch(perDay, func(now int) models.Outcomes { return f.next(now, 1) }); at >= 0 {
			t.Errorf("feature %d has an alert at step %d: %+v", seed, at, *f)
		}
	}
}

func TestOutagesInTheSameTrafficAreNamedInTime(t *testing.T) {
	t.Parallel()
	var quick, slow int
	for seed := range uint64(1000) {
		f := newFeature(seed)
		start := (3 + int(seed)%60) * perMinute
		fails := seed%2 == 0
		var before models.Outcomes // in the last minute
		alertAt := watch(start+7*perMinute, func(now int) models.Outcomes {
			if now >= start && fails {
				return failing(f.next(now, 1), 1)
			}
			if now >= start {
				return f.next(now, 0)
			}
			o := f.next(now, 1)
			if now >= start-perMinute && now >= max(f.hotUntil, f.burstUntil) {
				before = before.Plus(o)
			}
			return o
		})
		// An outage can begin just after a report, and the alert follows the last one by ten seconds.
		took := time.Duration(alertAt-start+1)*step + step + 10*time.Second
		// These are the rates that docs/health.md states.
		switch fruitful := before.Calls - before.EmptyCalls; {
		case fruitful >= 200:
			quick++
			if alertAt < start || took > time.Minute {
				t.Errorf("feature %d took %s: %+v %+v", seed, took, before, f)
			}
		case fruitful >= 30 && start >= 10*perMinute:
			slow++
			if alertAt < start || took > 3*time.Minute {
				t.Errorf("feature %d took %s: %+v %+v", seed, took, before, f)
			}
		}
	}
	assert.True(t, quick > 300 && slow > 80, "only %d and %d outages were tried", quick, slow)
}
