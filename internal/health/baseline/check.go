package baseline

import (
	"time"

	"github.com/featreg/featreg/internal/judge"
	"github.com/featreg/featreg/models"
)

// The windows of time that are judged.
const (
	// Quick holds two of a router's reports.
	Quick = 30 * time.Second
	// Earlier is how much earlier the window ends that must confirm the quick one.
	Earlier = 5 * time.Second
	// Middle is for an item that is read too seldom for the quick window, and need not wait for the slow one.
	Middle = 2 * time.Minute
	Slow   = models.HealthWindow
)

// sudden catches an item that goes dark, and lets a blip of ten seconds pass. An item is judged some 17,000
// times a day, so chance must be ruled out by a wide margin.
func sudden() judge.Standard {
	return judge.Standard{Lost: 0.4, Failing: 0.4, Certainty: 20, LeastCalls: 10}
}

// Lasting catches smaller faults, and those of items that are seldom read.
func Lasting() judge.Standard {
	return judge.Standard{Lost: 1.0 / 3, Failing: 0.1, Certainty: 20, LeastCalls: 10}
}

// alongside needs less proof, because a fault is likely once another item of the same source has one.
func alongside() judge.Standard {
	return judge.Standard{Lost: 0.4, Failing: 0.4, Certainty: 7, LeastCalls: 10}
}

// well allows less than any of the others, so that an item near a limit does not flap.
func well() judge.Standard {
	return judge.Standard{Lost: 0.2, Failing: 0.05, Certainty: 5, LeastCalls: 10}
}

// Windows is an item's latest reads.
type Windows struct {
	Quick models.Outcomes
	// Earlier is as long as Quick. A window may hold a single report, by which a blip would look long.
	Earlier models.Outcomes
	// Middle and Slow end with the last whole minute.
	Middle, Slow models.Outcomes
}

// SumOfLast sums up the last of an item's minutes. It leaves out the failed reads of the worst one,
// because a blip during a burst can outweigh all the other minutes.
func SumOfLast(window time.Duration, minutes []models.Outcomes) (sum models.Outcomes) {
	var blip int64
	for _, minute := range minutes[max(0, len(minutes)-int(window/time.Minute)):] {
		sum = sum.Plus(minute)
		blip = max(blip, minute.Errors)
	}
	sum.Reads -= blip
	sum.Errors -= blip
	return sum
}

// Finding is an item's leaving its baseline.
type Finding struct {
	judge.Verdict
	// Reads are those that were judged, over the last Window.
	Reads  models.Outcomes
	Window time.Duration
}

// Check reports whether an item has left its baseline.
func (b Baseline) Check(w Windows) (finding Finding, found bool) {
	finding = b.compare(sudden(), w.Quick, Quick)
	if finding.Answer == judge.Worse && b.isConfirmed(finding, w) {
		return finding, true
	}
	finding = b.compare(sudden(), w.Middle, Middle)
	if finding.Answer != judge.Worse {
		finding = b.compare(Lasting(), w.Slow, Slow)
	}
	if finding.Answer != judge.Worse {
		return Finding{}, false
	}
	isOver := Lasting().Compare(b.Usual, w.Quick).Answer == judge.NotWorse
	return finding, !isOver
}

// isConfirmed tells a sudden fault from a blip that happens to fill the quick window.
func (b Baseline) isConfirmed(finding Finding, w Windows) bool {
	// A blip during a burst fails most of the reads, and still leaves more answered than usual.
	answered := float64(w.Quick.Reads - w.Quick.Errors)
	if finding.Outcome == models.ReadFailed && answered > b.PerMinute*Quick.Minutes() {
		return false
	}
	return b.compare(alongside(), w.Earlier, Quick).Answer == judge.Worse
}

// CheckAlongside is [Baseline.Check] for an item whose source has another that was just found unwell.
func (b Baseline) CheckAlongside(w Windows) (finding Finding, found bool) {
	finding = b.compare(alongside(), w.Quick, Quick)
	return finding, finding.Answer == judge.Worse
}

// IsWell reports whether some reads show that an item went as usual.
func (b Baseline) IsWell(reads models.Outcomes) bool {
	return well().Compare(b.Usual, reads).Answer == judge.NotWorse
}

// HasRecovered reports whether an item goes as usual again, and better than in its outage beyond chance.
func (b Baseline) HasRecovered(w Windows, outage models.Outcomes) bool {
	showsIt := func(reads models.Outcomes) bool {
		return b.IsWell(reads) && well().Compare(reads, outage).Answer == judge.Worse
	}
	if showsIt(w.Quick) {
		return b.IsWell(w.Earlier)
	}
	// The slow window may be mostly from before the outage, so it counts only if the quick one cannot tell.
	return well().Compare(b.Usual, w.Quick).Answer != judge.Worse && showsIt(w.Slow)
}

func (b Baseline) compare(standard judge.Standard, reads models.Outcomes, window time.Duration) Finding {
	finding := Finding{Verdict: standard.Compare(b.Usual, reads), Reads: reads, Window: window}
	if finding.Answer != judge.Worse || finding.Outcome != models.ReadMissing {
		return finding
	}
	isBurst := standard.Compare(b.Usual, b.withoutBurst(reads, window)).Answer != judge.Worse
	if isBurst || !b.findsFewer(reads, window, standard) {
		finding.Answer = judge.TooFewReads
	}
	return finding
}
