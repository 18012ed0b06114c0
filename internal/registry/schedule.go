package registry

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// rolloutInterval is how late timed work can start.
const rolloutInterval = 250 * time.Millisecond

// errOvertaken rolls back work on a rollout that a person or another replica has dealt with meanwhile.
var errOvertaken = errors.New("the rollout has moved on")

func (c *call) maySchedule(change *store.Change, edits []models.Edit) error {
	err := c.mayRollOut(change, edits)
	if err == nil && c.rollout(change.ID).isActive(models.RolloutCanary) {
		return models.Refuse(models.Conflicting, "change %s is in a canary; promote or abort that first", change.ID)
	}
	return err
}

// Schedule has an approved change published at a time, in place of any that was set before.
func (r *Registry) Schedule(ctx context.Context, actor Actor, id int64, request models.NewSchedule) (*models.RolloutDetail, error) {
	return r.rollOut(ctx, actor, id, func(tx *txn, change *store.Change, edits []models.Edit) error {
		if err := tx.maySchedule(change, edits); err != nil {
			return err
		}
		if err := requireVersion(change, cmp.Or(request.Version, change.Version)); err != nil {
			return err
		}
		if err := tx.checkStaging(change, edits, request.Staged); err != nil {
			return err
		}
		if ahead := request.At.Sub(tx.now); ahead <= 0 || ahead > models.MaxScheduleAhead {
			return models.RefuseField("at", "the time must be in the future, and within a year")
		}
		if frozen := tx.frozen(change, edits, request.At); !frozen.IsZero() {
			return models.RefuseField("at", "%s", frozen)
		}
		return tx.schedule(change, request.At, request.Staged, tx.runningCanary(id))
	})
}

// schedule takes over the routers of a running canary, which may be nil, so that they keep what they serve.
func (tx *txn) schedule(change *store.Change, at time.Time, staged bool, canary *rollout) error {
	record := store.Rollout{
		ChangeID: change.ID, Kind: models.RolloutSchedule, State: models.RolloutActive, StartedBy: tx.actor.Name,
		StartedAt: database.MillisOf(tx.now), DueAt: database.MillisOf(at), Staged: staged,
	}
	if canary != nil {
		record.Audience = canary.Audience
		record.StartedAt = canary.StartedAt // it keeps its routers from younger canaries
	}
	if err := tx.saveRollout(record); err != nil {
		return err
	}
	return tx.record(change, models.EventScheduled, at.UTC().Format(time.RFC3339))
}

// Unschedule cancels a change's schedule, or clears a suspended one. The change stays approved.
func (r *Registry) Unschedule(ctx context.Context, actor Actor, id int64) (*models.RolloutDetail, error) {
	return r.rollOut(ctx, actor, id, func(tx *txn, change *store.Change, _ []models.Edit) error {
		if err := tx.mayStop(change); err != nil {
			return err
		}
		if ro := tx.rollout(id); ro == nil || ro.Kind != models.RolloutSchedule {
			return models.Refuse(models.Conflicting, "change %s is not scheduled", id)
		}
		if err := tx.deleteRollout(id); err != nil {
			return err
		}
		return tx.record(change, models.EventUnscheduled, "")
	})
}

