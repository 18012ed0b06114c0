package web

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/budget"
	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/views/ui"
)

// request is one request for a page. Its form has been parsed and its CSRF token checked.
type request struct {
	echo.Context
	// ctx ends with the request and carries frame, so it serves both the registry and [i18n.T].
	ctx   context.Context // it lives no longer than the request
	frame *ui.Frame
	actor state.Actor // without a name until someone signs in

	memory budget.Request
	// answer and status are sent once the handler has returned.
	answer budget.Spool
	status int

	server *server
}

func (s *server) newRequest(c echo.Context) *request {
	r := &request{Context: c, server: s}
	zone, isChosen := r.readersZone()
	r.frame = &ui.Frame{
		FollowsBrowser: !isChosen,
		Locale:         i18n.Match(r.cookie(languageCookie), c.Request().Header.Get("Accept-Language")),
		URL:            c.Request().URL,
		BasePath:       s.opts.BasePath,
		Now:            s.Replica.Now().In(zone),
		Site:           s.Replica.Assumptions(),
		Personas:       s.opts.Personas,
		HasMonitor:     s.Health.HasMonitor(),
	}
	r.nameColumnsWith(nil)
	r.chargeTo("")
	r.ctx = ui.WithFrame(budget.With(c.Request().Context(), &r.memory), r.frame)
	return r
}

// can reports whether the person may do something. It is for choosing what a page offers: use cases authorise again.
func (r *request) can(action auth.Action, scope auth.Scope) bool {
	return r.server.Replica.Authorize(r.actor, action, scope) == nil
}

func (r *request) isPost() bool { return r.Request().Method == http.MethodPost }

// chargeTo names the user whose share of the replica's memory the request uses.
func (r *request) chargeTo(user string) {
	r.memory = r.server.opts.Budget.Request(user)
	r.answer = r.memory.Spool()
}

// isFragment reports whether one of our scripts asks for a part of the page.
func (r *request) isFragment() bool { return r.Request().Header.Get(fragmentHeader) != "" }
