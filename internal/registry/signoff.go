package registry

import (
	"context"
	"slices"

	"github.com/featreg/featreg/auth"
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
func (r *Registry) MaySignOff(ctx context.Context, actor state.Actor, release models.Release) error {
	return r.callAs(ctx, actor).maySignOff(release)
}

// maySignOff leaves the last word to the consumers that an emergency overruled, if it overruled any.
func (c *call) maySignOff(release models.Release) error {
	involved := append(slices.Clone(release.Authors), release.Publisher)
	overruled, err := c.overruledBy(release, involved)
	if err != nil {
		return err
	}
	teams := release.Teams
	if len(overruled) > 0 {
		at := slices.IndexFunc(overruled, c.Directory.TeamsOf(c.Actor.Name, auth.Review).Has)
		if at < 0 {
			return models.Refuse(models.Forbidden,
				"the emergency did not wait for the team %s, so one of its reviewers has to sign it off",
				firstOfMany(models.Verbatim(overruled[0]), len(overruled)))
		}
		teams = []string{overruled[at]}
	}
	if err := c.requireSecondPerson(involved, teams); err != nil {
		return err
	}
	if !release.Flagged {
		return models.Refuse(models.Conflicting, "release %s is not waiting for a review", release.Revision)
	}
	return nil
}

// overruledBy lists the consumers that a flagged release did not wait for, and that have someone to sign it off.
func (c *call) overruledBy(release models.Release, involved []string) ([]string, error) {
	if !release.Flagged {
		return nil, nil
	}
	change, err := c.FindChange(release.ChangeID)
	if err != nil {
		return nil, err
	}
	var teams []string
	for _, consumer := range change.Consent.Consumers {
		if consumer.Overruled && c.HasReviewer(consumer.Team, involved) {
			teams = append(teams, consumer.Team)
		}
	}
	return teams, nil
}
