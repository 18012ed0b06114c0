package registry

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Submit sends a draft, or a rejected change, to review.
func (r *Registry) Submit(ctx context.Context, actor state.Actor, id int64) (*models.ChangeDetail, error) {
	return r.move(ctx, actor, id, models.EventSubmitted, "", func(tx *txn, change *store.Change, edits []models.Edit) error {
		if err := tx.maySubmit(change, edits); err != nil {
			return err
		}
		change.Status = models.InReview
		return tx.requireSound(change, edits, nil)
	})
}

// Comment adds to a change's conversation. Viewers only read.
func (r *Registry) Comment(ctx context.Context, actor state.Actor, id int64, comment string) (*models.ChangeDetail, error) {
	return r.move(ctx, actor, id, models.EventCommented, comment, func(tx *txn, _ *store.Change, _ []models.Edit) error {
		if err := tx.Require(auth.Propose, auth.Anywhere); err != nil {
			return err
		}
		if strings.TrimSpace(comment) == "" {
			return models.RefuseField("comment", "the comment is empty")
		}
		return nil
	})
}

// Approve approves the version of a change that the actor saw, for each of its teams in
// which the actor is a reviewer.
func (r *Registry) Approve(ctx context.Context, actor state.Actor, id int64, review models.Review) (*models.ChangeDetail, error) {
	return r.move(ctx, actor, id, models.EventApproved, review.Comment, func(tx *txn, change *store.Change, edits []models.Edit) error {
		if err := tx.mayReview(change); err != nil {
			return err
		}
		if err := requireVersion(change, review.Version); err != nil {
			return err
		}
		if err := tx.requireLiveRead(change, edits); err != nil {
			return err
		}
		change.Approvers = withName(change.Approvers, actor.Name)
		return nil
	})
}

// Reject turns a change down. Its authors can edit it or submit it again.
func (r *Registry) Reject(ctx context.Context, actor state.Actor, id int64, review models.Review) (*models.ChangeDetail, error) {
	return r.move(ctx, actor, id, models.EventRejected, review.Comment, func(tx *txn, change *store.Change, _ []models.Edit) error {
		if err := tx.mayReview(change); err != nil {
			return err
		}
		if err := requireVersion(change, review.Version); err != nil {
			return err
		}
		change.Approvers, change.Status = nil, models.Rejected
		return nil
	})
}

// Withdraw closes a change for good.
func (r *Registry) Withdraw(ctx context.Context, actor state.Actor, id int64, comment string) (*models.ChangeDetail, error) {
	return r.move(ctx, actor, id, models.EventWithdrawn, comment, func(tx *txn, change *store.Change, _ []models.Edit) error {
		if err := tx.mayWithdraw(change); err != nil {
			return err
		}
		change.Status = models.Withdrawn
		return nil
	})
}

// move runs a use case that leaves a change's content alone: decide authorises it and
// sets the new status.
func (r *Registry) move(ctx context.Context, actor state.Actor, id int64, event models.EventType, comment string,
	decide func(tx *txn, change *store.Change, edits []models.Edit) error,
) (*models.ChangeDetail, error) {
	if err := r.loadAhead(ctx, actor, id); err != nil {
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

// record saves a change, with what just happened to it, in its conversation, the outbox and the audit log.
func (tx *txn) record(change *store.Change, event models.EventType, comment string) error {
	if err := models.CheckField("comment", comment, models.MaxCommentChars); err != nil {
		return err
	}
	change.UpdatedAt = database.MillisOf(tx.Now)
	if err := store.SaveChange(tx.DB, change); err != nil {
		return err
	}
	err := tx.DB.Create(&store.Event{
		ChangeID: change.ID, Type: event, Actor: tx.Actor.Name, Version: change.Version, Comment: comment, At: change.UpdatedAt,
	}).Error
	if err != nil {
		return err
	}
	if err := tx.keepRolloutTrue(change, event); err != nil {
		return err
	}
	if err := tx.announce(change, event, comment); err != nil {
		return err
	}
	detail := strings.TrimSpace("v" + strconv.Itoa(change.Version) + " " + change.Title + "\n" + comment)
	return tx.Audit("change."+string(event), state.ChangeSubject(change.ID), detail)
}

// SignOff is the review, after the fact, that clears an emergency release's flag.
func (r *Registry) SignOff(ctx context.Context, actor state.Actor, revision int64, comment string) (models.Release, error) {
	return writeValue(ctx, r, actor, func(tx *txn) (models.Release, error) {
		release, err := tx.LoadRelease(revision)
		if err != nil {
			return models.Release{}, err
		}
		if err := tx.maySignOff(release.Model()); err != nil {
			return models.Release{}, err
		}
		change, err := tx.FindChange(release.ChangeID)
		if err != nil {
			return models.Release{}, err
		}
		if err := store.SignOff(tx.DB, release, actor.Name); err != nil {
			return models.Release{}, err
		}
		return release.Model(), tx.record(change, models.EventSignedOff, comment)
	})
}

// MaySignOff returns why the actor cannot sign a release off, or nil.
func (r *Registry) MaySignOff(actor state.Actor, release models.Release) error {
	c := r.callAs(context.Background(), actor)
	return c.maySignOff(release)
}

func (c *call) maySignOff(release models.Release) error {
	if err := c.requireSecondPerson(append(slices.Clone(release.Authors), release.Publisher), release.Teams); err != nil {
		return err
	}
	if !release.Flagged {
		return models.Refuse(models.Conflicting, "release %s is not waiting for a review", release.Revision)
	}
	return nil
}
