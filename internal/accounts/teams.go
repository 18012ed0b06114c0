package accounts

import (
	"context"
	"fmt"
	"slices"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/fleet"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Teams lists the teams, by name.
func (s *Service) Teams(actor state.Actor) ([]models.Team, error) {
	if err := s.replica.Authorize(actor, auth.Read, auth.Anywhere); err != nil {
		return nil, err
	}
	return s.replica.View().Directory.Teams(), nil
}

// SaveTeam adds a team, or sets its description and review policy. Its own admins may.
func (s *Service) SaveTeam(ctx context.Context, actor state.Actor, team models.Team) (models.Team, error) {
	return state.WriteValue(ctx, s.replica, actor, func(tx *state.Tx) (models.Team, error) {
		name, ok := models.Handle(team.Name)
		if err := tx.Require(auth.Manage, auth.In(name)); err != nil {
			return team, err
		}
		if !ok {
			return team, models.RefuseField("name", "%s", models.NotAHandle(team.Name))
		}
		if old, _ := tx.Directory.Team(name); team.Policy.LiveRead && !old.Policy.LiveRead && !s.fleet.HasLiveReads() {
			return team, fleet.ErrNoRouter() // nobody could approve anything
		}
		team.Name = name
		tx.AccessChanged()
		if err := auth.SaveTeam(tx.DB, team); err != nil {
			return team, err
		}
		return team, tx.Audit("team.saved", "team/"+name, fmt.Sprintf("%+v", team.Policy))
	})
}

// DeleteTeam removes a team that has no items, no members and no change that may still be published.
func (s *Service) DeleteTeam(ctx context.Context, actor state.Actor, name string) error {
	return s.replica.Write(ctx, actor, func(tx *state.Tx) error {
		if err := tx.Require(auth.Manage, auth.Everywhere); err != nil {
			return err
		}
		handle, _ := models.Handle(name)
		if _, exists := tx.Directory.Team(handle); !exists {
			return models.Refuse(models.NotFound, "there is no team %q", name)
		}
		if teamInUse(tx.Call, handle) {
			return models.Refuse(models.Conflicting, "the team %s is still in use; move its items and members first", handle)
		}
		if err := requireNoOpenChange(tx.Call, handle); err != nil {
			return err
		}
		tx.AccessChanged()
		if err := auth.DeleteTeam(tx.DB, handle); err != nil {
			return err
		}
		return tx.Audit("team.deleted", "team/"+handle, "")
	})
}

// requireNoOpenChange keeps a team's policy in force for the changes that name it. Without the team
// they would need only what the default policy asks. A rejected change counts, since it can be submitted again.
func requireNoOpenChange(c *state.Call, team string) error {
	filter := state.ChangeFilter{Team: team, Statuses: append(models.OpenStatuses(), models.Rejected)}
	open, err := store.Changes(c.DB, filter, state.Window{Limit: 1}, c.ChangeStatus)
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

func teamInUse(c *state.Call, name string) bool {
	kinds := models.Kinds()
	hasItems := func(kind models.Kind) bool { return c.Catalog.Facets(kind).Teams[name] > 0 }
	isMember := func(user models.User) bool {
		return slices.ContainsFunc(user.AllRoles(), func(grant models.Grant) bool {
			_, team := grant.Split()
			return team == name
		})
	}
	return name == models.DefaultTeam || slices.ContainsFunc(kinds[:], hasItems) || slices.ContainsFunc(c.Directory.Users(), isMember)
}
