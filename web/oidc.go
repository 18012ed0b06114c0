package web

import (
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/signin"
	"github.com/featreg/featreg/models"
)

// OIDCCallback is the path to which a provider sends people back.
const OIDCCallback = paths.OIDC + "/callback"

const (
	attemptCookie = "featreg_oidc"
	// attemptLifetime leaves time for a second factor.
	attemptLifetime = 15 * time.Minute
	// maxNextBytes keeps the cookie, once escaped, within the 4 KiB that browsers store.
	maxNextBytes = 1000
)

// beginOIDC sends the browser to the provider. A link leads here, and not a form,
// because the pages' content security policy would stop a form from leaving the site.
func (s *server) beginOIDC(r *request) error {
	attempt, address, err := s.opts.OIDC.Begin(r.ctx)
	if err != nil {
		return s.refuseOIDC(r, "", err)
	}
	kept := url.Values{"state": {attempt.State}, "nonce": {attempt.Nonce}, "verifier": {attempt.Verifier}}
	if next := r.QueryParam("next"); len(next) <= maxNextBytes {
		kept.Set("next", next)
	}
	r.setCookie(attemptCookie, kept.Encode(), attemptLifetime)
	return r.Redirect(http.StatusSeeOther, address)
}

func (s *server) finishOIDC(r *request) error {
	kept, _ := url.ParseQuery(r.cookie(attemptCookie)) // a damaged one matches no state
	r.clearCookie(attemptCookie)
	attempt := signin.Attempt{State: kept.Get("state"), Nonce: kept.Get("nonce"), Verifier: kept.Get("verifier")}
	person, err := s.opts.OIDC.Finish(r.ctx, attempt, r.QueryParams())
	if err != nil {
		return s.refuseOIDC(r, kept.Get("next"), err)
	}
	if person.GroupsUnknown != nil {
		s.opts.Logger.WarnContext(r.ctx, "someone's groups are unknown",
			"name", person.Name, "account", person.Account, "error", person.GroupsUnknown)
	}
	session, err := s.Accounts.SignInAs(r.ctx, person, r.actor.Address)
	if err != nil {
		return s.refuseSignIn(r, "", kept.Get("next"), err)
	}
	return r.enter(session, kept.Get("next"))
}

// refuseOIDC logs every failure. The page shows only a refusal, whose words are meant for people.
func (s *server) refuseOIDC(r *request, next string, err error) error {
	level := slog.LevelError
	if code := models.CodeOf(err); code == models.Unauthenticated || code == models.Forbidden {
		level = slog.LevelWarn // the person may just have pressed Cancel
	}
	s.opts.Logger.Log(r.ctx, level, "OIDC sign-in failed", "error", err)
	if models.CodeOf(err) == "" {
		err = models.Refuse(models.Unavailable,
			"single sign-on failed; try again, or ask the operator, whose log says why")
	}
	return s.refuseSignIn(r, "", next, err)
}
