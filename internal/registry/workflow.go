package registry

import (
	"slices"
	"strings"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// The may… functions say who can move a change, and when. Use cases enforce them, and
// pages show their buttons by them. Each puts a missing role before a wrong state.

func (c *call) mayEdit(change *store.Change, edits []models.Edit) error {
	if change.Status == models.Draft && !slices.Contains(change.Authors, c.Actor.Name) {
		return models.Refuse(models.Forbidden, "only its author can work on a draft")
	}
	if err := c.RequireIn(auth.Propose, holdersOf(edits)); err != nil {
		return err
	}
	return c.requireStatus(change, models.Draft, models.InReview, models.Approved, models.Rejected)
}

func (c *call) maySubmit(change *store.Change, edits []models.Edit) error {
	if err := c.mayEdit(change, edits); err != nil {
		return err
	}
	return c.requireStatus(change, models.Draft, models.Rejected)
}

func (c *call) mayReview(change *store.Change) error {
	teams := slices.Concat(change.Teams, c.askedOfActor(change))
	if err := c.requireSecondPerson(change.Authors, teams); err != nil {
		return err
	}
	return c.requireStatus(change, models.InReview, models.Approved)
}

// requireSecondPerson is the four-eyes rule. Admins are bound by it too.
func (c *call) requireSecondPerson(involved, teams []string) error {
	user := c.Directory.User(c.Actor.Name)
	switch {
	case user != nil && user.Service:
		return models.Refuse(models.Forbidden, "service accounts cannot review")
	case slices.Contains(involved, c.Actor.Name):
		return models.Refuse(models.Forbidden, "nobody can review a change that they wrote any part of")
	case len(teams) > 0 && !c.CanInAny(auth.Review, teams):
		return models.Refuse(models.Forbidden, "%s lacks the role %s in the team %s",
			c.Actor.Name, models.RoleReviewer, strings.Join(teams, " / "))
	}
	return c.Require(auth.Review, auth.Anywhere)
}

func (c *call) mayWithdraw(change *store.Change) error {
	isAdmin := c.Can(auth.Manage, auth.Anywhere) && c.CanInAll(auth.Manage, change.Teams)
	if !isAdmin && !slices.Contains(change.Authors, c.Actor.Name) {
		return models.Refuse(models.Forbidden, "only its authors and admins can withdraw a change")
	}
	if err := c.Require(auth.Read, auth.Anywhere); err != nil {
		return err
	}
	return c.requireStatus(change, models.Draft, models.InReview, models.Approved, models.Rejected)
}

func (c *call) mayPublish(change *store.Change, edits []models.Edit) error {
	if err := c.requireApproved(change, edits); err != nil {
		return err
	}
	if obstacles := c.obstacles(change, edits); len(obstacles) > 0 {
		return &models.Error{Code: models.Conflicting, Message: obstacles[0]}
	}
	return nil
}

func (c *call) requireApproved(change *store.Change, edits []models.Edit) error {
	if err := c.RequireIn(auth.Propose, holdersOf(edits)); err != nil {
		return err
	}
	if err := c.requireStatus(change, models.InReview, models.Approved); err != nil {
		return err
	}
	if missing := state.MissingApprovals(c.Approvals(change)); len(missing) > 0 {
		return &models.Error{Code: models.Conflicting, Message: missing[0]}
	}
	return nil
}

func (c *call) mayPublishInEmergency(change *store.Change) error {
	if err := c.RequireIn(auth.Manage, change.Teams); err != nil {
		return err
	}
	return c.requireStatus(change, models.OpenStatuses()...)
}

func (c *call) requireStatus(change *store.Change, allowed ...models.Status) error {
	if status := c.ChangeStatus(change); !slices.Contains(allowed, status) {
		return models.Refuse(models.Conflicting, "that cannot be done to change %s, which is %s",
			change.ID, status.Label())
	}
	return nil
}

func requireVersion(change *store.Change, version int) error {
	if version == 0 {
		return models.RefuseField("version", "version is required: it names the version of the change that you saw")
	}
	if version != change.Version {
		return models.Refuse(models.Conflicting, "change %s is at version %s, not %s; look at it again",
			change.ID, change.Version, version)
	}
	return nil
}

// requireVersionIfGiven is requireVersion for a request in which the version is optional.
func requireVersionIfGiven(change *store.Change, version int) error {
	if version == 0 {
		return nil
	}
	return requireVersion(change, version)
}
