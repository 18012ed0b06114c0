package registry

import (
	"context"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// delivery is what the state's DeliveryStamp stands for: the canaries, schedules, freeze
// windows and hold. It is in every view, so the feed and the clock need no query for it.
type delivery struct {
	rollouts []*rollout // oldest first
	canaries []*Canary  // the running ones, oldest first
	freezes  []models.Freeze
	hold     *store.Hold // nil unless a restore has put timed work and notifications on hold
}

// rollout is a canary or a schedule with its change. It is shared, and never modified.
type rollout struct {
	store.Rollout
	change  *store.Change
	earlier earlierStages
}

func (ro *rollout) isActive(kind models.RolloutKind) bool {
	return ro != nil && ro.Kind == kind && ro.State == models.RolloutActive
}

// hasRouters reports whether some routers get the change ahead of the tables. They do in a canary, and
// in the schedule of a later stage of a promoted one.
func (ro *rollout) hasRouters() bool {
	return ro != nil && ro.State == models.RolloutActive && !ro.Audience.IsEmpty()
}

func (d *delivery) describeRollout(ro *rollout) models.Rollout {
	return models.Rollout{
		ChangeID: ro.ChangeID, Title: ro.change.Title, Kind: ro.Kind, State: ro.State, By: ro.StartedBy,
		StartedAt: ro.StartedAt.Time(), DueAt: ro.DueAt.Time(), Staged: ro.Staged, Audience: ro.Audience,
		PromoteAfterSeconds: ro.PromoteAfterSeconds, Reason: ro.Reason.Message(),
		Held: d.isHeld() && ro.State == models.RolloutActive,
	}
}

func (r *Registry) loadDelivery(tx *gorm.DB) (d delivery, err error) {
	records, changes, err := store.Rollouts(tx)
	if err != nil {
		return d, err
	}
	c := call{r: r, db: tx}
	for _, record := range records {
		ro := &rollout{Rollout: record, change: changes[record.ChangeID]}
		if ro.change == nil {
			return d, errIncomplete
		}
		if ro.earlier, err = c.loadEarlierStages(ro.change); err != nil {
			return d, err
		}
		d.rollouts = append(d.rollouts, ro)
		if ro.hasRouters() {
			edits, err := c.editsOf(ro.change)
			if err != nil {
				return d, err
			}
			d.canaries = append(d.canaries, newCanary(ro, edits))
		}
	}
	if d.hold, err = store.FindHold(tx); err != nil {
		return d, err
	}
	d.freezes, err = store.Freezes(tx)
	return d, err
}

// deliveryChanged makes every replica load rollouts, freeze windows and the hold again.
func (tx *txn) deliveryChanged() { tx.next.DeliveryStamp = store.NewStamp() }

// rollout returns a change's rollout, or nil.
func (d *delivery) rollout(change int64) *rollout {
	if at := slices.IndexFunc(d.rollouts, func(ro *rollout) bool { return ro.ChangeID == change }); at >= 0 {
		return d.rollouts[at]
	}
	return nil
}

// runningCanary returns a change's rollout if some routers get the change through it, or else nil.
func (d *delivery) runningCanary(change int64) *rollout {
	if ro := d.rollout(change); ro.hasRouters() {
		return ro
	}
	return nil
}

func (tx *txn) saveRollout(record store.Rollout) error {
	tx.deliveryChanged()
	return store.SaveRollout(tx.db, record)
}

func (tx *txn) deleteRollout(change int64) error {
	tx.deliveryChanged()
	return store.DeleteRollout(tx.db, change)
}

// halt aborts a canary or suspends a schedule, and tells people why.
func (tx *txn) halt(ro *rollout, change *store.Change, reason models.Message) error {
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
	return tx.notifyOf(change, topic, reason)
}

// keepRolloutTrue follows each event of a change. A rollout is of one approved version, so it ends with that.
func (tx *txn) keepRolloutTrue(change *store.Change, event models.EventType) error {
	ro := tx.rollout(change.ID)
	if ro == nil {
		return nil
	}
	var why models.Message
	switch event {
	case models.EventApproved, models.EventSubmitted:
		tx.deliveryChanged() // the view holds a copy of the change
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
func (c *call) mayRollOut(change *store.Change, edits []models.Edit) error {
	if err := c.requireApproved(change, edits); err != nil {
		return err
	}
	if err := c.requireNotHeld(); err != nil {
		return err
	}
	verdict, err := c.judge(change, edits)
	if err != nil {
		return err
	}
	if err := verdict.refusal(nil); err != nil {
		return err
	}
	earlier, err := c.earlierStagesOf(change)
	if err != nil {
		return err
	}
	if undone := c.knownUndone(earlier); !undone.IsZero() {
		return &models.Error{Code: models.Conflicting, Message: undone}
	}
	return conflictError(c.r.knownDrift(edits))
}

// mayStop lets anyone who owns any part of a change stop it from going out.
func (c *call) mayStop(change *store.Change) error {
	if !c.canInAny(auth.Propose, change.Teams) {
		return c.requireIn(auth.Propose, change.Teams)
	}
	return c.require(auth.Propose, auth.Anywhere)
}

// Rollouts lists the canaries and schedules, halted ones included, oldest first.
func (r *Registry) Rollouts(actor Actor) ([]models.Rollout, error) {
	if err := r.Authorize(actor, auth.Read, auth.Anywhere); err != nil {
		return nil, err
	}
	rollouts := []models.Rollout{}
	v := r.view.Load()
	for _, ro := range v.rollouts {
		rollouts = append(rollouts, v.describeRollout(ro))
	}
	return rollouts, nil
}

// Rollout says how a change can be delivered, and how its canary or schedule stands.
func (r *Registry) Rollout(ctx context.Context, actor Actor, id int64) (*models.RolloutDetail, error) {
	c, err := r.read(ctx, actor)
	if err != nil {
		return nil, err
	}
	change, edits, err := c.loadChange(id)
	if err != nil {
		return nil, err
	}
	detail := &models.RolloutDetail{
		Routers: []models.Router{}, Stages: []models.Stage{}, NextStage: change.NextStage,
		ReloadIntervalSeconds: int64(r.config.ReloadInterval / time.Second),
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
	ro := c.rollout(id)
	detail.Can = models.RolloutAbilities{
		Canary: c.mayStartCanary(change, edits) == nil, Schedule: c.maySchedule(change, edits) == nil,
		Stop: ro != nil && ro.State == models.RolloutActive && c.mayStop(change) == nil,
	}
	if ro != nil {
		detail.Rollout = new(c.describeRollout(ro))
	}
	if !ro.hasRouters() {
		return detail, nil
	}
	routers, err := r.routers(ctx)
	if err != nil {
		return nil, err
	}
	chosen := c.routersOf(ro, routers)
	detail.Chosen, detail.Serving = len(chosen), countServing(id, chosen)
	detail.Routers = firstRouters(routersWhere(chosen, new(models.RouterFilter).Matches), routersShown)
	return detail, c.dateLag(detail.Routers)
}

// rollOut runs a use case on a change's rollout, and returns how that then stands.
func (r *Registry) rollOut(ctx context.Context, actor Actor, id int64,
	work func(tx *txn, change *store.Change, edits []models.Edit) error,
) (*models.RolloutDetail, error) {
	err := r.write(ctx, actor, func(tx *txn) error {
		change, edits, err := tx.loadChange(id)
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
