package registry

import (
	"context"
	"strings"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Submit sends a draft, or a rejected change, to review.
func (r *Registry) Submit(ctx context.Context, actor state.Actor, id int64) (*models.ChangeDetail, error) {
	decide := func(tx *txn, change *store.Change, edits []models.Edit) error {
		if err := tx.maySubmit(change, edits); err != nil {
			return err
		}
		change.Status = models.InReview
		if err := tx.requireSound(change, edits, nil); err != nil {
			return err
		}
		return tx.enterReview(change, edits)
	}
	return r.move(ctx, actor, id, models.EventSubmitted, "", decide)
}

// Comment adds to a change's conversation. Viewers only read.
func (r *Registry) Comment(
	ctx context.Context, actor state.Actor, id int64, comment string,
) (*models.ChangeDetail, error) {
	decide := func(tx *txn, _ *store.Change, _ []models.Edit) error {
		if err := tx.Require(auth.Propose, auth.Anywhere); err != nil {
			return err
		}
		if strings.TrimSpace(comment) == "" {
			return models.RefuseField("comment", "the comment is empty")
		}
		return nil
	}
	return r.move(ctx, actor, id, models.EventCommented, comment, decide)
}

// Approve approves the version of a change that the actor saw, for each team that it needs
// and in which the actor is a reviewer. With a reason, it also accepts the differences of its replay.
func (r *Registry) Approve(
	ctx context.Context, actor state.Actor, id int64, review models.Review,
) (*models.ChangeDetail, error) {
	decide := func(tx *txn, change *store.Change, edits []models.Edit) error {
		if err := tx.mayApprove(change, review); err != nil {
			return err
		}
		if err := requireVersion(change, review.Version); err != nil {
			return err
		}
		if err := tx.requireLiveRead(change, edits); err != nil {
			return err
		}
		if err := tx.acceptReplay(change, review); err != nil {
			return err
		}
		change.Approvers = withName(change.Approvers, actor.Name)
		return nil
	}
	approve := func() (*models.ChangeDetail, error) {
		return r.move(ctx, actor, id, models.EventApproved, review.Comment, decide)
	}
	if review.Accept == "" {
		return approve()
	}
	return afterReplay(ctx, waitToAccept(r, actor, id), approve)
}

// Reject turns a change down. Its authors can edit it or submit it again.
func (r *Registry) Reject(
	ctx context.Context, actor state.Actor, id int64, review models.Review,
) (*models.ChangeDetail, error) {
	decide := func(tx *txn, change *store.Change, _ []models.Edit) error {
		if err := tx.mayReview(change); err != nil {
			return err
		}
		if err := requireVersion(change, review.Version); err != nil {
			return err
		}
		if review.Accept != "" {
			return models.RefuseField("accept", "only an approval can accept a replay's differences")
		}
		change.Approvers = nil
		change.Status = models.Rejected
		return nil
	}
	return r.move(ctx, actor, id, models.EventRejected, review.Comment, decide)
}

// Withdraw closes a change for good.
func (r *Registry) Withdraw(
	ctx context.Context, actor state.Actor, id int64, comment string,
) (*models.ChangeDetail, error) {
	decide := func(tx *txn, change *store.Change, _ []models.Edit) error {
		if err := tx.mayWithdraw(change); err != nil {
			return err
		}
		change.Status = models.Withdrawn
		return nil
	}
	return r.move(ctx, actor, id, models.EventWithdrawn, comment, decide)
}

// move runs a use case that leaves a change's content alone: decide authorises it and
// sets the new status.
func (r *Registry) move(
	ctx context.Context, actor state.Actor, id int64, event models.EventType, comment string,
	decide func(tx *txn, change *store.Change, edits []models.Edit) error,
) (*models.ChangeDetail, error) {
	if err := r.callAs(ctx, actor).loadAhead(id); err != nil {
		return nil, err
	}
	assessed, err := writeValue(ctx, r, actor, func(tx *txn) (*assessment, error) {
		change, edits, err := tx.LoadChange(id)
		if err != nil {
			return nil, err
		}
		if err := decide(tx, change, edits); err != nil {
			return nil, err
		}
		if err := tx.requireSeenChange(change); err != nil {
			return nil, err
		}
		if err := tx.record(change, event, comment); err != nil {
			return nil, err
		}
		return tx.assess(change)
	})
	if err != nil {
		return nil, err
	}
	return assessed.finish(ctx), nil
}
