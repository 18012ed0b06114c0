package health

import (
	"maps"
	"math"
	"slices"

	"github.com/featreg/featreg/models"
)

// leastSample is the fewest calls, reads or values by which a threshold is judged.
const leastSample = 100

// quantileMicros returns the time within which a share of the durations ended, or 0 if there are none.
func quantileMicros(times models.Latencies, share float64) int64 {
	wanted := int64(math.Ceil(share * float64(times.Count())))
	var passed int64
	for _, bucket := range slices.Sorted(maps.Keys(times)) {
		passed += times[bucket]
		if passed >= wanted {
			return models.LatencyBound(bucket)
		}
	}
	return 0
}

// sameBuckets reports whether two histograms can be compared.
func sameBuckets(a, b models.Histogram) bool { return slices.Equal(a.Bounds, b.Bounds) }

// stabilityIndex is the population stability index of a histogram against a baseline with the same
// buckets. It is 0 for the same shape, and by convention a large shift from 0.25.
func stabilityIndex(current, baseline models.Histogram) float64 {
	const leastShare = 1e-4 // keeps an empty bucket from making it infinite
	index := 0.0
	for bucket := range current.Counts {
		now := max(current.Share(bucket), leastShare)
		then := max(baseline.Share(bucket), leastShare)
		index += (now - then) * math.Log(now/then)
	}
	return index
}
