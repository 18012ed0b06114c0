// Package web serves featreg's pages. A handler reads a form, calls a use case,
// and renders a view or redirects; it decides nothing that REST does not.
//
// docs/development.md says how to add a page.
package web

import (
	"cmp"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/budget"
	"github.com/featreg/featreg/internal/localtime"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/static"
	"github.com/featreg/featreg/views/ui"
)

// maxFormBytes leaves room for three configs of the largest size, percent-encoded.
const maxFormBytes = 10 << 20

// server holds what every page shares. Handlers are its methods.
type server struct {
	services.UseCases
	opts Options
	// zone is for readers whose own time zone is not known.
	zone *time.Location

	echo *echo.Echo
	csrf echo.MiddlewareFunc
}

// Mount adds the pages to e. They also answer every path that nothing else claims.
func Mount(e *echo.Echo, useCases services.UseCases, opts Options) {
	opts.BasePath = strings.TrimSuffix(opts.BasePath, "/")
	opts.Budget = cmp.Or(opts.Budget, budget.OfProcess())
	opts.Logger = cmp.Or(opts.Logger, slog.New(slog.DiscardHandler))
	s := &server{UseCases: useCases, opts: opts, zone: localtime.OfMachine(), echo: e}
	s.csrf = middleware.CSRFWithConfig(middleware.CSRFConfig{
		TokenLookup:    "form:" + ui.CSRFField,
		ContextKey:     ui.CSRFField,
		CookieName:     csrfCookie,
		CookiePath:     s.cookiePath(),
		CookieMaxAge:   int(longCookieLifetime.Seconds()),
		CookieHTTPOnly: true,
		CookieSecure:   opts.HTTPS,
		CookieSameSite: http.SameSiteLaxMode,
	})
	e.GET(static.Prefix+"*", echo.WrapHandler(http.HandlerFunc(static.Serve)), middleware.Gzip())
	s.add(route{method: echo.RouteNotFound, path: "/*", public: true}, func(*request) error { return errNoPage() })
	s.routes()
}

// form adds a page that proposes a change, and whose form posts to the page itself.
func (s *server) form(path string, h handler) {
	s.get(path, h)
	s.post(path, auth.Propose, h)
}

// handler answers a request. An error that it returns becomes a page.
type handler func(r *request) error

// route says where a handler answers, and whom.
type route struct {
	method string
	path   string
	// public routes also answer people who have not signed in.
	public bool
	// maxBytes bounds the request's body, in place of [maxFormBytes].
	maxBytes int64
	// takesFiles is set if the form holds files to import.
	takesFiles bool
	// needs is what a person must be allowed to do, in at least one team, before their form is read.
	// The use case still decides whether the request itself is allowed.
	needs auth.Action
}

// get adds a page for people who have signed in.
func (s *server) get(path string, h handler) {
	s.add(route{method: http.MethodGet, path: path}, s.orByName(path, h))
}

// post adds the target of a form. needs is as in [route].
func (s *server) post(path string, needs auth.Action, h handler) {
	s.add(route{method: http.MethodPost, path: path, needs: needs}, h)
}

// add puts a handler behind the guards that every page has.
func (s *server) add(at route, h handler) {
	s.echo.Add(at.method, at.path, func(c echo.Context) error {
		r := s.newRequest(c)
		defer r.answer.Close()
		if err := s.work(r, at, h); err != nil {
			return err
		}
		if r.status == 0 { // a redirect or a stream, which has gone out already
			return nil
		}
		return r.answer.Send(r.Response(), r.status)
	}, secureHeaders())
}

// work runs a handler, whose answer waits in r.answer. It frees all else that the request held,
// so that a slow browser costs little memory.
func (s *server) work(r *request, at route, h handler) error {
	defer r.memory.Release()
	defer r.dropForm()
	if err := s.serve(r, at, h); err != nil {
		return s.fail(r, err)
	}
	return nil
}

// serve finds out who is asking, checks their role, reads their form and checks its CSRF token, in that order.
// Only then does it call the handler.
func (s *server) serve(r *request, at route, h handler) error {
	if err := s.authenticate(r); err != nil {
		return err
	}
	if r.frame.User == nil && !at.public {
		return r.askToSignIn()
	}
	r.chargeTo(r.actor.Name)
	if at.needs != "" {
		if err := s.Replica.Authorize(r.actor, at.needs, auth.Anywhere); err != nil {
			r.frame.CSRFToken = r.cookie(csrfCookie) // for the forms in the refusal's frame
			return err
		}
	}
	if err := r.readForm(at); err != nil {
		return err
	}
	r.frame.AnswersForm = r.isPost()
	r.actor = r.actor.HavingSeen(models.Seen(r.Request().PostForm.Get(ui.SeenField)))
	return s.csrf(func(c echo.Context) error {
		r.frame.CSRFToken, _ = c.Get(ui.CSRFField).(string)
		return h(r)
	})(r.Context)
}

// secureHeaders allows no inline script or style, and nothing from another origin.
func secureHeaders() echo.MiddlewareFunc {
	return middleware.SecureWithConfig(middleware.SecureConfig{
		ContentSecurityPolicy: "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
			"connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
		ContentTypeNosniff: "nosniff",
		ReferrerPolicy:     "same-origin",
	})
}

// requiring refuses people who may not do an action, before the handler runs.
func (s *server) requiring(action auth.Action, scope auth.Scope, h handler) handler {
	return func(r *request) error {
		if err := s.Replica.Authorize(r.actor, action, scope); err != nil {
			return err
		}
		return h(r)
	}
}

// forAdmins keeps a page from people who could use none of its forms. Each use case still authorises for itself.
func (s *server) forAdmins(scope auth.Scope, h handler) handler {
	return s.requiring(auth.Manage, scope, h)
}
