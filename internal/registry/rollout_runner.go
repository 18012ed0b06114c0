package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/replay"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// rolloutInterval is how late timed work can start.
const rolloutInterval = 250 * time.Millisecond

// errOvertaken rolls back work on a rollout that a person or another replica has dealt with meanwhile.
var errOvertaken = errors.New("the rollout has moved on")

// rolloutRunner does to rollouts what no person asks for: it publishes schedules and promotes canaries
// when their time has come, and halts those that fail.
type rolloutRunner struct{ r *Registry }

// tick does the timed work. Every replica runs it: all that it goes by is in the
// database, and each step is taken under the lock, so it survives restarts and happens once.
func (runner rolloutRunner) tick(ctx context.Context) error {
	view := runner.r.replica.View()
	if view.IsHeld() {
		return nil
	}
	active := slices.DeleteFunc(slices.Clone(view.Rollouts), func(ro *state.Rollout) bool {
		return ro.State != models.RolloutActive
	})
	slices.SortStableFunc(active, func(a, b *state.Rollout) int { return cmp.Compare(a.DueAt, b.DueAt) })
	routers, err := runner.routersFor(ctx, active)
	if err != nil {
		return fmt.Errorf("list the routers: %w", err)
	}
	// The round has one time, or a later schedule could fall due after an earlier one was passed over.
	now := runner.r.replica.Now()
	var failures []error
	for _, ro := range active {
		err := runner.advanceOrHalt(ctx, ro, routers, now)
		if err != nil && !errors.Is(err, errOvertaken) {
			failures = append(failures, fmt.Errorf("change %d: %w", ro.ChangeID, err))
		}
	}
	return errors.Join(failures...)
}

// routersFor lists the routers only if some canary is to be promoted by their reports.
func (runner rolloutRunner) routersFor(ctx context.Context, active []*state.Rollout) ([]models.Router, error) {
	for _, ro := range active {
		if ro.Kind == models.RolloutCanary && ro.PromoteAfterSeconds > 0 {
			return runner.r.fleet.Routers(ctx)
		}
	}
	return nil, nil
}

// advanceOrHalt takes a rollout's next step, and halts the rollout if that is refused, since it then needs a
// person. After a fault, such as a lost connection, the next round tries again.
func (runner rolloutRunner) advanceOrHalt(
	ctx context.Context, ro *state.Rollout, routers []models.Router, now time.Time,
) error {
	err := runner.advance(ctx, ro, routers, now)
	refusal, refused := errors.AsType[*models.Error](err)
	if !refused {
		return err
	}
	reason := refusal.Message
	if at := slices.IndexFunc(refusal.Problems, models.Problem.IsError); at >= 0 && refusal.Problems[at].Kind != "" {
		reason = refusal.Problems[at].Sentence()
	}
	return runner.r.write(ctx, state.System(), func(tx *txn) error {
		change, err := tx.changeIfStill(ro)
		if err != nil {
			return err
		}
		return tx.halt(ro, change, reason)
	})
}

// advance takes a rollout's next step, if it has one. It takes no lock otherwise.
func (runner rolloutRunner) advance(
	ctx context.Context, ro *state.Rollout, routers []models.Router, now time.Time,
) error {
	c := runner.r.callAs(ctx, state.As(ro.StartedBy))
	edits, err := c.EditsOf(ro.Change)
	if err != nil {
		return err
	}
	if err := c.mayRollOut(ro.Change, edits); err != nil {
		return err
	}
	chosen := routersOf(c.View, ro, routers)
	evidence, err := runner.abortIfWorse(ctx, ro.ChangeID, chosen)
	if err != nil || evidence.Verdict == models.CanaryWorse {
		return err
	}
	due := ro.DueAt != 0 && !now.Before(ro.DueAt.Time())
	if ro.Kind == models.RolloutCanary {
		healthy := ro.PromoteAfterSeconds > 0 && len(chosen) > 0 && countServing(ro.ChangeID, chosen) == len(chosen)
		if wasHealthy := ro.DueAt != 0; healthy != wasHealthy {
			return runner.setHealthy(ctx, ro, healthy)
		}
		// A router that crashed a moment ago is not yet silent, so each must be heard from once the time is up.
		unheard := func(router models.Router) bool { return router.LastContact.Before(ro.DueAt.Time()) }
		due = due && !slices.ContainsFunc(chosen, unheard) && frozen(c.View, ro.Change, edits, c.Now).IsZero()
		due = due && evidence.AllowsPromotion()
	}
	if !due {
		return nil
	}
	return runner.publishOrDelay(ctx, ro, edits)
}

// publishOrDelay publishes a rollout that is due, in the name of whoever started it.
func (runner rolloutRunner) publishOrDelay(ctx context.Context, ro *state.Rollout, edits []models.Edit) error {
	replaying, err := runner.r.replay.Renew(ctx, ro.Change, ro.DueAt.Time())
	if err != nil || replaying {
		return err // a later round finds the verdict
	}
	turn := publishTurn{r: runner.r, actor: state.As(ro.StartedBy), changeID: ro.ChangeID}
	_, err = turn.take(ctx, func(tx *txn) (models.Release, error) {
		change, err := tx.changeIfStill(ro)
		if err != nil {
			return models.Release{}, err
		}
		return tx.publishAsAsked(change, edits, models.Publication{Version: ro.Change.Version, Staged: ro.Staged})
	})
	if errors.Is(err, replay.ErrPending) {
		return nil
	}
	if reason, passes := passingObstacle(err); passes {
		return runner.delay(ctx, ro, reason)
	}
	return err
}

// setHealthy starts or stops a canary's healthy time.
func (runner rolloutRunner) setHealthy(ctx context.Context, ro *state.Rollout, healthy bool) error {
	return runner.r.write(ctx, state.System(), func(tx *txn) error {
		if _, err := tx.changeIfStill(ro); err != nil {
			return err
		}
		record := withoutHealthyTime(ro.Rollout)
		if healthy {
			record.DueAt = database.MillisOf(tx.Now.Add(time.Duration(ro.PromoteAfterSeconds) * time.Second))
		}
		return tx.saveRollout(record)
	})
}

// withoutHealthyTime returns a canary that is not due, and so is no longer put off either.
func withoutHealthyTime(canary store.Rollout) store.Rollout {
	canary.DueAt = 0
	canary.Reason = models.Phrase{}
	return canary
}

// changeIfStill returns a copy of a rollout's change, provided that nobody has touched the rollout
// or set a hold since it was read.
func (tx *txn) changeIfStill(ro *state.Rollout) (*store.Change, error) {
	current := tx.RolloutOf(ro.ChangeID)
	if current == nil || current.Stamp != ro.Stamp || tx.IsHeld() {
		return nil, errOvertaken
	}
	return new(*current.Change), nil
}
