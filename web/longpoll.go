package web

import (
	"context"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	httpserver "github.com/featreg/featreg/internal/server"
)

// activityWait is well under the 60 seconds after which nginx, by default, gives up on an answer.
const activityWait = 25 * time.Second

// waitContext ends when a long poll has waited long enough, or the server shuts down.
func (r *request) waitContext() (context.Context, context.CancelFunc) {
	untilShutdown, stop := httpserver.UntilShutdown(r.ctx)
	waiting, cancel := context.WithTimeout(untilShutdown, activityWait)
	return waiting, func() {
		cancel()
		stop()
	}
}

// longPoll answers 200 once await returns, even if nothing happened, because the times on a page age.
func (r *request) longPoll(await func(enough <-chan struct{}) error) error {
	waiting, cancel := r.waitContext()
	defer cancel()
	if err := await(waiting.Done()); err != nil {
		return err
	}
	r.Response().Header().Set(echo.HeaderCacheControl, "no-store")
	return r.NoContent(http.StatusOK)
}

// awaitActivity is the long poll behind live pages: 200 once anything was written, or 204.
func (s *server) awaitActivity(r *request) error {
	seen, err := r.number("after")
	if err != nil {
		return err
	}
	waiting, cancel := r.waitContext()
	defer cancel()
	moved, err := s.Replica.AwaitActivity(waiting, r.actor, seen)
	if err != nil {
		return err
	}
	r.Response().Header().Set(echo.HeaderCacheControl, "no-store")
	if moved {
		return r.NoContent(http.StatusOK)
	}
	return r.NoContent(http.StatusNoContent)
}
