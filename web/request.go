package web

import (
	"context"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/internal/budget"
	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/ui"
)

// request is one request for a page. Its form has been parsed and its CSRF token checked.
type request struct {
	echo.Context
	// ctx ends with the request and carries frame, so it serves both the registry and [i18n.T].
	ctx   context.Context // a request is what a context belongs to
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
	r.frame = &ui.Frame{
		Locale: i18n.Match(r.cookie(languageCookie), c.Request().Header.Get("Accept-Language")),
		URL:    c.Request().URL, Now: s.Replica.Now().Local(), Site: s.Replica.Assumptions(), Personas: s.opts.Personas,
		HasMonitor: s.Health.HasMonitor(),
		BasePath:   s.opts.BasePath,
	}
	r.chargeTo("")
	r.ctx = ui.WithFrame(budget.With(c.Request().Context(), &r.memory), r.frame)
	return r
}

// chargeTo names the user whose share of the replica's memory the request uses.
func (r *request) chargeTo(user string) {
	r.memory = r.server.opts.Budget.Request(user)
	r.answer = r.memory.Spool()
}

// isFragment reports whether one of our scripts asks for a part of the page.
func (r *request) isFragment() bool { return r.Request().Header.Get(fragmentHeader) != "" }

// id reads a number in the path.
func (r *request) id(name string) (int64, error) {
	id, err := strconv.ParseInt(r.Param(name), 10, 64)
	if err != nil {
		return 0, errNoPage()
	}
	return id, nil
}

// number reads a whole number in the query or the form, full-width or not. It is 0 if there is none.
func (r *request) number(name string) (int64, error) {
	text := models.Narrow(strings.TrimSpace(r.FormValue(name)))
	if text == "" {
		return 0, nil
	}
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, models.RefuseField(name, "%s must be a whole number, not %q", name, text)
	}
	return number, nil
}

// window is the page of a list that [ui.Pager] links to.
func (r *request) window() state.Window { return state.Window{Cursor: r.QueryParam("cursor")} }
