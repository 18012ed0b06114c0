package judge

import "github.com/featreg/featreg/models"

// CompareKeys is for a replay, which reads the same keys both ways. Its router reads a doubtful key until timing is
// ruled out, so chance has no part in it, and one key is enough to be worse.
func CompareKeys(counts models.ReplayCounts) Answer {
	if counts.Lost+counts.Changed+counts.Failed > 0 {
		return Worse
	}
	hasValues := counts.Same > counts.Empty+counts.Moving || counts.Gained > 0
	if !hasValues || failsTooOften(counts) {
		return TooFewReads
	}
	return NotWorse
}

// failsTooOften reports whether so many keys could not be read as published that the others do not stand for them.
func failsTooOften(counts models.ReplayCounts) bool {
	healthy := models.Outcomes{Reads: int64(counts.Keys + counts.Unread)}
	actual := healthy
	actual.Errors = int64(counts.Unread)
	return SameKeys().Compare(healthy, actual).Answer != NotWorse
}
