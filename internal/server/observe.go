package server

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"regexp"
	"runtime/debug"
	"time"

	"github.com/labstack/echo/v4"
)

// RequestLog says which requests get a line in the log. The zero value is [LogAll].
type RequestLog string

// The choices.
const (
	LogAll    RequestLog = "all"    // but for health checks that pass
	LogErrors RequestLog = "errors" // status 400 and above
	LogNone   RequestLog = "none"
)

// statusCallerGone is nginx's status for a caller that hung up before any answer.
const statusCallerGone = 499

// exchange is a request's context, with what the log should say of the request.
type exchange struct {
	context.Context // one allocation, where WithValue would take two
	id, user        string
}

type exchangeKey struct{}

func (x *exchange) Value(key any) any {
	if key == (exchangeKey{}) {
		return x
	}
	return x.Context.Value(key)
}

// SetUser names, in the log, who made the request.
func SetUser(ctx context.Context, name string) {
	if x, served := ctx.Value(exchangeKey{}).(*exchange); served {
		x.user = name
	}
}

// observer logs and counts requests. It knows them by their route's pattern: a path, a
// query or a header could hold a secret, and would make labels without number.
type observer struct {
	log     *slog.Logger
	which   RequestLog
	proxies []Network
	metrics *requestMetrics // nil if there are none
}

func (o *observer) observe(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		start := time.Now()
		request := c.Request()
		x := &exchange{Context: request.Context(), id: o.requestID(request)}
		c.SetRequest(request.WithContext(x))
		c.Response().Header()[echo.HeaderXRequestID] = []string{x.id}
		if o.metrics != nil {
			o.metrics.inFlight.Inc()
			defer o.metrics.inFlight.Dec()
		}
		defer func() {
			cause := recover()
			cutOff := cause != nil && o.recovered(c, cause)
			o.record(c, x, start)
			if cutOff {
				panic(http.ErrAbortHandler)
			}
		}()
		if err := next(c); err != nil {
			c.Error(err)
		}
		return nil
	}
}

// recovered answers for a handler that panicked. It reports whether the connection must be
// cut instead, so that half an answer does not pass for a whole one.
func (o *observer) recovered(c echo.Context, cause any) (cutOff bool) {
	if err, _ := cause.(error); errors.Is(err, http.ErrAbortHandler) {
		return true
	}
	err := fmt.Errorf("%v", cause) // an error, so that the log masks it
	o.log.ErrorContext(c.Request().Context(), "panic", "error", err, "stack", string(debug.Stack()))
	cutOff = c.Response().Committed
	c.Error(echo.ErrInternalServerError)
	return cutOff
}

// plainID keeps what a proxy passes on harmless in a log and a header.
var plainID = regexp.MustCompile(`^[\w.-]{1,64}$`)

func (o *observer) requestID(request *http.Request) string {
	given := request.Header[echo.HeaderXRequestID]
	if len(given) == 1 && comesFrom(request, o.proxies) && plainID.MatchString(given[0]) {
		return given[0]
	}
	var id [8]byte
	binary.BigEndian.PutUint64(id[:], rand.Uint64())
	return hex.EncodeToString(id[:])
}

func (o *observer) record(c echo.Context, x *exchange, start time.Time) {
	took := time.Since(start)
	status := c.Response().Status
	op := operation(c)
	if x.Err() != nil && (!c.Response().Committed || status >= http.StatusInternalServerError) {
		status = statusCallerGone
	}
	if o.metrics != nil {
		o.metrics.record(op, status, took)
	}
	if !o.logs(c.Path(), status) {
		return
	}
	level := slog.LevelInfo
	if status >= http.StatusInternalServerError {
		level = slog.LevelWarn
	}
	// Straight to the handler, since the logger would walk the stack for a source line.
	if handler := o.log.Handler(); handler.Enabled(x, level) {
		line := slog.NewRecord(start.Add(took), level, "request", 0)
		line.AddAttrs(
			slog.String("request_id", x.id), slog.String("op", op), slog.Int("status", status),
			slog.Float64("duration_ms", float64(took.Microseconds())/1000),
			slog.String("user", x.user), slog.String("address", c.RealIP()),
		)
		_ = handler.Handle(context.Background(), line) // there is nowhere to report a log's failure
	}
}

// logs reports whether a request gets a line in the log.
func (o *observer) logs(path string, status int) bool {
	switch {
	case o.which == LogNone:
		return false
	case status >= http.StatusBadRequest:
		return true
	case o.which == LogErrors:
		return false
	default:
		return path != healthPath && path != readyPath
	}
}

// operation is the method and the route's pattern, as in "GET /api/v1/features/:id".
func operation(c echo.Context) string {
	path := c.Path()
	if path == "" {
		path = "/*"
	}
	switch method := c.Request().Method; method {
	case http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete:
		return method + " " + path
	}
	return "OTHER " + path
}
