package api

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
)

// route describes an operation.
type route struct {
	// Pattern is a method and a path below [Prefix], as in "POST /changes/{id}/approve".
	Pattern     string
	ID          string // the OpenAPI operationId, as in "approve-change"
	Tag         string
	Summary     string
	Description string

	// Needs is what a caller must be allowed to do, in at least one team, before its body is read.
	// It defaults to [auth.Read]. The use case still decides whether the request itself is allowed.
	Needs auth.Action
	// ForAnyPerson excuses people from Needs. A service account still has to meet it.
	ForAnyPerson bool
	// Status is that of a success. It defaults to 200, or to 204 if the answer is [none].
	Status int
	// MaxBody is the limit on the request's body, in bytes. It defaults to [maxSmallBody].
	MaxBody int64
	// Repeatable is set if a repeat does no harm, so that an Idempotency-Key is not worth storing.
	Repeatable bool
	// Guarded is set if the use case refuses a caller who saw another state; see [state.Actor.RequireSeen].
	Guarded bool
	// Secret is set if the request or its answer holds a credential. What is stored under
	// an Idempotency-Key is then of no use without the caller's token.
	Secret bool
	// Body is what the request holds, which decides how much memory it reserves. [send] defaults it to [jsonBody].
	Body bodyKind
}

type bodyKind int

const (
	ignoredBody bodyKind = iota // the handler never reads it
	jsonBody                    // any JSON, such as a change
	reportBody                  // the JSON of a router's counts
	uploadBody                  // files
)

func (r route) method() string {
	method, _, _ := strings.Cut(r.Pattern, " ")
	return method
}

// none stands for no parameters, no body or no answer.
type none struct{}

// get adds a route that takes no body, whatever its method.
// The fields of Params have huma's tags: path, query, doc and so on.
func get[Params, Answer any](s *server, r route, run func(context.Context, state.Actor, *Params) (Answer, error)) {
	send(s, r, func(ctx context.Context, actor state.Actor, params *Params, _ none) (Answer, error) {
		return run(ctx, actor, params)
	})
}

// send adds a route that takes a JSON body. huma only describes the body: its own decoding would hold a large
// change twice, round long numbers, and refuse the Content-Type of `curl -d`. Check values in the use case.
func send[Params, Body, Answer any](
	s *server, r route, run func(context.Context, state.Actor, *Params, Body) (Answer, error),
) {
	r.Body = cmp.Or(r.Body, jsonBody)
	operation := answerJSON(s, r, func(x *exchange, params *Params) (answer Answer, err error) {
		var body Body
		if err := readJSON(&x.body, &body); err != nil {
			return answer, err
		}
		return run(x.Context(), x.actor, params, body)
	})
	s.describeBody(operation, reflect.TypeFor[Body]())
}

// output is how huma takes an answer.
type output[Answer any] struct{ Body Answer }

// answerJSON adds a route whose answer huma encodes and describes.
func answerJSON[Params, Answer any](s *server, r route, run func(*exchange, *Params) (Answer, error)) *huma.Operation {
	if reflect.TypeFor[Answer]() == reflect.TypeFor[none]() {
		return register(s, r, func(x *exchange, params *Params) (*none, error) {
			_, err := run(x, params)
			return nil, err
		})
	}
	return register(s, r, func(x *exchange, params *Params) (*output[Answer], error) {
		answer, err := run(x, params)
		return &output[Answer]{Body: answer}, err
	})
}

// raw adds a route that writes straight to the connection, because its answer has no end or is shared with
// other callers. It must drop a reader that stalls. An error that run returns before it writes becomes a
// problem document. Use [describeAnswer] on the operation that raw returns.
func raw[Params any](s *server, r route, run func(echo.Context, state.Actor, *Params) error) *huma.Operation {
	r.Status = cmp.Or(r.Status, http.StatusOK)
	return register(s, r, func(x *exchange, params *Params) (*none, error) {
		return nil, run(x.echo, x.actor, params)
	})
}

// register is the one way in which a route reaches huma. [server.serve] runs around each handler.
func register[Params, Output any](s *server, r route, run func(*exchange, *Params) (*Output, error)) *huma.Operation {
	method, path, _ := strings.Cut(r.Pattern, " ")
	// huma.Register does not return the operation that it adds to the document, so a hook catches it.
	var operation *huma.Operation
	catch := func(_ *huma.OpenAPI, added *huma.Operation) { operation = added }
	s.api.OpenAPI().OnAddOperation = []huma.AddOpFunc{catch}
	serve := func(ctx huma.Context, handle func(huma.Context)) { s.serve(&r, ctx, handle) }
	huma.Register(s.api, huma.Operation{
		Method: method, Path: path, OperationID: r.ID, Tags: []string{r.Tag}, Summary: r.Summary,
		Description: r.Description, DefaultStatus: r.Status, Middlewares: huma.Middlewares{serve},
	}, func(ctx context.Context, params *Params) (*Output, error) {
		x := exchangeOf(ctx)
		result, err := run(x, params)
		if err != nil {
			x.err = err // huma would reword it, so server.refuse answers it
			return nil, nil
		}
		return result, nil
	})
	s.describeRefusals(operation)
	if r.takesKey() {
		describeKey(operation)
	}
	if r.Guarded {
		describeSeen(operation)
	}
	return operation
}
