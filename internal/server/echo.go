package server

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/internal/stall"
)

const (
	healthPath = "/healthz"
	readyPath  = "/readyz"
)

// NewEcho returns an HTTP handler with /healthz and /readyz. ready says why the service cannot work now, or nil.
func NewEcho(ready func(context.Context) error) *echo.Echo {
	e := echo.New()
	e.IPExtractor = echo.ExtractIPDirect()
	e.Pre(expectBody)
	e.GET(healthPath, func(c echo.Context) error { return c.String(http.StatusOK, "ok\n") })
	e.GET(readyPath, func(c echo.Context) error {
		ctx := c.Request().Context()
		if isDraining(ctx) || ready(ctx) != nil {
			// The cause is in the log, and not for strangers.
			return c.String(http.StatusServiceUnavailable, "not ready\n")
		}
		return c.String(http.StatusOK, "ready\n")
	})
	return e
}

// expectBody drops a caller whose body never comes, also on a path that reads none. A handler that does read
// it sets its own deadline.
func expectBody(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		stall.ExpectBody(c.Response(), c.Request())
		return next(c)
	}
}
