package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

type (
	passwordChange struct {
		Current string `json:"current_password"`
		Next    string `json:"password"`
	}
	tokenParams struct {
		User string `query:"user" doc:"Whose tokens to list, if not your own. It takes an admin."`
		All  bool   `query:"all" doc:"Lists everyone's tokens. It takes an admin."`
	}
)

func (s *server) accountRoutes() {
	const tag = "Account"
	get(s, route{
		Pattern: "GET /me",
		ID:      "get-me",
		Tag:     tag,
		Summary: "Show whose token this is",
	}, func(_ context.Context, actor state.Actor, _ *none) (models.User, error) {
		return s.Accounts.Me(actor)
	})
	send(s, route{
		Pattern:      "PUT /me/password",
		ID:           "change-password",
		Tag:          tag,
		Summary:      "Change your password, and end your browser sessions",
		ForAnyPerson: true,
		Secret:       true,
	}, func(ctx context.Context, actor state.Actor, _ *none, body passwordChange) (none, error) {
		return none{}, s.Accounts.ChangePassword(ctx, actor, body.Current, body.Next)
	})
	get(s, route{
		Pattern: "GET /tokens",
		ID:      "list-tokens",
		Tag:     tag,
		Summary: "List API tokens",
	}, func(ctx context.Context, actor state.Actor, p *tokenParams) (models.Page[models.Token], error) {
		if !p.All {
			p.User = cmp.Or(p.User, actor.Name)
		}
		return whole(s.Accounts.Tokens(ctx, actor, p.User))
	})
	send(s, route{
		Pattern:     "POST /tokens",
		ID:          "add-token",
		Tag:         tag,
		Summary:     "Make an API token for yourself or, as an admin, for a service account",
		Description: "Only this answer holds the secret.",
		Status:      http.StatusCreated,
		Secret:      true,
	}, func(ctx context.Context, actor state.Actor, _ *none, request models.NewToken) (models.Token, error) {
		return s.Accounts.AddToken(ctx, actor, request)
	})
	get(s, route{
		Pattern: "DELETE /tokens/{id}",
		ID:      "revoke-token",
		Tag:     tag,
		Summary: "Revoke an API token",
	}, func(ctx context.Context, actor state.Actor, p *ByID) (none, error) {
		return none{}, s.Accounts.RevokeToken(ctx, actor, p.ID)
	})
}
