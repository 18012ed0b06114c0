// Package judge says whether some reads went worse than others. Replays, canaries and alerts all ask it.
package judge

import (
	"math"

	"github.com/featreg/featreg/models"
)

// Answer is what a comparison comes to.
type Answer int

// The answers. The zero value is the one that claims nothing.
const (
	TooFewReads Answer = iota
	NotWorse
	Worse
)

// Verdict is an answer, with what it rests on if that is [Worse].
type Verdict struct {
	Answer Answer
	// Outcome is the one that became more common: missing, failed or unconvertible.
	Outcome models.ReadOutcome
	// Before and After are its shares of the reads, from 0 to 1.
	Before, After float64
}

// Standard says how large and how certain a difference must be. With millions of reads every difference
// is certain, so size matters as much.
type Standard struct {
	// Lost is the share of the values that were found before, which must now be missing. It is relative, so a
	// sparse feature that goes dark counts as much as a full one.
	Lost float64
	// Failing is by how much the share of reads that fail, or cannot be converted, must have risen.
	Failing float64
	// Certainty is the natural logarithm of the odds against chance.
	Certainty float64
	// LeastCalls is the smallest sample, on either side, that says anything.
	LeastCalls int64
	// FailuresOnly lets any number of misses pass.
	FailuresOnly bool
}

// SameKeys is the standard for a few hundred reads, each of another key. [CompareKeys] uses it.
func SameKeys() Standard { return Standard{Lost: 0.02, Failing: 0.02, Certainty: 3, LeastCalls: 20} }

// SameMinutes is the standard of a canary, whose routers serve other users at the same time.
func SameMinutes() Standard { return Standard{Lost: 0.2, Failing: 0.1, Certainty: 14, LeastCalls: 20} }

// NeverFailing stands in for a "before" where there is none. Any miss rate can be normal, but failures are not,
// so all of its reads miss. It is a large sample, of at least some reads.
func NeverFailing(reads int64) models.Outcomes {
	size := max(reads, 1000)
	return models.Outcomes{Reads: size, Misses: size}
}

// Compare says whether after is worse than before. A difference that is large enough, but could be chance,
// is [TooFewReads]: it neither blames nor clears.
func (s Standard) Compare(before, after models.Outcomes) Verdict {
	if min(sampleSize(before), sampleSize(after)) < float64(s.LeastCalls) {
		return Verdict{Answer: TooFewReads}
	}
	checks := [...]struct {
		outcome       models.ReadOutcome
		answer        Answer
		before, after int64
	}{
		{
			outcome: models.ReadFailed,
			answer:  s.compareErrors(before, after),
			before:  before.Errors,
			after:   after.Errors,
		},
		{
			outcome: models.ReadUnconvertible,
			answer:  s.compareConversions(before, after),
			before:  before.Unconvertible,
			after:   after.Unconvertible,
		},
		{
			outcome: models.ReadMissing,
			answer:  s.compareMisses(before, after),
			before:  before.Misses,
			after:   after.Misses,
		},
	}
	verdict := Verdict{Answer: NotWorse}
	for _, check := range checks {
		if check.answer == Worse {
			from, to := before.Share(check.before), after.Share(check.after)
			return Verdict{Answer: Worse, Outcome: check.outcome, Before: from, After: to}
		}
		if check.answer == TooFewReads {
			verdict.Answer = TooFewReads
		}
	}
	return verdict
}

// sampleSize counts calls, not reads, because the reads of one call fail together, and often miss together.
func sampleSize(o models.Outcomes) float64 {
	if o.Calls == 0 {
		return float64(o.Reads)
	}
	return float64(min(o.Calls, o.Reads))
}

// sample is how often something happened in some number of independent tries.
type sample struct{ share, size float64 }

// sampleOf is the share that a count has among some of the reads.
func sampleOf(o models.Outcomes, count, among int64) sample {
	if among <= 0 {
		return sample{}
	}
	// A call may hold just one of those reads, so there are as many tries as there are calls or reads, at most.
	return sample{share: float64(count) / float64(among), size: min(sampleSize(o), float64(among))}
}

func (s Standard) compareErrors(before, after models.Outcomes) Answer {
	return s.compareRise(sampleOf(before, before.Errors, before.Reads), sampleOf(after, after.Errors, after.Reads))
}

// compareConversions goes by the values that the store had, or a sparse feature could never fail enough.
func (s Standard) compareConversions(before, after models.Outcomes) Answer {
	was := sampleOf(before, before.Unconvertible, before.Found()+before.Unconvertible)
	if was.size == 0 { // nothing was there to convert, so any failure is new
		was.size = sampleSize(before)
	}
	return s.compareRise(was, sampleOf(after, after.Unconvertible, after.Found()+after.Unconvertible))
}

func (s Standard) compareRise(before, after sample) Answer {
	if after.share-before.share < s.Failing {
		return NotWorse
	}
	// Real traffic drifts by itself, so only what exceeds half of the limit counts as evidence.
	before.share += s.Failing / 2
	if evidence(before, after) < s.Certainty {
		return TooFewReads
	}
	return Worse
}

// compareMisses goes by the reads that the store answered.
func (s Standard) compareMisses(before, after models.Outcomes) Answer {
	had := sampleOf(before, before.Found()+before.Unconvertible, before.Reads-before.Errors)
	has := sampleOf(after, after.Found()+after.Unconvertible, after.Reads-after.Errors)
	if s.FailuresOnly || had.share == 0 || has.size == 0 || has.share > had.share*(1-s.Lost) {
		return NotWorse
	}
	had.share *= 1 - s.Lost/2
	if evidence(had, has) < s.Certainty && s.evidenceOfEmptyCalls(before, after) < s.Certainty {
		return TooFewReads
	}
	return Worse
}

// evidenceOfEmptyCalls makes up for counting a large batch as one try: a batch of a sparse feature
// nearly always finds something, so a few that find nothing say a lot.
func (s Standard) evidenceOfEmptyCalls(before, after models.Outcomes) float64 {
	if before.Calls == 0 || after.Calls == 0 || after.Errors > 0 || after.Unconvertible > 0 {
		return 0
	}
	if after.Reads/after.Calls < before.Reads/before.Calls/2 { // smaller batches are empty more often anyway
		return 0
	}
	fruitful := func(o models.Outcomes) sample {
		return sample{share: 1 - float64(o.EmptyCalls)/float64(o.Calls), size: float64(o.Calls)}
	}
	had, has := fruitful(before), fruitful(after)
	had.share *= 1 - s.Lost/2
	if has.share >= had.share {
		return 0
	}
	return evidence(had, has)
}

// evidence is the log-likelihood ratio of two samples having shares of their own, against having the same.
func evidence(a, b sample) float64 {
	pooled := (a.share*a.size + b.share*b.size) / (a.size + b.size)
	return a.size*divergence(a.share, pooled) + b.size*divergence(b.share, pooled)
}

// divergence is that of Kullback and Leibler, between two coins.
func divergence(p, q float64) float64 {
	sum := 0.0
	if p > 0 {
		sum += p * math.Log(p/q)
	}
	if p < 1 {
		sum += (1 - p) * math.Log((1-p)/(1-q))
	}
	return sum
}
