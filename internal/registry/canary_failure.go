package registry

import (
	"context"
	"errors"
	"slices"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Besides a person, three things abort a canary: a router's refusal, its routers' reads, and another change's release.

// ReportRouter takes a router's report. If a canary has chosen the router, its refusal of that canary, or
// a jump in its failures, aborts it before the call returns. Anything else is accepted even while
// the database is down.
func (r *Registry) ReportRouter(ctx context.Context, actor state.Actor, sent models.RouterReport) error {
	report, err := r.fleet.Accept(ctx, actor, sent)
	if err != nil {
		return err
	}
	alarming := r.health.Count(ctx, report)
	if report.Refusal != nil {
		reason := models.Say("the router %s refused it: %s", report.Router, report.Refusal.Reason)
		return r.rollouts.failCanary(ctx, report.Canary, reason)
	}
	if !alarming {
		return nil
	}
	if err := r.rollouts.judgeAtOnce(ctx, report.Canary.Change); err != nil {
		// The timed work judges again, and the report itself was good.
		r.replica.Log().ErrorContext(ctx, "cannot judge a canary by its reads",
			"change", report.Canary.Change, "error", err)
	}
	return nil
}

// judgeAtOnce does not leave a failing canary on its routers until the next save.
func (runner rolloutRunner) judgeAtOnce(ctx context.Context, change int64) error {
	if err := runner.r.health.SaveReads(ctx); err != nil {
		return err
	}
	_, err := runner.abortIfWorse(ctx, change, nil)
	return err
}

// abortIfWorse judges a change's canary, and returns the evidence. That is zero if it has none running.
func (runner rolloutRunner) abortIfWorse(
	ctx context.Context, change int64, chosen []models.Router,
) (models.CanaryEvidence, error) {
	c := runner.r.replica.CallAs(ctx, state.System())
	canary := c.CanaryOf(change)
	if canary == nil {
		return models.CanaryEvidence{}, nil
	}
	evidence, err := runner.r.health.JudgeCanary(c, canary, chosen)
	if err != nil || evidence.Verdict != models.CanaryWorse {
		return evidence, err
	}
	return evidence, runner.failCanary(ctx, canary, evidence.Message)
}

// failCanary aborts a canary, if it is still running, because of what it did to a router.
// That voids its approvals, which were given without knowing this.
func (runner rolloutRunner) failCanary(ctx context.Context, canary *state.Canary, reason models.Message) error {
	err := runner.r.write(ctx, state.System(), func(tx *txn) error {
		running := tx.CanaryOf(canary.Change)
		if running == nil || running.Fingerprint != canary.Fingerprint {
			return errOvertaken
		}
		ro := tx.RolloutOf(canary.Change)
		change := *ro.Change
		change.Approvers = nil
		change.Status = models.InReview
		return tx.halt(ro, &change, reason)
	})
	if errors.Is(err, errOvertaken) {
		return nil
	}
	return err
}

// abortCanariesBrokenBy aborts each other change's canary that would be unsound on top of a release,
// as when the release deletes a source that the canary's new feature needs.
func (tx *txn) abortCanariesBrokenBy(release *store.Release, edits []models.Edit) error {
	others := slices.DeleteFunc(slices.Clone(tx.Canaries), func(canary *state.Canary) bool {
		return canary.Change == release.ChangeID
	})
	if len(others) == 0 {
		return nil
	}
	after := tx.Catalog.Apply(release.Revision, edits)
	for _, canary := range others {
		reason, err := tx.whyReleaseBreaks(canary, edits, after)
		if err != nil {
			return err
		}
		if reason.IsZero() {
			continue
		}
		ro := tx.RolloutOf(canary.Change)
		if err := tx.halt(ro, new(*ro.Change), reason); err != nil {
			return err
		}
	}
	return nil
}

// whyReleaseBreaks says why a canary cannot go on once edits have led to a catalog, or nothing.
func (tx *txn) whyReleaseBreaks(
	canary *state.Canary, edits []models.Edit, after *catalog.Catalog,
) (models.Message, error) {
	ro := tx.RolloutOf(canary.Change)
	if undone := undoneIn(ro.Earlier, after); !undone.IsZero() {
		return undone, nil
	}
	if item, shared := canary.SharedItem(edits); shared {
		return models.Say("release %s changed %s", after.Revision, item), nil
	}
	verdict, err := tx.judge(ro.Change, canary.Edits)
	if err != nil {
		return models.Message{}, err
	}
	if _, problem := verdict.checkPart(after, canary.Edits); problem != nil {
		return models.Say("after release %s it fails its checks: %s", after.Revision, problem.Sentence()), nil
	}
	return models.Message{}, nil
}
