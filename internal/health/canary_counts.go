package health

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/health/baseline"
	"github.com/featreg/featreg/internal/health/healthstore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// maxCanaryItems bounds the items that are counted for a canary, so that its row fits a statement.
const maxCanaryItems = 30_000

// canaryRun is one start of a change's canary.
type canaryRun struct {
	change      int64
	fingerprint string
	startedAt   database.Millis
}

func runOf(v *state.View, canary *state.Canary) canaryRun {
	startedAt := v.RolloutOf(canary.Change).StartedAt
	return canaryRun{change: canary.Change, fingerprint: canary.Fingerprint, startedAt: startedAt}
}

func (r canaryRun) name() string { return fmt.Sprintf("%d %s", r.startedAt, r.fingerprint) }

// canaryReads is what a canary is judged by. The fields are those of [healthstore.CanaryCounts].
type canaryReads struct {
	own, others, earlier healthstore.Reads
	byRegistration       bool
}

func newCanaryReads() *canaryReads {
	return &canaryReads{own: healthstore.Reads{}, others: healthstore.Reads{}, earlier: healthstore.Reads{}}
}

// addEarlier takes a chosen router's last reads from before the canary. It leaves out the items that
// failed, since the canary may already have been the cause.
func (r *canaryReads) addEarlier(reads healthstore.Reads) {
	for ref, outcomes := range reads {
		if outcomes.Errors+outcomes.Unconvertible == 0 {
			r.earlier.Add(ref, outcomes)
		}
	}
}

// BeginCanary stores what was read before a change's canary, which has just started. Should it fail, the
// next save does that.
func (s *Service) BeginCanary(ctx context.Context, change int64) error {
	v := s.replica.View()
	canary := v.CanaryOf(change)
	if canary == nil {
		return nil
	}
	return s.saveCanaries(ctx, map[canaryRun]*canaryReads{runOf(v, canary): newCanaryReads()})
}

// loadCanaryReads returns empty sums, and no stamp, for a run that has no counts yet.
func loadCanaryReads(c *state.Call, run canaryRun) (reads canaryReads, stamp string, err error) {
	stored, err := healthstore.FindCanaryCounts(c.DB, run.change, run.name())
	if err != nil {
		return reads, "", err
	}
	if stored == nil {
		stored = &healthstore.CanaryCounts{}
	}
	reads.byRegistration = stored.ByRegistration
	if reads.own, err = healthstore.Packed(stored.Own).Unpack(); err != nil {
		return reads, "", err
	}
	if reads.others, err = healthstore.Packed(stored.Others).Unpack(); err != nil {
		return reads, "", err
	}
	reads.earlier, err = healthstore.Packed(stored.Earlier).Unpack()
	return reads, stored.Stamp, err
}

// saveCanaries adds this replica's counts to those that all replicas judge by.
func (s *Service) saveCanaries(ctx context.Context, unsaved map[canaryRun]*canaryReads) error {
	for run, more := range unsaved {
		c := s.replica.CallAs(ctx, state.System())
		canary := c.CanaryOf(run.change)
		if canary == nil || runOf(c.View, canary) != run {
			continue
		}
		scope := s.canaries.scopeOf(c.View, canary)
		earlier, err := earlierIfFirst(c, run, scope)
		if err != nil {
			return fmt.Errorf("read what was read before the canary of change %d: %w", run.change, err)
		}
		add := func(tx *state.Tx) error { return addToCanary(tx, scope, more, earlier) }
		if err := s.replica.Write(ctx, state.System(), add); err != nil {
			return fmt.Errorf("save the reads of the canary of change %d: %w", run.change, err)
		}
	}
	return nil
}

// earlierIfFirst returns the reads of the minutes before a canary, unless they are stored with it already.
func earlierIfFirst(c *state.Call, run canaryRun, scope *canaryScope) (healthstore.Reads, error) {
	stamp, err := healthstore.CanaryStamp(c.DB, run.change, run.name())
	if err != nil || stamp != "" {
		return nil, err
	}
	started := run.startedAt.Time()
	earlier := healthstore.Reads{}
	add := func(at time.Time, ref models.Ref, outcomes models.Outcomes) {
		if !at.After(started) && scope.admits(earlier, ref) {
			earlier.Add(ref, outcomes)
		}
	}
	from := started.Add(-baseline.Minutes * time.Minute)
	if err := healthstore.EachRead(c.DB, healthstore.Minute, shardsOf(scope.items), from, add); err != nil {
		return nil, err
	}
	return earlier, nil
}

// addToCanary takes earlier only if it is the first to store the run.
func addToCanary(tx *state.Tx, scope *canaryScope, more *canaryReads, earlier healthstore.Reads) error {
	run := scope.run
	if canary := tx.CanaryOf(run.change); canary == nil || runOf(tx.View, canary) != run {
		tx.Quietly()
		return nil
	}
	sum, stamp, err := loadCanaryReads(tx.Call, run)
	if err != nil {
		return err
	}
	verdict := scope.evidenceOf(sum).Verdict
	if stamp == "" {
		scope.add(sum.earlier, earlier)
	}
	scope.add(sum.earlier, more.earlier)
	scope.add(sum.own, more.own)
	scope.add(sum.others, more.others)
	sum.byRegistration = sum.byRegistration || more.byRegistration
	if scope.evidenceOf(sum).Verdict == verdict { // open pages follow only a change of verdict
		tx.Quietly()
	}
	return healthstore.SaveCanaryCounts(tx.DB, healthstore.CanaryCounts{
		ChangeID:       run.change,
		Run:            run.name(),
		ByRegistration: sum.byRegistration,
		Own:            sum.own.Pack(),
		Others:         sum.others.Pack(),
		Earlier:        sum.earlier.Pack(),
	})
}

// forgetEndedCanaries takes the lock only if there is something to forget.
func (s *Service) forgetEndedCanaries(ctx context.Context, c *state.Call) error {
	s.canaries.forgetEnded(c.View)
	changes, err := healthstore.CountedCanaries(c.DB)
	if err != nil {
		return fmt.Errorf("list the canaries that have counts: %w", err)
	}
	ended := slices.DeleteFunc(changes, func(change int64) bool { return c.CanaryOf(change) != nil })
	if len(ended) == 0 {
		return nil
	}
	return s.replica.Write(ctx, state.System(), func(tx *state.Tx) error {
		tx.Quietly()
		for _, change := range ended {
			if tx.CanaryOf(change) != nil {
				continue
			}
			if err := healthstore.DeleteCanaryCounts(tx.DB, change); err != nil {
				return fmt.Errorf("forget the counts of the canary of change %d: %w", change, err)
			}
		}
		return nil
	})
}
