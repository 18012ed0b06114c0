package client

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/featreg/featreg/models"
)

func userPath(name string) string { return "/users/" + url.PathEscape(name) }

func teamPath(name string) string { return "/teams/" + url.PathEscape(name) }

// Me returns the account that the token belongs to.
func (c *Client) Me(ctx context.Context) (models.User, error) {
	return get[models.User](ctx, c, "/me", nil)
}

// ChangePassword sets the caller's own password, and ends their browser sessions.
func (c *Client) ChangePassword(ctx context.Context, current, next string) error {
	body := params{"current_password": current, "password": next}
	return c.do(ctx, request{method: http.MethodPut, path: "/me/password", body: body})
}

// Users lists people and service accounts, by name.
func (c *Client) Users(ctx context.Context) ([]models.User, error) {
	return list[models.User](ctx, c, "/users", nil)
}

// User returns one person or service account.
func (c *Client) User(ctx context.Context, name string) (models.User, error) {
	return get[models.User](ctx, c, userPath(name), nil)
}

// AddUser adds a person or a service account.
func (c *Client) AddUser(ctx context.Context, user models.NewUser) (models.User, error) {
	return post[models.User](ctx, c, "/users", user)
}

// UpdateUser changes a user. Disabling one ends their sessions and tokens at once.
func (c *Client) UpdateUser(ctx context.Context, name string, update models.UserUpdate) (models.User, error) {
	return call[models.User](ctx, c, request{method: http.MethodPatch, path: userPath(name), body: update})
}

// Teams lists the teams, by name.
func (c *Client) Teams(ctx context.Context) ([]models.Team, error) {
	return list[models.Team](ctx, c, "/teams", nil)
}

// ProposableTeams lists the teams in which the caller may propose changes.
func (c *Client) ProposableTeams(ctx context.Context) ([]models.Team, error) {
	return list[models.Team](ctx, c, "/teams", params{"proposable": true})
}

// SaveTeam adds a team, or sets its description and review policy.
func (c *Client) SaveTeam(ctx context.Context, team models.Team) (models.Team, error) {
	body := params{"description": team.Description, "policy": team.Policy}
	return put[models.Team](ctx, c, teamPath(team.Name), body)
}

// DeleteTeam removes a team that has no items and no members.
func (c *Client) DeleteTeam(ctx context.Context, name string) error {
	return c.do(ctx, request{method: http.MethodDelete, path: teamPath(name)})
}

// Tokens lists a user's API tokens, or the caller's for "". Only admins see others'.
func (c *Client) Tokens(ctx context.Context, user string) ([]models.Token, error) {
	return list[models.Token](ctx, c, "/tokens", params{"user": user})
}

// AllTokens lists everyone's API tokens.
func (c *Client) AllTokens(ctx context.Context) ([]models.Token, error) {
	return list[models.Token](ctx, c, "/tokens", params{"all": true})
}

// AddToken makes an API token, and returns its secret this once.
func (c *Client) AddToken(ctx context.Context, token models.NewToken) (models.Token, error) {
	return post[models.Token](ctx, c, "/tokens", token)
}

// RevokeToken ends one of the caller's API tokens or, for an admin, anyone's.
func (c *Client) RevokeToken(ctx context.Context, id int64) error {
	return c.do(ctx, request{method: http.MethodDelete, path: fmt.Sprintf("/tokens/%d", id)})
}
