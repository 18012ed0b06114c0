package registry

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// outlook is what decides how an approved change stands.
type outlook struct {
	rollout                        *models.Rollout
	outdated, frozen, heldByReplay bool
}

// standing puts first what is already under way, and then what takes the most work to clear.
func (o outlook) standing() models.Standing {
	switch {
	case o.rollout != nil:
		return o.rollout.Standing()
	case o.outdated:
		return models.StandingOutdated
	case o.heldByReplay:
		return models.StandingHeldByReplay
	case o.frozen:
		return models.StandingFrozen
	}
	return models.Standing(models.Approved)
}

// outlookOf goes by what is in memory and in featreg's own tables. The caller adds a [movedDrift].
func (c *call) outlookOf(change *store.Change, edits []models.Edit, replayBlocker models.Message) (outlook, error) {
	if ro := c.RolloutOf(change.ID); ro != nil {
		rollout, err := c.describeRollout(ro)
		return outlook{rollout: &rollout}, err
	}
	return outlook{
		outdated:     slices.ContainsFunc(edits, c.wasPublishedSince) || len(c.r.drift.conflictsWith(edits)) > 0,
		frozen:       !frozen(c.View, change, edits, c.Now).IsZero(),
		heldByReplay: !replayBlocker.IsZero(),
	}, nil
}

// wasPublishedSince reports whether an edit's item is no longer as its author saw it.
func (c *call) wasPublishedSince(edit models.Edit) bool {
	current := c.Catalog.Unmasked(edit.Ref())
	return current != edit.Before && !c.r.replica.Schema().Table(edit.Kind).SameItem(edit.Before, current)
}

// addStandings works out how the approved changes of a list stand. Once their edits are cached that takes two
// queries, and more only for a revert or a change that settles drift.
func (c *call) addStandings(ctx context.Context, listed []models.Change) error {
	approved := map[int64]*models.Change{}
	for i, change := range listed {
		if change.Status == models.Approved {
			approved[change.ID] = &listed[i]
		}
	}
	if len(approved) == 0 {
		return nil
	}
	changes, err := store.FindChanges(c.DB, slices.Collect(maps.Keys(approved)))
	if err != nil {
		return err
	}
	replayBlockers, err := c.r.replay.Blockers(c.Call, changes)
	if err != nil {
		return err
	}
	for _, change := range changes {
		edits, err := c.EditsOf(change)
		if err != nil {
			return err
		}
		ahead, err := c.outlookOf(change, edits, replayBlockers[change.ID])
		if err != nil {
			return fmt.Errorf("work out how change %d stands: %w", change.ID, err)
		}
		ahead.outdated = ahead.outdated || len(c.movedDrift(edits).conflicts(ctx)) > 0
		approved[change.ID].Standing = ahead.standing()
	}
	return nil
}

// describeRollout adds the freeze that a rollout will meet.
func (c *call) describeRollout(ro *state.Rollout) (models.Rollout, error) {
	rollout := c.DescribeRollout(ro)
	isTimed := !rollout.DueAt.IsZero() || rollout.PromoteAfterSeconds > 0
	if !isTimed || rollout.State != models.RolloutActive || len(c.Freezes) == 0 {
		return rollout, nil
	}
	due := rollout.DueAt
	if due.IsZero() { // the canary's healthy time has yet to start
		due = c.Now.Add(time.Duration(rollout.PromoteAfterSeconds) * time.Second)
	}
	if due.Before(c.Now) {
		due = c.Now
	}
	edits, err := c.EditsOf(ro.Change)
	if err != nil {
		return models.Rollout{}, err
	}
	rollout.Frozen = frozen(c.View, ro.Change, edits, due)
	return rollout, nil
}
