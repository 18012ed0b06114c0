package api

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/internal/registry"
)

// route describes an operation.
type route struct {
	// Pattern is a method and a path below [Prefix], as in "POST /changes/{id}/approve".
	Pattern     string
	ID          string // the OpenAPI operationId, as in "approve-change"
	Tag         string
	Summary     string
	Description string

	// Status is that of a success. It defaults to 200, or to 204 if the answer is [none].
	Status int
	// MaxBody is the limit on the request's body, in bytes. It defaults to [maxSmallBody].
	MaxBody int64
	// Repeatable is set if a repeat does no harm, so that an Idempotency-Key is not worth storing.
	Repeatable bool
	// Secret is set if the request or its answer holds a credential. What is stored under
	// an Idempotency-Key is then of no use without the caller's token.
	Secret bool

	// shortcut may answer a request before its parameters are parsed, and reports whether it did.
	shortcut func(echo.Context, registry.Actor) bool
}

func (r route) method() string {
	method, _, _ := strings.Cut(r.Pattern, " ")
	return method
}

// none stands for no parameters, no body or no answer.
type none struct{}

// get adds a route that takes no body. The fields of Params have huma's tags: path, query, doc and so on.
func get[Params, Answer any](s *server, r route, run func(context.Context, registry.Actor, *Params) (Answer, error)) {
	send(s, r, func(ctx context.Context, actor registry.Actor, params *Params, _ none) (Answer, error) {
		return run(ctx, actor, params)
	})
}

// send adds a route that takes a JSON body. huma only describes the body: its validation
// would decode a large change twice, and round its long numbers. Check values in the use case.
func send[Params, Body, Answer any](s *server, r route, run func(context.Context, registry.Actor, *Params, Body) (Answer, error)) {
	if reflect.TypeFor[Answer]() == reflect.TypeFor[none]() {
		r.Status = cmp.Or(r.Status, http.StatusNoContent)
	}
	r.Status = cmp.Or(r.Status, http.StatusOK)
	operation := raw(s, r, func(c echo.Context, actor registry.Actor, params *Params) error {
		var body Body
		if err := readJSON(c.Request(), &body); err != nil {
			return err
		}
		answer, err := run(c.Request().Context(), actor, params, body)
		if err != nil {
			return err
		}
		return writeJSON(c, r.Status, answer)
	})
	s.describeBody(operation, reflect.TypeFor[Body]())
	if r.Status != http.StatusNoContent {
		describeAnswer[Answer](s, operation, r.Status, mimeJSON)
	}
}

const actorKey = "api.actor"

// raw adds a route that reads its own body and writes its own answer, such as a file or a
// stream. An error that run returns before it writes becomes a problem document. Use
// [describeAnswer] on the operation that raw returns.
func raw[Params any](s *server, r route, run func(echo.Context, registry.Actor, *Params) error) *huma.Operation {
	method, path, _ := strings.Cut(r.Pattern, " ")
	var operation *huma.Operation
	document := s.api.OpenAPI()
	document.OnAddOperation = []huma.AddOpFunc{func(_ *huma.OpenAPI, added *huma.Operation) { operation = added }}
	huma.Register(s.api, huma.Operation{
		Method: method, Path: path, OperationID: r.ID, Tags: []string{r.Tag}, Summary: r.Summary, Description: r.Description,
		DefaultStatus: cmp.Or(r.Status, http.StatusOK), Middlewares: huma.Middlewares{s.admit(r)},
	}, func(_ context.Context, params *Params) (*huma.StreamResponse, error) {
		return &huma.StreamResponse{Body: func(ctx huma.Context) {
			c := humaecho.UnwrapV4(ctx)
			s.serve(c, r, func(actor registry.Actor) error { return run(c, actor, params) })
		}}, nil
	})
	s.describeRefusals(operation)
	if r.takesKey() {
		describeKey(operation)
	}
	return operation
}

// admit authenticates a request before anything else is said about it.
func (s *server) admit(r route) func(huma.Context, func(huma.Context)) {
	return func(ctx huma.Context, next func(huma.Context)) {
		c := humaecho.UnwrapV4(ctx)
		actor, err := s.authenticate(c)
		if err == nil {
			err = checkQuery(c.Request().URL.RawQuery, ctx.Operation())
		}
		if err != nil {
			s.refuse(c, err)
		} else if r.shortcut == nil || !r.shortcut(c, actor) {
			c.Set(actorKey, actor)
			unescapeParams(c)
			next(ctx)
		}
	}
}

func (s *server) serve(c echo.Context, r route, run func(registry.Actor) error) {
	actor, _ := c.Get(actorKey).(registry.Actor)
	err := limitBody(c, cmp.Or(r.MaxBody, maxSmallBody))
	switch key := c.Request().Header.Get(headerIdempotencyKey); {
	case err != nil:
	case key != "" && r.takesKey():
		err = s.once(c, r, actor, key, run)
	default:
		err = run(actor)
	}
	if err != nil {
		s.refuse(c, err)
	}
}
