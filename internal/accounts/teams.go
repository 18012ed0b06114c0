package accounts

import (
	"context"
	"fmt"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/auditlog"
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

// AddTeam adds a team. It refuses a name that is taken, so that no team's policy is replaced unseen.
func (s *Service) AddTeam(ctx context.Context, actor state.Actor, team models.Team) (models.Team, error) {
	name, _ := models.Handle(team.Name) // saveTeam refuses a bad name
	return state.WriteValue(ctx, s.replica, actor, func(tx *state.Tx) (models.Team, error) {
		if err := tx.Require(auth.Manage, auth.Everywhere); err != nil {
			return models.Team{}, err
		}
		if _, exists := tx.Directory.Team(name); exists {
			return models.Team{}, models.RefuseField("name", "there is a team %q already", name)
		}
		return s.saveTeam(tx, team)
	})
}

// SaveTeam adds a team, or sets its description and review policy. The team's own admins may do so too.
func (s *Service) SaveTeam(ctx context.Context, actor state.Actor, team models.Team) (models.Team, error) {
	name, _ := models.Handle(team.Name) // saveTeam refuses a bad name
	return state.WriteValue(ctx, s.replica, actor, func(tx *state.Tx) (models.Team, error) {
		if err := tx.Require(auth.Manage, auth.In(name)); err != nil {
			return models.Team{}, err
		}
		if err := requireSeenTeam(tx.Call, name); err != nil {
			return models.Team{}, err
		}
		return s.saveTeam(tx, team)
	})
}

func requireSeenTeam(c *state.Call, name string) error {
	current := models.SeenNothing
	if team, exists := c.Directory.Team(name); exists {
		current = models.SeenOf(team)
	}
	return c.Actor.RequireSeen(models.Say("the team %s", name), current)
}

// saveTeam returns the team with its name as it is stored.
func (s *Service) saveTeam(tx *state.Tx, team models.Team) (models.Team, error) {
	name, valid := models.Handle(team.Name)
	if !valid {
		return models.Team{}, models.RefuseField("name", "%s", models.NotAHandle(team.Name))
	}
	team.Name = name
	old, existed := tx.Directory.Team(name)
	if team.Policy.LiveRead && !old.Policy.LiveRead && !s.fleet.HasLiveReads() {
		return models.Team{}, fleet.ErrNoRouter() // nobody could approve anything
	}
	if err := checkIDRange(team, tx.Directory.Teams()); err != nil {
		return models.Team{}, err
	}
	if err := auth.SaveTeam(tx.DB, team); err != nil {
		return models.Team{}, err
	}
	tx.AccessChanged()
	detail := auditlog.Fields(team)
	if existed {
		detail = auditlog.Changes(old, team)
	}
	if err := tx.Audit("team.saved", teamSubject(name), detail); err != nil {
		return models.Team{}, err
	}
	return team, nil
}

// checkIDRange refuses a range from which another team could be given the same id.
func checkIDRange(team models.Team, all []models.Team) error {
	const field = "policy.id_range"
	ids := team.Policy.IDRange
	if !ids.IsZero() && !ids.IsValid() {
		return models.RefuseField(field, "%s", models.NotAnIDRange(ids.String()))
	}
	for _, other := range all {
		if other.Name != team.Name && other.Policy.IDRange.Overlaps(ids) {
			return models.RefuseField(field,
				"the id range %s overlaps that of the team %s, %s", ids, other.Name, other.Policy.IDRange)
		}
	}
	return nil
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
		if err := requireSeenTeam(tx.Call, handle); err != nil {
			return err
		}
		if teamInUse(tx.Call, handle) {
			return models.Refuse(models.Conflicting,
				"the team %s is still in use; move its items and members first", handle)
		}
		if err := requireNoOpenChange(tx.Call, handle); err != nil {
			return err
		}
		tx.AccessChanged()
		if err := auth.DeleteTeam(tx.DB, handle); err != nil {
			return err
		}
		return tx.Audit("team.deleted", teamSubject(handle), "")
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
	changes := models.Say("change %s", open.Items[0].ID)
	if open.Total > 1 {
		changes = models.Say("%s (and %s more)", changes, open.Total-1)
	}
	return models.Refuse(models.Conflicting,
		"the team %s is still in use by %s; publish or withdraw that first", team, changes)
}

func teamInUse(c *state.Call, name string) bool {
	if name == models.DefaultTeam {
		return true
	}
	for _, kind := range models.AllKinds() {
		if c.Catalog.Facets(kind).Teams[name] > 0 {
			return true
		}
	}
	for _, user := range c.Directory.Users() {
		for _, grant := range user.AllRoles() {
			if _, team := grant.Split(); team == name {
				return true
			}
		}
	}
	return false
}

// teamSubject names a team in the audit log.
func teamSubject(name string) string { return "team/" + name }

// ProposableTeams lists the teams in which the actor may propose changes.
func (s *Service) ProposableTeams(actor state.Actor) []string {
	c := state.Call{View: s.replica.View(), Actor: actor}
	return c.ProposableTeams()
}
