// Package baseline works out how an item's reads usually go, and whether they have left that. It does no I/O.
package baseline

import (
	"math"
	"slices"
	"time"

	"github.com/featreg/featreg/internal/judge"
	"github.com/featreg/featreg/models"
)

// Minutes is how much of an item's past its baseline comes from.
const Minutes = 30

// Baseline is how an item's reads usually go. The zero value has too few reads to judge anything by.
type Baseline struct {
	Usual models.Outcomes `json:"usual"`
	// PerMinute is its usual number of reads.
	PerMinute float64 `json:"per_minute"`
	// QuietFound is how many values it finds in a quiet minute, and QuietCalls how many calls find one then.
	QuietFound float64 `json:"quiet_found"`
	QuietCalls float64 `json:"quiet_calls"`
	// Assumed is set if it has too little past to go by.
	Assumed bool `json:"assumed,omitempty"`
}

// OrAssumed replaces a baseline with too few reads, so that an item which fails from its first read is named.
func (b Baseline) OrAssumed() Baseline {
	if b.Usual.Calls >= sudden().LeastCalls {
		return b
	}
	return Baseline{Usual: judge.NeverFailing(0), Assumed: true}
}

// Of takes an item's minutes, the oldest first. It pools the ordinary ones, so that a burst, a hot key or a
// short outage does not become usual.
func Of(minutes []models.Outcomes) Baseline {
	read := make([]*models.Outcomes, 0, Minutes)
	for i := range minutes {
		if minutes[i].Reads > 0 {
			read = append(read, &minutes[i])
		}
	}
	if len(read) == 0 {
		return Baseline{}
	}
	whole := read
	if len(read) > 1 {
		whole = read[1:] // the reads may have begun in the middle of the first
	}
	b := Baseline{
		PerMinute:  quantile(whole, volume, median),
		QuietFound: quantile(whole, valuesFound, lowerQuartile),
		QuietCalls: quantile(whole, fruitfulCalls, lowerQuartile),
	}
	// A hot key that has a value shows in how many calls find one, or else in the share of values found.
	mostFruitful := 2*b.QuietCalls + 5
	isHot := func(minute *models.Outcomes) bool { return fruitfulCalls(minute) > mostFruitful }
	read = slices.DeleteFunc(read, isHot)
	usualShare := quantile(read, foundShare, median)
	for _, minute := range read {
		if isNear(minute, usualShare) {
			b.Usual = b.Usual.Plus(*minute)
		}
	}
	return b
}

func volume(minute *models.Outcomes) float64        { return float64(minute.Reads) }
func valuesFound(minute *models.Outcomes) float64   { return float64(minute.Found()) }
func fruitfulCalls(minute *models.Outcomes) float64 { return float64(minute.Calls - minute.EmptyCalls) }
func foundShare(minute *models.Outcomes) float64    { return minute.Share(minute.Found()) }

const (
	lowerQuartile = 0.25
	median        = 0.5
)

// quantile returns the value that a share of the minutes lie below.
func quantile(minutes []*models.Outcomes, measure func(*models.Outcomes) float64, share float64) float64 {
	values := make([]float64, 0, Minutes)
	for _, minute := range minutes {
		values = append(values, measure(minute))
	}
	slices.Sort(values)
	return values[int(float64(len(values)-1)*share)]
}

// isNear reports whether a minute found about a share of its values, as far as its few calls can tell.
func isNear(minute *models.Outcomes, share float64) bool {
	calls := float64(minute.Calls)
	expected := share * calls
	chance := 3*math.Sqrt(expected*(1-share)) + 3
	return math.Abs(foundShare(minute)*calls-expected) <= expected/5+chance
}

// withoutBurst drops the misses that exceed the usual traffic. In an outage fewer values are found. When
// a crawler or one hot key only adds misses, as many are found as ever.
func (b Baseline) withoutBurst(reads models.Outcomes, over time.Duration) models.Outcomes {
	const burst = 1.25
	// Only misses are in question here.
	reads.Reads -= reads.Errors
	reads.Errors, reads.Unconvertible = 0, 0
	allowed := b.PerMinute * over.Minutes()
	if float64(reads.Reads) > burst*allowed {
		allowed /= 2 // the burst may hide a lull in the rest of the traffic
	}
	surplus := min(reads.Misses, reads.Reads-int64(allowed))
	if surplus <= 0 {
		return reads
	}
	calls := int64(float64(reads.Calls) * reads.Share(reads.Reads-surplus))
	reads.EmptyCalls = max(0, reads.EmptyCalls-(reads.Calls-calls))
	reads.Calls = max(calls, 1)
	reads.Reads -= surplus
	reads.Misses -= surplus
	return reads
}

// findsFewer reports whether some reads found fewer values than a lull in the traffic explains. Their share of
// misses cannot tell that, since a hot key may have taken the place of the calls that did not come.
func (b Baseline) findsFewer(reads models.Outcomes, over time.Duration, standard judge.Standard) bool {
	found := float64(reads.Found() + reads.Unconvertible)
	if found == 0 {
		return true
	}
	answered := 1 - reads.Share(reads.Errors)
	minutes := over.Minutes() * answered * (1 - standard.Lost/2) // traffic drifts by itself
	kept := found / (b.QuietFound * minutes)
	if kept >= 1 {
		return false
	}
	// This is the log-likelihood ratio of a Poisson count. It only confirms a finding, so less certainty will do.
	evidence := b.QuietCalls * minutes * (1 - kept + kept*math.Log(kept))
	return evidence >= standard.Certainty/4
}
