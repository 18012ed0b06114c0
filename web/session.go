package web

import (
	"net/url"
	"strings"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/accounts"
	"github.com/featreg/featreg/internal/paths"
	httpserver "github.com/featreg/featreg/internal/server"
	"github.com/featreg/featreg/models"
)

// authenticate finds out who is asking. Someone whose session has ended counts as not signed in.
func (s *server) authenticate(r *request) error {
	r.actor.Address = r.RealIP()
	secret := r.cookie(SessionCookie)
	if secret == "" {
		return nil
	}
	actor, err := s.Accounts.BySession(r.ctx, secret, r.actor.Address)
	if models.CodeOf(err) == models.Unauthenticated {
		return nil
	}
	if err != nil {
		return err
	}
	user, err := s.Accounts.Me(actor)
	if err != nil {
		return err
	}
	httpserver.SetUser(r.ctx, actor.Name)
	r.actor = actor
	r.frame.User = &user
	r.frame.CanRead = r.can(auth.Read, auth.Anywhere)
	r.frame.ProposesIn = func(team string) bool { return r.can(auth.Propose, auth.In(team)) }
	r.frame.CanPropose = r.can(auth.Propose, auth.Anywhere)
	r.frame.CanAdmin = r.can(auth.Manage, auth.Anywhere)
	r.frame.CanAdminAll = r.can(auth.Manage, auth.Everywhere)
	r.frame.Held = !s.Replica.HeldSince().IsZero()
	if !r.frame.CanRead {
		r.frame.Admins, err = s.Accounts.WhomToAsk(actor)
	}
	return err
}

// askToSignIn leads to the sign-in page, and from there back to the page that was wanted.
func (r *request) askToSignIn() error {
	if r.isFragment() {
		return models.Refuse(models.Unauthenticated, "your session has ended")
	}
	next := r.frame.URL.RequestURI()
	if r.isPost() {
		next = r.sentFrom()
	}
	if next == paths.Home {
		next = ""
	}
	return r.redirect(paths.With(paths.SignIn, "next", next))
}

// sentFrom is the page whose form or script sent the request, or "" if the browser does not say.
func (r *request) sentFrom() string {
	referrer, err := url.Parse(r.Request().Referer())
	if err != nil || referrer.Host == "" {
		return ""
	}
	return localAddress(strings.TrimPrefix(referrer.RequestURI(), r.frame.BasePath))
}

// enter hands the browser its session, and sends it on to an address that the request supplied.
func (r *request) enter(session accounts.Session, next string) error {
	r.setCookie(SessionCookie, session.Secret, session.ExpiresAt.Sub(r.frame.Now))
	if next == paths.SignIn {
		next = paths.Home
	}
	return r.redirect(localAddress(next))
}
