package health

import (
	"fmt"
	"slices"

	"github.com/featreg/featreg/internal/fleet"
	"github.com/featreg/featreg/internal/health/baseline"
	"github.com/featreg/featreg/internal/health/healthstore"
	"github.com/featreg/featreg/internal/judge"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// judgedCanary is what the counts with a stamp came to.
type judgedCanary struct {
	stamp    string
	hasReads bool
	evidence models.CanaryEvidence
}

// JudgeCanary says what the reads of a running canary's routers show. It goes by the database alone,
// so every replica says the same.
func (s *Service) JudgeCanary(
	c *state.Call, canary *state.Canary, chosen []models.Router,
) (models.CanaryEvidence, error) {
	judged, err := s.canaries.scopeOf(c.View, canary).judge(c)
	if err != nil {
		return models.CanaryEvidence{}, fmt.Errorf("read the counts of the canary of change %d: %w", canary.Change, err)
	}
	countsReads := func(router models.Router) bool { return router.CountsReads }
	if len(chosen) > 0 && !judged.hasReads && !slices.ContainsFunc(chosen, countsReads) {
		return timeOnly(models.Say("its routers do not count reads, so only time is being judged")), nil
	}
	return judged.evidence, nil
}

func timeOnly(why models.Message) models.CanaryEvidence {
	return models.CanaryEvidence{Verdict: models.CanaryTimeOnly, Message: why}
}

func (scope *canaryScope) judge(c *state.Call) (*judgedCanary, error) {
	stamp, err := healthstore.CanaryStamp(c.DB, scope.run.change, scope.run.name())
	if err != nil {
		return nil, err
	}
	if last := scope.judged.Load(); last != nil && last.stamp == stamp {
		return last, nil
	}
	reads, stamp, err := loadCanaryReads(c, scope.run)
	if err != nil {
		return nil, err
	}
	judged := &judgedCanary{stamp: stamp, hasReads: len(reads.own) > 0, evidence: scope.evidenceOf(reads)}
	scope.judged.Store(judged)
	return judged, nil
}

func (scope *canaryScope) evidenceOf(reads canaryReads) models.CanaryEvidence {
	for _, ref := range scope.items {
		if verdict, byOthers := reads.compare(ref); verdict.Answer == judge.Worse {
			return models.CanaryEvidence{Verdict: models.CanaryWorse, Message: describeCanary(ref, verdict, byOthers)}
		}
	}
	var waitingFor []trial
	var total int64
	for _, trial := range scope.trials {
		cleared, count := reads.clear(trial)
		total += count
		if !cleared {
			waitingFor = append(waitingFor, trial)
		}
	}
	switch {
	case len(waitingFor) > 0:
		return models.CanaryEvidence{Verdict: models.CanaryWaiting, Message: reads.describeWait(waitingFor)}
	case len(scope.trials) == 0:
		return timeOnly(models.Say("it adds or alters nothing that could be read, so only time is being judged"))
	}
	isRegistration := func(t trial) bool { return t.item.Kind == models.Registration }
	if at := slices.IndexFunc(scope.trials, isRegistration); at >= 0 && !reads.byRegistration {
		// Its feature's reads can show a wrong key, but no failed conversion, nor that it was read at all.
		return timeOnly(models.Say("its routers count reads by feature alone, so only time is being judged for %s",
			scope.trials[at].item))
	}
	why := models.Say("its routers have made %s reads of what it changes, and they are no worse", total)
	return models.CanaryEvidence{Verdict: models.CanaryNotWorse, Message: why}
}

// compare judges an item against the other routers over the same minutes. If those have not read it enough,
// it goes by the time before the canary. With neither it goes by failures alone, as any miss rate can be normal.
func (r canaryReads) compare(ref models.Ref) (verdict judge.Verdict, byOthers bool) {
	standard := judge.SameMinutes()
	own := r.own[ref]
	standard.FailuresOnly = ref.Kind == models.FeatureSet // a member that it gains may be sparse
	if others := r.others[ref]; others.Calls >= standard.LeastCalls {
		return standard.Compare(others, own), true
	}
	if earlier := r.earlier[ref]; earlier.Calls >= standard.LeastCalls {
		standard.Lost = baseline.Lasting().Lost // the users differ more between two times than between routers
		return standard.Compare(earlier, own), false
	}
	return standard.Compare(judge.NeverFailing(own.Reads), own), false
}

// witnesses are the items whose reads speak for an edited one. Routers that see no registrations can only
// speak for one by its feature.
func (r canaryReads) witnesses(t trial) []models.Ref {
	if t.item.Kind == models.FeatureSet || t.item.Kind == models.Registration && r.byRegistration {
		return []models.Ref{t.item}
	}
	return t.features
}

// clear reports whether most of an edited item's reads are of witnesses that find values and are no worse.
// A source always has some features that are seldom read, so it cannot wait for all.
func (r canaryReads) clear(t trial) (cleared bool, reads int64) {
	var good int64
	for _, ref := range r.witnesses(t) {
		own := r.own[ref]
		if own.Found() == 0 && r.others[ref].Reads > 0 && r.others[ref].Found() == 0 {
			continue // it is empty everywhere, so it says nothing
		}
		reads += own.Reads
		if verdict, _ := r.compare(ref); verdict.Answer == judge.NotWorse && own.Found() > 0 {
			good += own.Reads
		}
	}
	return good > 0 && 2*good >= reads, reads
}

func (r canaryReads) describeWait(trials []trial) models.Message {
	first := trials[0]
	var own models.Outcomes
	for _, ref := range r.witnesses(first) {
		own = own.Plus(r.own[ref])
	}
	why := models.Say("it is waiting for more reads of %s; %s are too few to tell", first.item, own.Reads)
	if own.Reads == 0 {
		why = models.Say("it is waiting for reads of %s; its routers have made none", first.item)
	} else if own.Found() == 0 {
		why = models.Say("it is waiting for a value of %s; %s reads have found none", first.item, own.Reads)
	}
	if len(trials) > 1 {
		return models.Say("%s (and %s more)", why, len(trials)-1)
	}
	return why
}

func describeCanary(ref models.Ref, verdict judge.Verdict, byOthers bool) models.Message {
	jump := describeJump(ref, verdict.Outcome, verdict.Before, verdict.After)
	if !byOthers {
		return jump
	}
	return models.Say("%s, compared with the other routers over the same minutes", jump)
}

// describeJump says how an item's reads have got worse.
func describeJump(ref models.Ref, outcome models.ReadOutcome, before, after float64) models.Message {
	from, to := wholePercent(before), wholePercent(after)
	if outcome == models.ReadMissing && after-before < 0.05 { // a sparse feature
		from, to = percent(before), percent(after)
	}
	switch outcome {
	case models.ReadFailed:
		return models.Say("the error rate of %s jumped from %s to %s", ref, from, to)
	case models.ReadUnconvertible:
		return models.Say("the rate of failed conversions of %s jumped from %s to %s", ref, from, to)
	}
	return models.Say("the miss rate of %s jumped from %s to %s", ref, from, to)
}

func wholePercent(rate float64) string { return fmt.Sprintf("%.0f%%", 100*rate) }

// failsUnderCanary reports whether one report alone shows failures in what its router's canary changes.
func (s *Service) failsUnderCanary(report fleet.Report) bool {
	if report.Side != fleet.WithCanary || report.Counts == nil {
		return false
	}
	scope := s.canaries.scopeOf(report.View, report.Canary)
	anyFails := func(kind models.Kind, rows []models.ItemCounts) bool {
		return slices.ContainsFunc(rows, func(row models.ItemCounts) bool {
			if row.Errors+row.Unconvertible == 0 || !scope.has[models.Ref{Kind: kind, ID: row.ID}] {
				return false
			}
			return judge.SameMinutes().Compare(judge.NeverFailing(row.Reads), row.Outcomes).Answer == judge.Worse
		})
	}
	return anyFails(models.Feature, report.Counts.Features) ||
		anyFails(models.Registration, report.Counts.Registrations)
}
