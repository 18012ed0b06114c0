package registry

import (
	"context"
	"slices"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// SignOff is the review, after the fact, that clears an emergency release's flag.
func (r *Registry) SignOff(
	ctx context.Context, actor state.Actor, revision int64, comment string,
) (models.Release, error) {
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
	involved := append(slices.Clone(release.Authors), release.Publisher)
	if err := c.requireSecondPerson(involved, release.Teams); err != nil {
		return err
	}
	if !release.Flagged {
		return models.Refuse(models.Conflicting, "release %s is not waiting for a review", release.Revision)
	}
	return nil
}
