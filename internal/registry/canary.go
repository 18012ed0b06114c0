package registry

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// routersOf picks the routers of a canary.
func routersOf(d *state.View, ro *state.Rollout, routers []models.Router) (chosen []models.Router) {
	for i := range routers {
		canary := d.CanaryCountingOn(&routers[i].RouterStatus, routers[i].LastContact)
		if canary != nil && canary.Change == ro.ChangeID {
			chosen = append(chosen, routers[i])
		}
	}
	return chosen
}

func countServing(change int64, routers []models.Router) (serving int) {
	for _, router := range routers {
		if router.Canary == change && !router.UnknownState && router.State != models.RouterSilent && router.Refused == nil {
			serving++
		}
	}
	return serving
}

// heldByCanary says which other change's canary has one of the items, or nothing.
func heldByCanary(d *state.View, change *store.Change, edits []models.Edit) models.Message {
	for _, canary := range d.Canaries {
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
	case !slices.ContainsFunc(edits, models.Edit.TouchesRow):
		return models.Refuse(models.Conflicting, "the change alters nothing that routers read, so there is nothing to try on them")
	}
	return nil
}

// StartCanary sends an approved change to some routers, or gives its running canary another
// audience and starts its healthy time again.
func (r *Registry) StartCanary(ctx context.Context, actor state.Actor, id int64, request models.NewCanary) (*models.RolloutDetail, error) {
	if _, err := r.read(ctx, actor); err != nil {
		return nil, err
	}
	routers, err := r.fleet.Routers(ctx)
	if err != nil {
		return nil, err
	}
	return r.rollOut(ctx, actor, id, func(tx *txn, change *store.Change, edits []models.Edit) error {
		if err := tx.mayStartCanary(change, edits); err != nil {
			return err
		}
		if err := tx.requireSound(change, edits, nil); err != nil {
			return err
		}
		if err := requireVersion(change, cmp.Or(request.Version, change.Version)); err != nil {
			return err
		}
		if err := checkCanary(request); err != nil {
			return err
		}
		if err := tx.checkStaging(change, edits, request.Staged); err != nil {
			return err
		}
		earlier, err := tx.EarlierStagesOf(change)
		if err != nil {
			return err
		}
		if err := checkReach(tx.View, id, earlier.First, request.Audience, routers); err != nil {
			return err
		}
		record := store.Rollout{
			ChangeID: id, Kind: models.RolloutCanary, State: models.RolloutActive, StartedBy: actor.Name, StartedAt: database.MillisOf(tx.Now),
			Staged: request.Staged, Audience: request.Audience, PromoteAfterSeconds: request.PromoteAfterSeconds,
		}
		if running := tx.RolloutOf(id); running.IsActive(models.RolloutCanary) {
			record.StartedAt = running.StartedAt // it keeps its routers from younger canaries
		}
		if err := tx.saveRollout(record); err != nil {
			return err
		}
		return tx.record(change, models.EventCanaryStarted, request.Summary())
	})
}

func checkCanary(request models.NewCanary) error {
	if most := int64(models.MaxHealthyTime / time.Second); request.PromoteAfterSeconds < 0 || request.PromoteAfterSeconds > most {
		return models.RefuseField("promote_after_seconds", "the healthy time can be up to %s seconds", most)
	}
	return request.Check()
}

// checkReach refuses an audience with nobody in it, as a mistyped label gives.
func checkReach(d *state.View, change, firstStage int64, audience models.Audience, routers []models.Router) error {
	older := d.Canaries
	if at := slices.Index(older, d.CanaryOf(change)); at >= 0 {
		older = older[:at]
	}
	refusal := models.RefuseField("labels", "no router in contact is among %s; see the fleet for their labels, or raise the percentage", audience.Summary())
	for _, router := range routers {
		if router.State == models.RouterSilent || router.ReadsTables || !audience.Includes(firstStage, router.RouterIdentity) {
			continue
		}
		at := state.CanaryFor(older, router.RouterIdentity)
		if at < 0 {
			return nil
		}
		refusal = models.Refuse(models.Conflicting, "those routers are busy with the canary of change %s; choose others, or wait for it", older[at].Change)
	}
	return refusal
}

func errNoCanary(id int64) error {
	return models.Refuse(models.Conflicting, "change %s has no running canary", id)
}

// PromoteCanary publishes a change, unless its canary has been aborted.
func (r *Registry) PromoteCanary(ctx context.Context, actor state.Actor, id int64) (models.Release, error) {
	turn := publishTurn{r: r, actor: actor, changeID: id}
	return turn.take(ctx, func(tx *txn) (models.Release, error) {
		change, edits, err := tx.LoadChange(id)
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
func (r *Registry) AbortCanary(ctx context.Context, actor state.Actor, id int64, comment string) (*models.RolloutDetail, error) {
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
		if comment = strings.TrimSpace(comment); comment != "" {
			reason = models.Say("%s: %s", reason, comment)
		}
		return tx.halt(ro, change, reason)
	})
}

// failCanary aborts a canary, if it is still running, because of what it did to a router.
// That voids its approvals, which were given without knowing this.
func (r *Registry) failCanary(ctx context.Context, canary *state.Canary, reason models.Message) error {
	err := r.write(ctx, state.System(), func(tx *txn) error {
		running := tx.CanaryOf(canary.Change)
		if running == nil || running.Fingerprint != canary.Fingerprint {
			return errOvertaken
		}
		ro := tx.RolloutOf(canary.Change)
		change := *ro.Change
		change.Approvers, change.Status = nil, models.InReview
		return tx.halt(ro, &change, reason)
	})
	if errors.Is(err, errOvertaken) {
		return nil
	}
	return err
}

// abortCanariesBrokenBy keeps from routers the mix of a release and a canary that it makes
// unsound, as by deleting a source that the canary's new feature needs.
func (tx *txn) abortCanariesBrokenBy(release *store.Release, edits []models.Edit) error {
	others := slices.DeleteFunc(slices.Clone(tx.Canaries), func(c *state.Canary) bool { return c.Change == release.ChangeID })
	if len(others) == 0 {
		return nil
	}
	after := tx.Catalog.Apply(release.Revision, edits)
	for _, canary := range others {
		ro := tx.RolloutOf(canary.Change)
		item, overlaps := canary.SharedItem(edits)
		reason := models.Say("release %s changed %s", release.Revision, item)
		if undone := undoneIn(ro.Earlier, after); !undone.IsZero() {
			reason = undone
		} else if !overlaps {
			verdict, err := tx.judge(ro.Change, canary.Edits)
			if err != nil {
				return err
			}
			_, problem := verdict.checkPart(after, canary.Edits)
			if problem == nil {
				continue
			}
			reason = models.Say("after release %s it fails its checks: %s", release.Revision, problem.Sentence())
		}
		if err := tx.halt(ro, new(*ro.Change), reason); err != nil {
			return err
		}
	}
	return nil
}
