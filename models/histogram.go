package models

import (
	"maps"
	"math"
	"slices"
	"time"
)

// Latencies counts durations by bucket. Bucket i holds those of up to 2^(i/8) microseconds, so
// counts from anywhere add up, and a quantile is at most 9% too high.
type Latencies map[int]int64

const (
	bucketsADoubling = 8
	lastLatency      = 36 * bucketsADoubling // 19 hours
)

// LatencyBucket returns the bucket of a duration.
func LatencyBucket(took time.Duration) int {
	return min(int(math.Ceil(bucketsADoubling*math.Log2(float64(max(took.Microseconds(), 1))))), lastLatency)
}

// Add adds other counts to these.
func (l *Latencies) Add(other Latencies) {
	if *l == nil {
		*l = Latencies{}
	}
	for bucket, count := range other {
		(*l)[bucket] += count
	}
}

// Count is how many durations there are.
func (l Latencies) Count() (total int64) {
	for _, count := range l {
		total += count
	}
	return total
}

// Micros returns the time within which a share of the durations ended, or 0 if there are none.
func (l Latencies) Micros(share float64) int64 {
	left := int64(math.Ceil(share * float64(l.Count())))
	for _, bucket := range slices.Sorted(maps.Keys(l)) {
		if left -= l[bucket]; left <= 0 {
			return int64(math.Exp2(float64(bucket) / bucketsADoubling))
		}
	}
	return 0
}

func (l Latencies) valid() bool {
	for bucket, count := range l {
		if bucket < 0 || bucket > lastLatency || count <= 0 || count > MaxCount {
			return false
		}
	}
	return true
}

// MaxHistogramBounds limits a reported distribution.
const MaxHistogramBounds = 63

// Histogram is a distribution of values. Each count is of the values above the bound before,
// up to and including its own. The last count has no bound.
type Histogram struct {
	Bounds []float64 `json:"bounds"`
	Counts []int64   `json:"counts"`
}

// NewHistogram returns an empty one. The bounds must rise.
func NewHistogram(bounds ...float64) Histogram {
	return Histogram{Bounds: bounds, Counts: make([]int64, len(bounds)+1)}
}

// Observe counts a value.
func (h Histogram) Observe(value float64) {
	bucket, _ := slices.BinarySearch(h.Bounds, value)
	h.Counts[bucket]++
}

// Total is how many values there are.
func (h Histogram) Total() (total int64) {
	for _, count := range h.Counts {
		total += count
	}
	return total
}

// Share is the part of the values that is in a bucket, from 0 to 1.
func (h Histogram) Share(bucket int) float64 {
	return float64(h.Counts[bucket]) / float64(max(h.Total(), 1))
}

// Comparable reports whether two histograms have the same buckets.
func (h Histogram) Comparable(other Histogram) bool { return slices.Equal(h.Bounds, other.Bounds) }

// Drift is the population stability index against a comparable baseline: 0 for the same shape,
// and by convention a large shift from 0.25.
func (h Histogram) Drift(baseline Histogram) (index float64) {
	const leastShare = 1e-4 // keeps an empty bucket from making it infinite
	for bucket := range h.Counts {
		now, then := max(h.Share(bucket), leastShare), max(baseline.Share(bucket), leastShare)
		index += (now - then) * math.Log(now/then)
	}
	return index
}

func (h Histogram) valid() bool {
	for i := 1; i < len(h.Bounds); i++ {
		if h.Bounds[i] <= h.Bounds[i-1] {
			return false
		}
	}
	return len(h.Bounds) > 0 && len(h.Bounds) <= MaxHistogramBounds && len(h.Counts) == len(h.Bounds)+1 &&
		slices.Min(h.Counts) >= 0 && slices.Max(h.Counts) <= MaxCount
}
