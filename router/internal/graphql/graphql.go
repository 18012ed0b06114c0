// Package graphql answers GraphQL queries by the router's one read path. docs/graphql.md describes them.
//
// A query passes three steps, and only the last reads a store. Its shape is checked before the library validates it.
// It is then run on resolvers that only add up its size. Last it is run on resolvers that read.
package graphql

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"

	gqlgen "github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	"github.com/featreg/featreg/router/caller"
	"github.com/featreg/featreg/router/internal/graphql/schema"
	"github.com/featreg/featreg/router/internal/memory"
)

// maxRequestErrors is how many of a refused query's faults are told.
const maxRequestErrors = 20

// Request is a query with its inputs.
type Request struct {
	Query         string                     `json:"query"`
	OperationName string                     `json:"operationName"`
	Variables     map[string]json.RawMessage `json:"variables"`
}

// Answer is what came of a request.
type Answer struct {
	// Refused is why the query was not run, or "". A refused query has no Data.
	Refused models.ErrorCode
	Errors  gqlerror.List
	Data    []byte
}

// servedSchema lacks @defer, which the library offers, since an answer here comes in one piece.
var servedSchema = sync.OnceValue(func() *ast.Schema {
	served := *schema.NewExecutableSchema(schema.Config{}).Schema()
	served.Directives = maps.Clone(served.Directives)
	delete(served.Directives, "defer")
	return &served
})

// Run answers a request with the items of one view. It fails only if ctx has ended.
func Run(ctx context.Context, view router.View, sets *caller.Caller, request Request) (*Answer, error) {
	if err := memory.Of(ctx).Take(parsedBytes * min(len(request.Query), MaxQueryBytes)); err != nil {
		return Refusal(err), nil
	}
	if err := checkQuery(request.Query, request.OperationName); err != nil {
		return Refusal(err), nil
	}
	variables, err := decodeVariables(memory.Of(ctx), request.Variables)
	if err != nil {
		return Refusal(err), nil
	}
	ctx = gqlgen.StartOperationTrace(ctx)
	reading := newExecutor(&reader{view: view, caller: sets})
	operation, faults := reading.CreateOperationContext(ctx, &gqlgen.RawParams{
		Query:         request.Query,
		OperationName: request.OperationName,
		Variables:     variables,
	})
	if len(faults) > 0 {
		return refused(faults), nil
	}
	operation.DisableIntrospection = false

	resolve := operation.ResolverMiddleware
	operation.ResolverMiddleware = chargeIntrospection
	sized, err := execute(ctx, newExecutor(&sizer{view: view, caller: sets}), operation)
	if err != nil {
		return nil, err
	}
	if len(sized.Errors) > 0 {
		return refused(sized.Errors), nil
	}
	operation.ResolverMiddleware = resolve
	answer, err := execute(ctx, reading, operation)
	if err != nil {
		return nil, err
	}
	// Some limits show only while reading. They refuse the whole request, as they do a REST call.
	if at := slices.IndexFunc(answer.Errors, isPastALimit); at >= 0 {
		return refused(answer.Errors[at : at+1]), nil
	}
	return answer, nil
}

func isPastALimit(fault *gqlerror.Error) bool {
	code := models.CodeOf(fault)
	return code == models.TooLarge || code == models.Throttled
}

// resolvers hands the library the resolvers of one run.
type resolvers struct{ query schema.QueryResolver }

func (r resolvers) Query() schema.QueryResolver { return r.query }

func newExecutor(query schema.QueryResolver) *executor.Executor {
	config := schema.Config{Schema: servedSchema(), Resolvers: resolvers{query: query}}
	e := executor.New(schema.NewExecutableSchema(config))
	e.SetDefaultRulesFn(validationRules)
	e.SetErrorPresenter(present)
	// The library panics on some inputs, such as a context with the list [1e999].
	e.SetRecoverFunc(func(_ context.Context, cause any) error {
		return fmt.Errorf("the field cannot be run: %v", cause)
	})
	return e
}

func execute(ctx context.Context, e *executor.Executor, operation *gqlgen.OperationContext) (*Answer, error) {
	respond, ctx := e.DispatchOperation(ctx, operation)
	response := respond(ctx)
	if response == nil {
		return nil, ctx.Err()
	}
	return &Answer{Errors: response.Errors, Data: response.Data}, nil
}

// present gives a refusal the code that it has in the REST calls.
func present(ctx context.Context, err error) *gqlerror.Error {
	presented := gqlgen.DefaultErrorPresenter(ctx, err)
	if code := models.CodeOf(err); code != "" {
		presented.Extensions = map[string]any{"code": code}
	}
	return presented
}

// Refusal is the answer to a request that is not run because of an error.
func Refusal(err error) *Answer { return refused(gqlerror.List{gqlerror.WrapIfUnwrapped(err)}) }

// refused takes the code of the first fault. Whatever the library objects to is [models.Invalid].
func refused(faults gqlerror.List) *Answer {
	faults = faults[:min(len(faults), maxRequestErrors)]
	for _, fault := range faults {
		fault.Extensions = map[string]any{"code": codeOf(fault)}
	}
	return &Answer{Refused: codeOf(faults[0]), Errors: faults}
}

func codeOf(err error) models.ErrorCode {
	return cmp.Or(models.CodeOf(err), models.Invalid)
}
