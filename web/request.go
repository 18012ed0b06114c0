package web

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/internal/registry"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views"
)

// uploadMemoryBytes is how much of an upload stays in memory. The rest waits in a temporary file.
const uploadMemoryBytes = 8 << 20

// request is one request for a page. Its form has been parsed and its CSRF token checked.
type request struct {
	echo.Context
	// ctx ends with the request and carries frame, so it serves both the registry and [views.T].
	ctx   context.Context // a request is what a context belongs to
	frame *views.Frame
	actor registry.Actor // without a name until someone signs in

	server *server
}

func (s *server) newRequest(c echo.Context) *request {
	r := &request{Context: c, server: s}
	r.frame = &views.Frame{
		Locale: views.MatchLocale(r.cookie(languageCookie), c.Request().Header.Get("Accept-Language")),
		URL:    c.Request().URL, Now: s.reg.Now().Local(), Site: s.reg.Assumptions(), Personas: s.opts.Personas,
		HasMonitor: s.reg.HasMonitor(),
	}
	r.ctx = views.WithFrame(c.Request().Context(), r.frame)
	return r
}

// parseForm reads the whole form at once, since FormValue would take a broken one for an empty one.
func (r *request) parseForm(maxBytes int64) error {
	raw := r.Request()
	raw.Body = http.MaxBytesReader(r.Response().Writer, raw.Body, maxBytes)
	err := raw.ParseForm()
	if err == nil {
		err = raw.ParseMultipartForm(uploadMemoryBytes)
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return models.Refuse(models.TooLarge, "this form takes up to %s MiB", maxBytes>>20)
	}
	if err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return models.Refuse(models.Invalid, "the address or the form cannot be read: %s", err)
	}
	if form := raw.MultipartForm; form != nil {
		context.AfterFunc(r.ctx, func() { _ = form.RemoveAll() }) // the server misses a request that middleware copied
	}
	return nil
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

// window is the page of a list that [views.Pager] links to.
func (r *request) window() registry.Window { return registry.Window{Cursor: r.QueryParam("cursor")} }
