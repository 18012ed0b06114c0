package server

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"
)

const (
	healthPath = "/healthz"
	readyPath  = "/readyz"
)

// NewEcho returns a router with /healthz and /readyz. ready says why the service cannot work now, or nil.
func NewEcho(ready func(context.Context) error) *echo.Echo {
	e := echo.New()
	e.IPExtractor = echo.ExtractIPDirect()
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
