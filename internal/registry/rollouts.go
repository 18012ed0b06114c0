package registry

import (
	"context"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/fleet"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// mayRollOut is mayPublish for a later time, so it ignores the freezes and canaries of the moment.
// The [rolloutRunner] asks it several times a second, so it does not read the three tables.
func (c *call) mayRollOut(change *store.Change, edits []models.Edit) error {
	if err := c.requireApproved(change, edits); err != nil {
		return err
	}
	if err := c.RequireNotHeld(); err != nil {
		return err
	}
	verdict, err := c.judge(change, edits)
	if err != nil {
		return err
	}
	if err := verdict.refusal(nil); err != nil {
		return err
	}
	earlier, err := c.EarlierStagesOf(change)
	if err != nil {
		return err
	}
	if undone := c.knownUndone(earlier); !undone.IsZero() {
		return &models.Error{Code: models.Conflicting, Message: undone}
	}
	return conflictError(c.r.drift.conflictsWith(edits))
}

// mayStop lets anyone who owns any part of a change stop it from going out.
func (c *call) mayStop(change *store.Change) error {
	if !c.CanInAny(auth.Propose, change.Teams) {
		return c.RequireIn(auth.Propose, change.Teams)
	}
	return c.Require(auth.Propose, auth.Anywhere)
}

// canDismiss reports whether a change's rollout, which may be nil, has ended, and the actor may clear it away.
func (c *call) canDismiss(ro *state.Rollout, change *store.Change) bool {
	return ro != nil && ro.State == models.RolloutHalted && c.mayStop(change) == nil
}

// Rollouts lists the canaries and schedules, halted ones included, oldest first.
func (r *Registry) Rollouts(ctx context.Context, actor state.Actor) ([]models.Rollout, error) {
	c, err := r.read(ctx, actor)
	if err != nil {
		return nil, err
	}
	rollouts := make([]models.Rollout, len(c.Rollouts))
	for i, ro := range c.Rollouts {
		rollouts[i], err = c.describeRollout(ro)
		if err != nil {
			return nil, err
		}
		rollouts[i].CanDismiss = c.canDismiss(ro, ro.Change)
		rollouts[i].Seen = c.seenOfChange(ro.Change)
	}
	return rollouts, nil
}

// Rollout says how a change can be rolled out, and how its canary or schedule stands.
func (r *Registry) Rollout(ctx context.Context, actor state.Actor, id int64) (*models.RolloutDetail, error) {
	c, err := r.read(ctx, actor)
	if err != nil {
		return nil, err
	}
	change, edits, err := c.LoadChange(id)
	if err != nil {
		return nil, err
	}
	detail := &models.RolloutDetail{
		Routers: []models.Router{}, Stages: []models.Stage{}, NextStage: change.NextStage,
		ReloadIntervalSeconds: int64(r.fleet.ReloadInterval() / time.Second),
	}
	detail.Seen = c.seenOfChange(change)
	if !change.Status.IsOpen() {
		return detail, nil
	}
	staging, err := c.stagingOf(change, edits)
	if err != nil {
		return nil, err
	}
	detail.Stages = append(detail.Stages, staging.stages...)
	detail.StagingAdvice = staging.advice
	detail.StagingGap = staging.gap
	ro := c.RolloutOf(id)
	detail.Can, err = c.rolloutAbilities(ctx, change, edits)
	if err != nil {
		return nil, err
	}
	if ro != nil {
		described, err := c.describeRollout(ro)
		if err != nil {
			return nil, err
		}
		detail.Rollout = &described
	}
	if !ro.HasRouters() {
		return detail, nil
	}
	routers, err := r.fleet.Routers(ctx)
	if err != nil {
		return nil, err
	}
	chosen := routersOf(c.View, ro, routers)
	detail.Chosen = len(chosen)
	detail.Serving = countServing(id, chosen)
	if canary := c.CanaryOf(id); canary != nil && ro.Kind == models.RolloutCanary {
		evidence, err := r.health.JudgeCanary(c.Call, canary, chosen)
		if err != nil {
			return nil, err
		}
		detail.Evidence = &evidence
	}
	listed := fleet.RoutersWhere(chosen, new(models.RouterFilter).Matches)
	detail.Routers = fleet.FirstRouters(listed, fleet.RoutersShown)
	return detail, fleet.FillBehindSince(c.Call, detail.Routers)
}

func (c *call) rolloutAbilities(
	ctx context.Context, change *store.Change, edits []models.Edit,
) (models.RolloutAbilities, error) {
	ro := c.RolloutOf(change.ID)
	can := models.RolloutAbilities{
		Canary:   c.mayStartCanary(change, edits) == nil && c.requireNoReplayBlocker(change) == nil,
		Schedule: c.maySchedule(change, edits) == nil,
		Stop:     ro != nil && ro.State == models.RolloutActive && c.mayStop(change) == nil,
		Dismiss:  c.canDismiss(ro, change),
	}
	if !can.Canary && !can.Schedule {
		return can, nil
	}
	verdict, err := c.judge(change, edits)
	if err != nil {
		return models.RolloutAbilities{}, err
	}
	if broken := c.referenceCheck(verdict, edits).preview(ctx, nil); models.HasError(broken) {
		return models.RolloutAbilities{Stop: can.Stop, Dismiss: can.Dismiss}, nil
	}
	return can, nil
}

// rollOut runs a use case on a change's rollout, and returns how that then stands.
func (r *Registry) rollOut(
	ctx context.Context, actor state.Actor, id int64,
	work func(tx *txn, change *store.Change, edits []models.Edit) error,
) (*models.RolloutDetail, error) {
	if err := r.callAs(ctx, actor).loadAhead(id); err != nil {
		return nil, err
	}
	err := r.write(ctx, actor, func(tx *txn) error {
		change, edits, err := tx.LoadChange(id)
		if err != nil {
			return err
		}
		if err := work(tx, change, edits); err != nil {
			return err
		}
		// This comes last so that the work's own refusals, which say more, come first. The view is still the old one.
		return tx.requireSeenChange(change)
	})
	if err != nil {
		return nil, err
	}
	return r.Rollout(ctx, actor, id)
}
