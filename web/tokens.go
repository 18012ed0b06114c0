package web

import (
	"time"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/admin"
)

// maxTokenDays keeps an expiry within what a [time.Duration] can hold.
const maxTokenDays = 36500

func (s *server) tokenRoutes() {
	s.get(paths.Tokens, s.allTokens)
	s.post(paths.Tokens+"/revoke", auth.Manage, s.forAdmins(auth.Everywhere, func(r *request) error {
		return s.revokeToken(r, paths.Tokens)
	}))
}

func (s *server) allTokens(r *request) error {
	tokens, err := s.tokenPanel(r, "", paths.Tokens)
	if err != nil {
		return err
	}
	return r.render(admin.TokensPage(&tokens))
}

// tokenPanel lists a user's tokens, or everyone's for "".
func (s *server) tokenPanel(r *request, user, address string) (admin.TokenPanel, error) {
	tokens, err := s.Accounts.Tokens(r.ctx, r.actor, user)
	if err != nil {
		return admin.TokenPanel{}, err
	}
	seen := models.SeenOfTokens(tokens)
	tokens = searched(r, tokens, func(token models.Token) string { return token.User + "\n" + token.Label })
	return admin.TokenPanel{
		Paged:    numberedPage(r, tokens),
		Seen:     seen,
		Path:     address,
		CanAdd:   user != "",
		Everyone: user == "",
		Days:     admin.DefaultTokenDays,
	}, nil
}

// addToken answers with the page that holds the panel, and not with a redirect, so that
// the secret is in no cookie or address.
func (s *server) addToken(r *request, user string, panel *admin.TokenPanel, page refusalView) error {
	token, err := s.createToken(r, user)
	if err != nil {
		return r.refuse(err, func(refusal *models.Error) templ.Component {
			panel.Label = r.FormValue("label")
			panel.Days = r.FormValue("days")
			panel.Refusal = refusal
			return page(refusal)
		})
	}
	*panel, err = s.tokenPanel(r, user, panel.Path) // again, now with the new token
	if err != nil {
		return err
	}
	panel.Created = &token
	return r.render(page(nil))
}

func (s *server) createToken(r *request, user string) (models.Token, error) {
	days, err := r.number("days")
	if err != nil {
		return models.Token{}, err
	}
	request := models.NewToken{User: user, Label: r.FormValue("label")}
	if days != 0 {
		days = max(-1, min(days, maxTokenDays))
		request.ExpiresAt = s.Replica.Now().Add(time.Duration(days) * 24 * time.Hour)
	}
	return s.Accounts.AddToken(r.ctx, r.actor, request)
}

func (s *server) revokeToken(r *request, back string) error {
	id, err := r.number("token")
	if err != nil {
		return err
	}
	if err := s.Accounts.RevokeToken(r.ctx, r.actor, id); err != nil {
		return err
	}
	return r.done(back, i18n.T(r.ctx, "The token is revoked."))
}
