package registry

import (
	"context"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/fleet"
	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

func (tx *txn) saveRollout(record store.Rollout) error {
	tx.TimetableChanged()
	return store.SaveRollout(tx.DB, record)
}

func (tx *txn) deleteRollout(change int64) error {
	tx.TimetableChanged()
	return store.DeleteRollout(tx.DB, change)
}

// halt aborts a canary or suspends a schedule, and tells people why.
func (tx *txn) halt(ro *state.Rollout, change *store.Change, reason models.Message) error {
	event, topic := models.EventSuspended, models.TopicScheduleSuspended
	if ro.Kind == models.RolloutCanary {
		event, topic = models.EventCanaryAborted, models.TopicCanaryAborted
	}
	record := ro.Rollout
	record.State, record.Reason = models.RolloutHalted, reason.Phrase()
	if err := tx.saveRollout(record); err != nil {
		return err
	}
	if err := tx.record(change, event, models.Clip(record.Reason.Message().String(), models.MaxCommentChars)); err != nil {
		return err
	}
	return notify.EnqueueForChange(tx.Call, change, topic, reason)
}

// keepRolloutTrue follows each event of a change. A rollout is of one approved version, so it ends with that.
func (tx *txn) keepRolloutTrue(change *store.Change, event models.EventType) error {
	ro := tx.RolloutOf(change.ID)
	if ro == nil {
		return nil
	}
	var why models.Message
	switch event {
	case models.EventApproved, models.EventSubmitted:
		tx.TimetableChanged() // the view holds a copy of the change
		return nil
	case models.EventPublished, models.EventEmergency:
		return tx.deleteRollout(change.ID)
	case models.EventEdited, models.EventRebased:
		why = models.Say("the change was edited")
	case models.EventRejected, models.EventWithdrawn:
		why = models.Say("the change was %s", change.Status.Label())
	default:
		return nil
	}
	if ro.State == models.RolloutActive {
		if err := tx.halt(ro, change, why); err != nil {
			return err
		}
	}
	return tx.deleteRollout(change.ID)
}

// mayRollOut is mayPublish for a publish at another time, when other things may stand in its way.
// The clock asks it several times a second, so it does not read the three tables.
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

// Rollouts lists the canaries and schedules, halted ones included, oldest first.
func (r *Registry) Rollouts(actor state.Actor) ([]models.Rollout, error) {
	if err := r.replica.Authorize(actor, auth.Read, auth.Anywhere); err != nil {
		return nil, err
	}
	rollouts := []models.Rollout{}
	v := r.replica.View()
	for _, ro := range v.Rollouts {
		rollouts = append(rollouts, v.DescribeRollout(ro))
	}
	return rollouts, nil
}

// Rollout says how a change can be delivered, and how its canary or schedule stands.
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
	if !change.Status.IsOpen() {
		return detail, nil
	}
	staging, err := c.stagingOf(change, edits)
	if err != nil {
		return nil, err
	}
	detail.Stages = append(detail.Stages, staging.stages...)
	detail.StagingAdvice, detail.StagingGap = staging.advice, staging.gap
	ro := c.RolloutOf(id)
	detail.Can, err = c.rolloutAbilities(ctx, change, edits)
	if err != nil {
		return nil, err
	}
	if ro != nil {
		detail.Rollout = new(c.DescribeRollout(ro))
	}
	if !ro.HasRouters() {
		return detail, nil
	}
	routers, err := r.fleet.Routers(ctx)
	if err != nil {
		return nil, err
	}
	chosen := routersOf(c.View, ro, routers)
	detail.Chosen, detail.Serving = len(chosen), countServing(id, chosen)
	detail.Routers = fleet.FirstRouters(fleet.RoutersWhere(chosen, new(models.RouterFilter).Matches), fleet.RoutersShown)
	return detail, fleet.DateLag(c.Call, detail.Routers)
}

func (c *call) rolloutAbilities(
	ctx context.Context, change *store.Change, edits []models.Edit,
) (models.RolloutAbilities, error) {
	ro := c.RolloutOf(change.ID)
	can := models.RolloutAbilities{
		Canary:   c.mayStartCanary(change, edits) == nil,
		Schedule: c.maySchedule(change, edits) == nil,
		Stop:     ro != nil && ro.State == models.RolloutActive && c.mayStop(change) == nil,
	}
	if !can.Canary && !can.Schedule {
		return can, nil
	}
	verdict, err := c.judge(change, edits)
	if err != nil {
		return models.RolloutAbilities{}, err
	}
	if broken := c.referenceCheck(verdict, edits).preview(ctx, nil); models.HasError(broken) {
		return models.RolloutAbilities{Stop: can.Stop}, nil
	}
	return can, nil
}

// rollOut runs a use case on a change's rollout, and returns how that then stands.
func (r *Registry) rollOut(ctx context.Context, actor state.Actor, id int64,
	work func(tx *txn, change *store.Change, edits []models.Edit) error,
) (*models.RolloutDetail, error) {
	if err := r.loadAhead(ctx, actor, id); err != nil {
		return nil, err
	}
	err := r.write(ctx, actor, func(tx *txn) error {
		change, edits, err := tx.LoadChange(id)
		if err != nil {
			return err
		}
		return work(tx, change, edits)
	})
	if err != nil {
		return nil, err
	}
	return r.Rollout(ctx, actor, id)
}
