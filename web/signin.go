package web

import (
	"net/http"
	"slices"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/signin"
)

// maxPublicFormBytes bounds what someone who has not signed in can make the server read.
const maxPublicFormBytes = 1 << 20

func (s *server) signInRoutes() {
	public := func(method, path string, h handler) {
		s.add(route{method: method, path: path, public: true, maxBytes: maxPublicFormBytes}, h)
	}
	public(http.MethodGet, paths.SignIn, s.signInForm)
	public(http.MethodPost, paths.SignIn, s.signIn)
	public(http.MethodGet, paths.Setup, s.setupForm)
	public(http.MethodPost, paths.Setup, s.setup)
	public(http.MethodPost, paths.Language, s.chooseLanguage)
	if len(s.opts.Personas) > 0 {
		public(http.MethodPost, paths.Persona, s.becomePersona)
	}
	if s.opts.OIDC != nil {
		public(http.MethodGet, paths.OIDC, s.beginOIDC)
		public(http.MethodGet, OIDCCallback, s.finishOIDC)
	}
	s.add(route{method: http.MethodPost, path: paths.SignOut, maxBytes: maxPublicFormBytes}, s.signOut)
}

func (s *server) signInForm(r *request) error {
	return r.render(signin.Page(signin.Credentials{}, r.QueryParam("next"), s.opts.OIDC != nil))
}

func (s *server) refuseSignIn(r *request, name, next string, err error) error {
	// The page's own links must not lead back to an OIDC callback, whose code is used up.
	r.showAt(paths.With(paths.SignIn, "next", next))
	return r.refuse(err, func(refusal *models.Error) templ.Component {
		return signin.Page(signin.Credentials{Name: name, Refusal: refusal}, next, s.opts.OIDC != nil)
	})
}

func (s *server) signIn(r *request) error {
	name := r.FormValue("name")
	session, err := s.Accounts.SignIn(r.ctx, name, r.FormValue("password"), r.actor.Address)
	if err != nil {
		return s.refuseSignIn(r, name, r.QueryParam("next"), err)
	}
	return r.enter(session, r.QueryParam("next"))
}

func (s *server) signOut(r *request) error {
	if err := s.Accounts.SignOut(r.ctx, r.actor, r.cookie(SessionCookie)); err != nil {
		return err
	}
	r.clearCookie(SessionCookie)
	return r.done(paths.SignIn, i18n.T(r.ctx, "You have signed out."))
}

func (s *server) setupForm(r *request) error {
	if err := s.Accounts.CheckSetup(r.ctx, r.QueryParam("token")); err != nil {
		return err
	}
	return r.render(signin.SetupPage(signin.Credentials{}, auth.MinPasswordChars))
}

func (s *server) setup(r *request) error {
	admin := models.NewUser{Name: r.FormValue("name"), Password: r.FormValue("password")}
	session, err := s.Accounts.Setup(r.ctx, r.QueryParam("token"), admin, r.actor.Address)
	if err != nil {
		return r.refuse(err, func(refusal *models.Error) templ.Component {
			return signin.SetupPage(signin.Credentials{Name: admin.Name, Refusal: refusal}, auth.MinPasswordChars)
		})
	}
	return r.enter(session, paths.Home)
}

func (s *server) chooseLanguage(r *request) error {
	r.setCookie(languageCookie, i18n.Match(r.FormValue("language"), "").Code, longCookieLifetime)
	return r.redirect(localAddress(r.FormValue("next")))
}

func (s *server) becomePersona(r *request) error {
	name := r.FormValue("persona")
	if !slices.Contains(s.opts.Personas, name) {
		return models.Refuse(models.NotFound, "there is no user %q", name)
	}
	session, err := s.Accounts.StartSession(r.ctx, state.Actor{Name: name, Address: r.actor.Address})
	if err != nil {
		return err
	}
	return r.enter(session, r.FormValue("next"))
}
