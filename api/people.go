package api

import (
	"context"
	"net/http"
	"slices"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

type (
	byName struct {
		Name string `path:"name"`
	}
	teamParams struct {
		Proposable bool `query:"proposable" doc:"Keeps the teams in which you may propose changes."`
	}
	teamSettings struct {
		Description string        `json:"description,omitempty"`
		Policy      models.Policy `json:"policy"`
	}
)

func (s *server) peopleRoutes() {
	const tag = "People and teams"
	get(s, route{
		Pattern: "GET /users",
		ID:      "list-users",
		Tag:     tag,
		Summary: "List people and service accounts",
	}, func(_ context.Context, actor state.Actor, _ *none) (models.Page[models.User], error) {
		users, err := s.Accounts.Users(actor)
		return whole(eachSeen(users, seenUser), err)
	})
	send(s, route{
		Pattern: "POST /users",
		ID:      "add-user",
		Tag:     tag,
		Summary: "Add a person or a service account",
		Needs:   auth.Manage,
		Status:  http.StatusCreated,
		Secret:  true,
	}, func(ctx context.Context, actor state.Actor, _ *none, user models.NewUser) (models.User, error) {
		return s.Accounts.AddUser(ctx, actor, user)
	})
	get(s, route{
		Pattern: "GET /users/{name}",
		ID:      "get-user",
		Tag:     tag,
		Summary: "Get a person or a service account",
	}, func(ctx context.Context, actor state.Actor, p *byName) (models.User, error) {
		user, err := s.Accounts.User(ctx, actor, p.Name)
		return seenUser(user), err
	})
	send(s, route{
		Pattern: "PATCH /users/{name}",
		ID:      "update-user",
		Guarded: true,
		Tag:     tag,
		Summary: "Change a user's details, roles or password, or disable them",
		Description: "Disabling a user ends their sessions and tokens at once. Users are never deleted, " +
			"because history names them.",
		Secret: true,
		Needs:  auth.Manage,
	}, func(ctx context.Context, actor state.Actor, p *byName, update models.UserUpdate) (models.User, error) {
		return s.Accounts.UpdateUser(ctx, actor, p.Name, update)
	})
	get(s, route{
		Pattern: "GET /teams",
		ID:      "list-teams",
		Tag:     tag,
		Summary: "List teams with their review policies",
	}, s.teams)
	send(s, route{
		Pattern: "PUT /teams/{name}",
		ID:      "save-team",
		Guarded: true,
		Tag:     tag,
		Summary: "Add a team, or set its description and review policy",
		Needs:   auth.Manage,
	}, func(ctx context.Context, actor state.Actor, p *byName, body teamSettings) (models.Team, error) {
		team := models.Team{Name: p.Name, Description: body.Description, Policy: body.Policy}
		return s.Accounts.SaveTeam(ctx, actor, team)
	})
	get(s, route{
		Pattern: "DELETE /teams/{name}",
		ID:      "delete-team",
		Guarded: true,
		Tag:     tag,
		Summary: "Delete a team that has no items and no members",
		Needs:   auth.Manage,
	}, func(ctx context.Context, actor state.Actor, p *byName) (none, error) {
		return none{}, s.Accounts.DeleteTeam(ctx, actor, p.Name)
	})
}

func (s *server) teams(_ context.Context, actor state.Actor, p *teamParams) (models.Page[models.Team], error) {
	teams, err := s.Accounts.Teams(actor)
	if p.Proposable {
		teams = slices.DeleteFunc(slices.Clone(teams), func(team models.Team) bool {
			return s.Replica.Authorize(actor, auth.Propose, auth.In(team.Name)) != nil
		})
	}
	return whole(eachSeen(teams, seenTeam), err)
}
