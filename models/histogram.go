package models

import (
	"math"
	"slices"
	"time"
)

// Latencies counts durations by bucket. Bucket i holds those of up to 2^(i/8) microseconds, so
// counts from anywhere add up, and a quantile is at most 9% too high.
type Latencies map[int]int64

const (
	bucketsPerDoubling = 8
	lastLatencyBucket  = 36 * bucketsPerDoubling // 19 hours
)

// LatencyBucket returns the bucket of a duration.
func LatencyBucket(took time.Duration) int {
	micros := float64(max(took.Microseconds(), 1))
	bucket := int(math.Ceil(bucketsPerDoubling * math.Log2(micros)))
	return min(bucket, lastLatencyBucket)
}

// LatencyBound is the inverse of [LatencyBucket]: the longest duration in a bucket, in microseconds.
func LatencyBound(bucket int) int64 { return int64(math.Exp2(float64(bucket) / bucketsPerDoubling)) }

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

func (l Latencies) valid() bool {
	for bucket, count := range l {
		if bucket < 0 || bucket > lastLatencyBucket || count <= 0 || count > MaxCount {
			return false
		}
	}
	return true
}

// maxHistogramBounds limits a reported distribution.
const maxHistogramBounds = 63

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

func (h Histogram) valid() bool {
	if len(h.Bounds) == 0 || len(h.Bounds) > maxHistogramBounds || len(h.Counts) != len(h.Bounds)+1 {
		return false
	}
	for i := 1; i < len(h.Bounds); i++ {
		if h.Bounds[i] <= h.Bounds[i-1] {
			return false
		}
	}
	return slices.Min(h.Counts) >= 0 && slices.Max(h.Counts) <= MaxCount
}
