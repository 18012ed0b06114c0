package registry

import (
	"context"
	"fmt"
	"slices"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Teams lists the teams, by name.
func (r *Registry) Teams(actor Actor) ([]models.Team, error) {
	if err := r.Authorize(actor, auth.Read, auth.Anywhere); err != nil {
		return nil, err
	}
	return r.view.Load().directory.Teams(), nil
}

// SaveTeam adds a team, or sets its description and review policy. Its own admins may.
func (r *Registry) SaveTeam(ctx context.Context, actor Actor, team models.Team) (models.Team, error) {
	return writeValue(ctx, r, actor, func(tx *txn) (models.Team, error) {
		name, ok := models.Handle(team.Name)
		if err := tx.require(auth.Manage, auth.In(name)); err != nil {
			return team, err
		}
		if !ok {
			return team, models.RefuseField("name", "%s", models.NotAHandle(team.Name))
		}
		if old, _ := tx.directory.Team(name); team.Policy.LiveRead && !old.Policy.LiveRead && r.config.Trier == nil {
			return team, errNoRouter() // nobody could approve anything
		}
		team.Name = name
		tx.accessChanged()
		if err := auth.SaveTeam(tx.db, team); err != nil {
			return team, err
		}
		return team, tx.audit("team.saved", "team/"+name, fmt.Sprintf("%+v", team.Policy))
	})
}

// DeleteTeam removes a team that has no items, no members and no change that may still be published.
func (r *Registry) DeleteTeam(ctx context.Context, actor Actor, name string) error {
	return r.write(ctx, actor, func(tx *txn) error {
		if err := tx.require(auth.Manage, auth.Everywhere); err != nil {
			return err
		}
		handle, _ := models.Handle(name)
		if _, exists := tx.directory.Team(handle); !exists {
			return models.Refuse(models.NotFound, "there is no team %q", name)
		}
		if tx.teamInUse(handle) {
			return models.Refuse(models.Conflicting, "the team %s is still in use; move its items and members first", handle)
		}
		if err := tx.requireNoOpenChange(handle); err != nil {
			return err
		}
		tx.accessChanged()
		if err := auth.DeleteTeam(tx.db, handle); err != nil {
			return err
		}
		return tx.audit("team.deleted", "team/"+handle, "")
	})
}

// requireNoOpenChange keeps a team's policy in force for the changes that name it. Without the team
// they would need only what the default policy asks. A rejected change counts, since it can be submitted again.
func (c *call) requireNoOpenChange(team string) error {
	filter := ChangeFilter{Team: team, Statuses: append(models.OpenStatuses(), models.Rejected)}
	open, err := store.Changes(c.db, filter, Window{Limit: 1}, c.changeStatus)
	if err != nil {
		return fmt.Errorf("list the changes of team %s: %w", team, err)
	}
	if len(open.Items) == 0 {
		return nil
	}
	users := models.Say("change %s", open.Items[0].ID)
	if open.Total > 1 {
		users = models.Say("%s (and %s more)", users, open.Total-1)
	}
	return models.Refuse(models.Conflicting,
		"the team %s is still in use by %s; publish or withdraw that first", team, users)
}

func (c *call) teamInUse(name string) bool {
	kinds := models.Kinds()
	hasItems := func(kind models.Kind) bool { return c.catalog.Facets(kind).Teams[name] > 0 }
	isMember := func(user models.User) bool {
		return slices.ContainsFunc(user.AllRoles(), func(grant models.Grant) bool {
			_, team := grant.Split()
			return team == name
		})
	}
	return name == models.DefaultTeam || slices.ContainsFunc(kinds[:], hasItems) || slices.ContainsFunc(c.directory.Users(), isMember)
}
