package registry

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/featreg/featreg/internal/replay"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// A change passes its replay's gate under the lock. This file does the waiting for that outside the lock.

// replayHooks lends package replay the rules of review and of rollouts.
func replayHooks(r *Registry) replay.Hooks {
	as := func(c *state.Call) *call { return &call{Call: c, r: r} }
	return replay.Hooks{
		Exemption: func(c *state.Call, change *store.Change) (models.Exemption, error) {
			return as(c).exemptionFromReplay(change)
		},
		MayReview: func(c *state.Call, change *store.Change) error { return as(c).mayReview(change) },
		MayReviewFor: func(c *state.Call, change *store.Change, teams []string) error {
			return as(c).requireSecondPerson(change.Authors, teams)
		},
		Differed: func(tx *state.Tx, change *store.Change, why models.Message) error {
			ro := tx.RolloutOf(change.ID)
			if ro == nil || ro.State != models.RolloutActive || tx.IsHeld() {
				return nil
			}
			return txnOf(r, tx).halt(ro, change, why)
		},
	}
}

// exemptionFromReplay is the exemption with which a change entered review. A revert that is left open loses it, since
// the stores may no longer hold what it goes back to.
func (c *call) exemptionFromReplay(change *store.Change) (models.Exemption, error) {
	if !change.Consent.Fixed {
		edits, err := c.EditsOf(change)
		if err != nil {
			return "", err
		}
		return c.endsIncident(change, edits)
	}
	if change.Consent.Incident == models.ExemptRevert && c.Now.Sub(change.CreatedAt.Time()) > incidentWindow {
		return "", nil
	}
	return change.Consent.Incident, nil
}

// replayWait takes a step that needs a change's replay to have finished.
type replayWait struct {
	r        *Registry
	actor    state.Actor
	changeID int64
	// start starts what the step would have to wait for, if the actor may take the step at all.
	start func(ctx context.Context, c *call, change *store.Change, edits []models.Edit) (running bool, err error)
}

// waitToGoOut is for a step that sends a change to routers or to the tables.
func waitToGoOut(r *Registry, actor state.Actor, id int64) replayWait {
	asked := r.replica.Now()
	start := func(ctx context.Context, c *call, change *store.Change, edits []models.Edit) (bool, error) {
		if c.mayPublish(change, edits) != nil {
			return false, nil
		}
		return r.replay.Renew(ctx, change, asked)
	}
	return replayWait{r: r, actor: actor, changeID: id, start: start}
}

// waitToAccept renews nothing, so that the reviewer accepts the verdict that they saw.
func waitToAccept(r *Registry, actor state.Actor, id int64) replayWait {
	start := func(ctx context.Context, c *call, change *store.Change, _ []models.Edit) (bool, error) {
		if c.mayReview(change) != nil {
			return false, nil
		}
		return r.replay.Resume(ctx, change)
	}
	return replayWait{r: r, actor: actor, changeID: id, start: start}
}

// afterReplay waits, and takes the step. It does both again if a release meanwhile calls for another replay.
func afterReplay[T any](ctx context.Context, w replayWait, step func() (T, error)) (result T, err error) {
	deadline := time.Now().Add(replay.MaxWait)
	for {
		if err := w.wait(ctx, deadline); err != nil {
			return result, err
		}
		result, err = step()
		if !errors.Is(err, replay.ErrPending) || time.Now().After(deadline) {
			return result, err
		}
	}
}

// takeAfterReplay is take for a person, who waits for the change's replay unless it is an emergency.
func (turn *publishTurn) takeAfterReplay(ctx context.Context, work publishWork) (models.Release, error) {
	take := func() (models.Release, error) { return turn.take(ctx, work) }
	if turn.urgent {
		return take()
	}
	return afterReplay(ctx, waitToGoOut(turn.r, turn.actor, turn.changeID), take)
}

// wait leaves any refusal to the step, which says it in the right order.
func (w replayWait) wait(ctx context.Context, deadline time.Time) error {
	c := w.r.callAs(ctx, w.actor)
	if !c.HasReplayers {
		return nil
	}
	change, edits, err := c.LoadChange(w.changeID)
	if err != nil {
		return onlyIfUnavailable(err)
	}
	running, err := w.start(ctx, c, change, edits)
	if err != nil || !running {
		return err
	}
	return w.r.replay.Await(ctx, w.changeID, deadline)
}

// requireNoReplayBlocker is for a step that only plans a publish, which will pass the gate itself.
func (c *call) requireNoReplayBlocker(change *store.Change) error {
	why, err := c.r.replay.Blocker(c.Call, change)
	if err != nil {
		return err
	}
	if !why.IsZero() {
		return &models.Error{Code: models.Conflicting, Message: why}
	}
	return nil
}

// mayApprove is mayReview, but also admits a reviewer of a store for whose approval the change's replay waits.
func (c *call) mayApprove(change *store.Change, review models.Review) error {
	refusal := c.mayReview(change)
	if models.CodeOf(refusal) != models.Forbidden || review.Accept != "" {
		return refusal
	}
	allows, err := c.r.replay.MayAllow(c.Call, change)
	if err != nil || allows {
		return err
	}
	return refusal
}

// acceptReplay records a reviewer's reason for letting the replay's differences pass, if they give one.
func (tx *txn) acceptReplay(change *store.Change, review models.Review) error {
	if review.Accept == "" {
		return nil
	}
	review.Accept = strings.TrimSpace(review.Accept)
	if review.Accept == "" {
		return models.RefuseField("accept", "accepting a replay's differences needs a reason")
	}
	if err := models.CheckField("accept", review.Accept, models.MaxCommentChars); err != nil {
		return err
	}
	accepted, err := tx.r.replay.Accept(tx.Call, change, review)
	if err != nil || !accepted {
		return err
	}
	return tx.record(change, models.EventAccepted, review.Accept)
}
