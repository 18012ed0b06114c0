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

const ownTokensURL = paths.Account + "/tokens"

// maxTokenDays keeps an expiry within what a [time.Duration] can hold.
const maxTokenDays = 36500

func (s *server) accountRoutes() {
	s.get(paths.Account, func(r *request) error { return s.showAccount(r, nil) })
	s.post(paths.Account+"/password", auth.Read, s.changePassword)
	s.post(ownTokensURL, auth.Read, s.addOwnToken)
	s.post(ownTokensURL+"/revoke", auth.Read, func(r *request) error { return s.revokeToken(r, paths.Account) })
}

func (s *server) tokenRoutes() {
	s.get(paths.Tokens, s.allTokens)
	s.post(paths.Tokens+"/revoke", auth.Manage, s.forAdmins(auth.Everywhere, func(r *request) error {
		return s.revokeToken(r, paths.Tokens)
	}))
}

func (s *server) showAccount(r *request, refused error) error {
	tokens, err := s.tokenPanel(r, r.actor.Name, ownTokensURL)
	if err != nil {
		return err
	}
	return r.renderOrRefuse(refused, func(refusal *models.Error) templ.Component { return admin.AccountPage(&tokens, refusal) })
}

// changePassword ends every session, and then starts a new one for this browser.
func (s *server) changePassword(r *request) error {
	r.showAt(paths.Account)
	password := r.FormValue("password")
	if password != r.FormValue("repeated") {
		return s.showAccount(r, models.RefuseField("repeated", "the two new passwords differ"))
	}
	if err := s.Accounts.ChangePassword(r.ctx, r.actor, r.FormValue("current_password"), password); err != nil {
		return s.showAccount(r, err)
	}
	session, err := s.Accounts.StartSession(r.ctx, r.actor)
	if err != nil {
		return err
	}
	r.setFlash(i18n.T(r.ctx, "Your password is changed, and your other sessions have ended."))
	return r.enter(session, paths.Account)
}

// tokenPanel lists a user's tokens, or everyone's for "".
func (s *server) tokenPanel(r *request, user, address string) (admin.TokenPanel, error) {
	tokens, err := s.Accounts.Tokens(r.ctx, r.actor, user)
	tokens = searched(r, tokens, func(token models.Token) string { return token.User + "\n" + token.Label })
	return admin.TokenPanel{
		Paged:    numberedPage(r, tokens),
		Path:     address,
		CanAdd:   user != "",
		Everyone: user == "",
		Days:     admin.DefaultTokenDays,
	}, err
}

func (s *server) allTokens(r *request) error {
	tokens, err := s.tokenPanel(r, "", paths.Tokens)
	if err != nil {
		return err
	}
	return r.render(admin.TokensPage(&tokens))
}

func (s *server) addOwnToken(r *request) error {
	r.showAt(paths.Account)
	tokens, err := s.tokenPanel(r, r.actor.Name, ownTokensURL)
	if err != nil {
		return err
	}
	return s.addToken(r, r.actor.Name, &tokens, func(refusal *models.Error) templ.Component { return admin.AccountPage(&tokens, refusal) })
}

// addToken answers with the page that holds the panel, and not with a redirect, so that
// the secret is in no cookie or address.
func (s *server) addToken(r *request, user string, panel *admin.TokenPanel, page func(*models.Error) templ.Component) error {
	token, err := s.mintToken(r, user)
	if err != nil {
		return r.refuse(err, func(refusal *models.Error) templ.Component {
			panel.Label, panel.Days, panel.Refusal = r.FormValue("label"), r.FormValue("days"), refusal
			return page(refusal)
		})
	}
	if *panel, err = s.tokenPanel(r, user, panel.Path); err != nil {
		return err
	}
	panel.Created = &token
	return r.render(page(nil))
}

func (s *server) mintToken(r *request, user string) (models.Token, error) {
	days, err := r.number("days")
	if err != nil {
		return models.Token{}, err
	}
	request := models.NewToken{User: user, Label: r.FormValue("label")}
	if days != 0 {
		request.ExpiresAt = s.Replica.Now().Add(time.Duration(max(-1, min(days, maxTokenDays))) * 24 * time.Hour)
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