// runRollouts does the timed work. Every replica runs it: all that it goes by is in the
// database, and each step is taken under the lock, so it survives restarts and happens once.
func (r *Registry) runRollouts(ctx context.Context) (err error) {
	v := r.view.Load()
	if v.isHeld() {
		return nil
	}
	var routers []models.Router
	if slices.ContainsFunc(v.rollouts, func(ro *rollout) bool { return ro.isActive(models.RolloutCanary) && ro.PromoteAfterSeconds > 0 }) {
		if routers, err = r.routers(ctx); err != nil {
			return err
		}
	}
	active := slices.DeleteFunc(slices.Clone(v.rollouts), func(ro *rollout) bool { return ro.State != models.RolloutActive })
	slices.SortStableFunc(active, func(a, b *rollout) int { return cmp.Compare(a.DueAt, b.DueAt) })
	now := r.Now() // one for the round, or a later schedule could fall due after an earlier one was passed over
	for _, ro := range active {
		if failure := r.advanceOrHalt(ctx, ro, routers, now); !errors.Is(failure, errOvertaken) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// advanceOrHalt halts a rollout that is refused. After a fault, such as a lost connection, the next round tries again.
func (r *Registry) advanceOrHalt(ctx context.Context, ro *rollout, routers []models.Router, now time.Time) error {
	err := r.advance(ctx, ro, routers, now)
	refusal, refused := errors.AsType[*models.Error](err)
	if refused && database.IsLockTimeout(err) {
		return r.delay(ctx, ro, refusal.Message)
	}
	if !refused || refusal.Code == models.Unavailable {
		return err
	}
	reason := refusal.Message
	if at := slices.IndexFunc(refusal.Problems, models.Problem.IsError); at >= 0 && refusal.Problems[at].Kind != "" {
		reason = refusal.Problems[at].Sentence()
	}
	return r.write(ctx, system(), func(tx *txn) error {
		change, err := tx.changeIfStill(ro)
		if err != nil {
			return err
		}
		return tx.halt(ro, change, reason)
	})
}

// advance takes a rollout's next step, if it has one. It takes no lock otherwise.
func (r *Registry) advance(ctx context.Context, ro *rollout, routers []models.Router, now time.Time) error {
	c := r.callAs(ctx, As(ro.StartedBy))
	edits, err := c.editsOf(ro.change)
	if err == nil {
		err = c.mayRollOut(ro.change, edits)
	}
	if err != nil {
		return err
	}
	due := ro.DueAt != 0 && !now.Before(ro.DueAt.Time())
	if ro.Kind == models.RolloutCanary {
		chosen := c.routersOf(ro, routers)
		healthy := ro.PromoteAfterSeconds > 0 && len(chosen) > 0 && countServing(ro.ChangeID, chosen) == len(chosen)
		if healthy != (ro.DueAt != 0) {
			return r.setHealthy(ctx, ro, healthy)
		}
		// A router that crashed a moment ago is not yet silent, so each must be heard from once the time is up.
		unheard := func(router models.Router) bool { return router.LastContact.Before(ro.DueAt.Time()) }
		due = due && !slices.ContainsFunc(chosen, unheard) && c.frozen(ro.change, edits, c.now).IsZero()
	}
	if !due {
		return nil
	}
	_, err = r.publishing(ctx, c.actor, ro.ChangeID, func(tx *txn) (models.Release, error) {
		change, err := tx.changeIfStill(ro)
		if err != nil {
			return models.Release{}, err
		}
		return tx.publishAsAsked(change, edits, models.Publication{Version: ro.change.Version, Staged: ro.Staged})
	})
	return err
}

// setHealthy starts or stops a canary's healthy time.
func (r *Registry) setHealthy(ctx context.Context, ro *rollout, healthy bool) error {
	return r.write(ctx, system(), func(tx *txn) error {
		if _, err := tx.changeIfStill(ro); err != nil {
			return err
		}
		record := ro.Rollout
		if record.DueAt = 0; healthy {
			record.DueAt = database.MillisOf(tx.now.Add(time.Duration(ro.PromoteAfterSeconds) * time.Second))
		}
		return tx.saveRollout(record)
	})
}

// changeIfStill returns a copy of a rollout's change, provided that nobody has touched the rollout
// or set a hold since it was read.
func (tx *txn) changeIfStill(ro *rollout) (*store.Change, error) {
	current := tx.rollout(ro.ChangeID)
	if current == nil || current.Stamp != ro.Stamp || tx.isHeld() {
		return nil, errOvertaken
	}
	return new(*current.change), nil
}
