package registry

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// heldByCanary says which other change's canary has one of the items, or nothing.
func heldByCanary(view *state.View, change *store.Change, edits []models.Edit) models.Message {
	for _, canary := range view.Canaries {
		if canary.Change == change.ID {
			continue
		}
		if item, held := canary.SharedItem(edits); held {
			return models.Say("%s is in the canary of change %s; promote or abort that first", item, canary.Change)
		}
	}
	return models.Message{}
}

func (c *call) mayStartCanary(change *store.Change, edits []models.Edit) error {
	if err := c.mayPublish(change, edits); err != nil {
		return err
	}
	if err := c.mayRollOut(change, edits); err != nil {
		return err
	}
	blocker, err := c.stageBlocker(change, edits)
	if err != nil {
		return err
	}
	switch {
	case !blocker.IsZero():
		return &models.Error{Code: models.Conflicting, Message: blocker}
	case c.RolloutOf(change.ID).IsActive(models.RolloutSchedule):
		return models.Refuse(models.Conflicting, "change %s is scheduled; cancel that first", change.ID)
	case !slices.ContainsFunc(edits, models.Edit.ReachesRouters):
		return models.Refuse(models.Conflicting,
			"the change alters nothing that routers read, so there is nothing to try on them")
	}
	return nil
}

// StartCanary sends an approved change to some routers, or gives its running canary another
// audience and starts its healthy time again.
func (r *Registry) StartCanary(
	ctx context.Context, actor state.Actor, id int64, request models.NewCanary,
) (*models.RolloutDetail, error) {
	if _, err := r.read(ctx, actor); err != nil {
		return nil, err
	}
	return afterReplay(ctx, waitToGoOut(r, actor, id), func() (*models.RolloutDetail, error) {
		return startCanary(ctx, r, actor, id, request)
	})
}

func startCanary(
	ctx context.Context, r *Registry, actor state.Actor, id int64, request models.NewCanary,
) (*models.RolloutDetail, error) {
	// What was read until now is the canary's baseline, if no other routers can be.
	if err := r.health.SaveReads(ctx); err != nil {
		return nil, err
	}
	routers, err := r.fleet.Routers(ctx)
	if err != nil {
		return nil, err
	}
	detail, err := r.rollOut(ctx, actor, id, func(tx *txn, change *store.Change, edits []models.Edit) error {
		if err := tx.mayStartCanary(change, edits); err != nil {
			return err
		}
		if err := tx.requireSound(change, edits, nil); err != nil {
			return err
		}
		if err := requireVersionIfGiven(change, request.Version); err != nil {
			return err
		}
		if err := checkCanary(request); err != nil {
			return err
		}
		if err := r.replay.Require(tx.Call, change); err != nil {
			return err
		}
		if err := tx.checkStaging(change, edits, request.Staged); err != nil {
			return err
		}
		earlier, err := tx.EarlierStagesOf(change)
		if err != nil {
			return err
		}
		able, err := routersThatSee(edits, routers)
		if err != nil {
			return err
		}
		if err := checkReach(tx.View, id, earlier.First, request.Audience, able); err != nil {
			return err
		}
		record := store.Rollout{
			ChangeID:            id,
			Kind:                models.RolloutCanary,
			State:               models.RolloutActive,
			StartedBy:           actor.Name,
			StartedAt:           database.MillisOf(tx.Now),
			Staged:              request.Staged,
			Audience:            request.Audience,
			PromoteAfterSeconds: request.PromoteAfterSeconds,
		}
		if running := tx.RolloutOf(id); running.IsActive(models.RolloutCanary) {
			record.StartedAt = running.StartedAt // it keeps its routers from younger canaries
		}
		if err := tx.saveRollout(record); err != nil {
			return err
		}
		return tx.record(change, models.EventCanaryStarted, request.Summary())
	})
	if err != nil {
		return nil, err
	}
	if err := r.health.BeginCanary(ctx, id); err != nil { // the canary runs all the same
		r.replica.Log().WarnContext(ctx, "cannot store a canary's baseline yet", "change", id, "error", err)
	}
	return detail, nil
}

func checkCanary(request models.NewCanary) error {
	most := int64(maxHealthyTime / time.Second)
	if request.PromoteAfterSeconds < 0 || request.PromoteAfterSeconds > most {
		return models.RefuseField("promote_after_seconds", "the healthy time can be up to %s seconds", most)
	}
	return request.Check()
}

func errNoCanary(id int64) error {
	return models.Refuse(models.Conflicting, "change %s has no running canary", id)
}

// PromoteCanary publishes a change, unless its canary has been aborted.
func (r *Registry) PromoteCanary(ctx context.Context, actor state.Actor, id int64) (models.Release, error) {
	turn := publishTurn{r: r, actor: actor, changeID: id}
	return turn.takeAfterReplay(ctx, func(tx *txn) (models.Release, error) {
		change, edits, err := turn.loadChange(tx)
		if err != nil {
			return models.Release{}, err
		}
		ro := tx.RolloutOf(id)
		if !ro.HasRouters() {
			if err := tx.mayStop(change); err != nil {
				return models.Release{}, err
			}
			return models.Release{}, errNoCanary(id)
		}
		return tx.publishAsAsked(change, edits, models.Publication{Staged: ro.Staged})
	})
}

// AbortCanary takes a change back from its routers. It stays approved.
func (r *Registry) AbortCanary(
	ctx context.Context, actor state.Actor, id int64, comment string,
) (*models.RolloutDetail, error) {
	return r.rollOut(ctx, actor, id, func(tx *txn, change *store.Change, _ []models.Edit) error {
		if err := tx.mayStop(change); err != nil {
			return err
		}
		if err := models.CheckField("comment", comment, models.MaxRefusalChars); err != nil {
			return err
		}
		ro := tx.RolloutOf(id)
		if !ro.HasRouters() {
			return errNoCanary(id)
		}
		reason := models.Say("%s aborted it", actor.Name)
		if why := strings.TrimSpace(comment); why != "" {
			reason = models.Say("%s: %s", reason, why)
		}
		return tx.halt(ro, change, reason)
	})
}
