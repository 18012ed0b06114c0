package web

import (
	"errors"
	"net/http"
	"net/url"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/ui"
)

const fragmentHeader = "X-Fragment"

// render answers with a page, or with a fragment if a script asked for one.
func (r *request) render(view templ.Component) error { return r.renderAs(http.StatusOK, view) }

// renderAs renders in full before it sends, so that a view that fails leaves room for an error page.
func (r *request) renderAs(status int, view templ.Component) error {
	if !r.isFragment() {
		r.frame.Flash = r.takeFlash()
		r.frame.Outcome = r.outcome(status)
		if r.frame.CanPropose {
			// A page is worth showing without its banner, above all one that says that the database is down.
			r.frame.Draft, _ = r.server.Registry.Draft(r.ctx, r.actor)
		}
	}
	html := templ.GetBuffer()
	defer templ.ReleaseBuffer(html)
	if err := view.Render(r.ctx, html); err != nil {
		return err
	}
	header := r.Response().Header()
	header.Set(echo.HeaderContentType, echo.MIMETextHTMLCharsetUTF8)
	header.Set(echo.HeaderCacheControl, "no-store") // or Back would show the page after signing out
	header.Add(echo.HeaderVary, fragmentHeader)
	r.status = status
	_, err := html.WriteTo(&r.answer)
	return err
}

// outcome says what became of the form that led to a page with a status.
func (r *request) outcome(status int) ui.Outcome {
	switch {
	case r.isPost() && status >= http.StatusBadRequest:
		return ui.Refused
	case r.isPost() || r.frame.Flash != "":
		return ui.Accepted
	}
	return ""
}

// refusalView makes a page with a form, given why that form was refused. The refusal is nil if it was not.
type refusalView func(refusal *models.Error) templ.Component

// refuse shows a form again, with what was typed and why it was refused. An outage
// is such a reason, so that it costs nobody their typing. Any other fault stays an error.
func (r *request) refuse(err error, view refusalView) error {
	if refusal, isRefusal := errors.AsType[*models.Error](err); isRefusal {
		return r.renderAs(refusal.Code.Status(), view(refusal))
	}
	outage := state.Outage(err)
	if outage == nil {
		return err
	}
	r.logFault(err)
	return r.renderAs(outage.Code.Status(), view(outage))
}

// renderOrRefuse shows a page that has a form: as it is, or with why that form was refused.
func (r *request) renderOrRefuse(refused error, view refusalView) error {
	if refused == nil {
		return r.render(view(nil))
	}
	return r.refuse(refused, view)
}

// refuseAt is [request.refuse] for a form that posts to an address which is no page.
func (r *request) refuseAt(address string, err error, view refusalView) error {
	r.showAt(address)
	return r.refuse(err, view)
}

// showAt makes the page's links to itself use another of featreg's addresses than the request's.
func (r *request) showAt(address string) {
	r.frame.URL, _ = url.Parse(address) // our own addresses always parse
}

func (r *request) logFault(err error) {
	log := r.server.opts.Logger
	log.ErrorContext(r.ctx, "a page failed", "method", r.Request().Method, "route", r.Path(), "error", err)
}

// redirect sends the browser on to one of featreg's paths.
// An address that came from the request needs [localAddress] first.
func (r *request) redirect(address string) error {
	return r.Redirect(http.StatusSeeOther, ui.Href(r.ctx, address))
}

// done redirects to a page that then says, once, what was done.
func (r *request) done(address, flash string) error {
	r.setFlash(flash)
	return r.redirect(address)
}

func errNoPage() error { return models.Refuse(models.NotFound, "there is no page at this address") }

// fail is the one place where an error becomes a page.
func (s *server) fail(r *request, err error) error {
	r.answer.Close() // it may hold the start of what failed
	r.status = 0
	if r.ctx.Err() != nil {
		return nil // nobody is listening
	}
	refusal := r.explain(err)
	if r.Response().Committed {
		return nil
	}
	if r.isFragment() || r.isPost() {
		r.frame.Back = r.sentFrom()
	}
	if r.isFragment() {
		return r.renderAs(refusal.Code.Status(), ui.Failure(refusal))
	}
	r.frame.AnswersForm = false // an error page has no address of its own, and reloading it may succeed
	return r.renderAs(refusal.Code.Status(), ui.ErrorPage(refusal))
}

// explain returns what to tell the person about an error. It logs a fault, whose own words are not for them.
func (r *request) explain(err error) *models.Error {
	if _, isCSRF := errors.AsType[*echo.HTTPError](err); isCSRF { // nothing else here raises echo's own errors
		return models.Refuse(models.Forbidden,
			"this form is too old or came from another site; go back, reload the page and send it again")
	}
	if refusal, isRefusal := errors.AsType[*models.Error](err); isRefusal {
		return refusal
	}
	r.logFault(err)
	if outage := state.Outage(err); outage != nil {
		return outage
	}
	return &models.Error{Message: models.Say("featreg could not answer; its log says why")}
}
