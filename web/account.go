package web

import (
	"net/http"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/admin"
)

const ownTokensURL = paths.Account + "/tokens"

func (s *server) accountRoutes() {
	s.get(paths.Account, func(r *request) error { return s.showAccount(r, nil) })
	// These two take no role, and so no larger form than anyone may send.
	s.add(route{method: http.MethodPost, path: paths.Account + "/password", maxBytes: maxPublicFormBytes},
		s.changePassword)
	s.add(route{method: http.MethodPost, path: paths.Account + "/zone", maxBytes: maxPublicFormBytes}, s.chooseZone)
	s.post(ownTokensURL, auth.Read, s.addOwnToken)
	s.post(ownTokensURL+"/revoke", auth.Read, func(r *request) error { return s.revokeToken(r, paths.Account) })
}

func (s *server) showAccount(r *request, refused error) error {
	var tokens *admin.TokenPanel // a token would be of no use to someone who cannot read
	if r.frame.CanRead {
		panel, err := s.tokenPanel(r, r.actor.Name, ownTokensURL)
		if err != nil {
			return err
		}
		tokens = &panel
	}
	return r.renderOrRefuse(refused, func(refusal *models.Error) templ.Component {
		return admin.AccountPage(tokens, refusal)
	})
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

func (s *server) addOwnToken(r *request) error {
	r.showAt(paths.Account)
	tokens, err := s.tokenPanel(r, r.actor.Name, ownTokensURL)
	if err != nil {
		return err
	}
	return s.addToken(r, r.actor.Name, &tokens, func(refusal *models.Error) templ.Component {
		return admin.AccountPage(&tokens, refusal)
	})
}
