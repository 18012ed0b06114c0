package api

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/budget"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// humaContext lets [exchange] both embed a huma.Context and have a method named Context.
type humaContext = huma.Context

// exchange is one request and its answer. It is the context that huma sees, so what huma writes waits in
// a spool until the request has given its memory back.
type exchange struct {
	humaContext
	ctx   exchangeContext
	echo  echo.Context
	actor state.Actor
	// guarded is as in [route].
	guarded bool

	memory       budget.Request
	body, answer budget.Spool
	gauge        gauge

	status int
	// err is why the handler failed, and encodeErr why its answer could not be kept.
	err, encodeErr error
}

// exchangeContext is the context that huma passes to a handler, which finds its exchange in it.
type exchangeContext struct {
	context.Context
	exchange *exchange
}

func exchangeOf(ctx context.Context) *exchange { return ctx.(*exchangeContext).exchange }

func (x *exchange) Context() context.Context       { return &x.ctx }
func (x *exchange) SetStatus(status int)           { x.status = status }
func (x *exchange) Status() int                    { return x.status }
func (x *exchange) BodyWriter() io.Writer          { return x }
func (x *exchange) Write(data []byte) (int, error) { return x.answer.Write(data) }

// serve is the path of every request. handle is huma's part: it parses the parameters, calls the route's
// handler and encodes the answer.
func (s *server) serve(r *route, ctx huma.Context, handle func(huma.Context)) {
	c := humaecho.UnwrapV4(ctx)
	actor, err := s.admit(r, c, ctx.Operation())
	if err != nil {
		s.refuse(c, err)
		return
	}
	unescapeParams(c)

	x := &exchange{humaContext: ctx, echo: c, actor: actor, guarded: r.Guarded, memory: s.budget.Request(actor.Name)}
	x.ctx = exchangeContext{Context: budget.With(ctx.Context(), &x.memory), exchange: x}
	x.body = x.memory.Spool()
	x.answer = x.memory.Spool()
	defer x.answer.Close()
	err = s.work(r, x, handle)
	if err == nil && !c.Response().Committed {
		err = x.answer.Send(c.Response(), x.status)
	}
	if err != nil {
		x.answer.Close() // before the refusal, whose reader may stall too
		s.refuse(c, err)
	}
}

// admit makes the checks that need no body.
func (s *server) admit(r *route, c echo.Context, operation *huma.Operation) (state.Actor, error) {
	actor, err := s.authenticate(c)
	if err != nil {
		return actor, err
	}
	isExcused := r.ForAnyPerson && s.isPerson(actor)
	if c.Request().ContentLength != 0 && !isExcused {
		if err := s.Replica.Authorize(actor, cmp.Or(r.Needs, auth.Read), auth.Anywhere); err != nil {
			return actor, err
		}
	}
	if r.Guarded && c.QueryParams().Has(seenParam) {
		seen := c.QueryParam(seenParam)
		if seen == "" { // a script that has lost its code must not lose the guard too
			return actor, models.RefuseField(seenParam, "%s is empty; give the code, or leave it out", seenParam)
		}
		actor = actor.HavingSeen(models.Seen(seen))
	}
	return actor, checkQuery(c.Request().URL.RawQuery, operation)
}

func (s *server) isPerson(actor state.Actor) bool {
	user, err := s.Accounts.Me(actor)
	return err == nil && !user.Service
}

// work receives the body and leaves the answer in its spool. All else that the request held is free afterwards.
func (s *server) work(r *route, x *exchange, handle func(huma.Context)) error {
	defer x.body.Close()
	defer x.memory.Release()
	if err := x.receive(r); err != nil {
		return err
	}
	key := x.echo.Request().Header.Get(headerIdempotencyKey)
	if key != "" && r.takesKey() {
		return s.once(r, x, key, handle)
	}
	return x.run(r, handle)
}

func (x *exchange) receive(r *route) error {
	request := x.echo.Request()
	if request.ContentLength == 0 {
		return nil
	}
	var watch io.Writer = &x.gauge
	if r.Body == uploadBody {
		watch = io.Discard
	}
	return x.body.Receive(x.echo.Response().Writer, request, cmp.Or(r.MaxBody, maxSmallBody), watch)
}

// run waits for the memory that the body will grow into, and then hands the request to huma.
func (x *exchange) run(r *route, handle func(huma.Context)) error {
	if err := x.awaitMemory(r); err != nil {
		return err
	}
	handle(x)
	if x.encodeErr == nil {
		return x.err
	}
	if r.takesKey() {
		// Not wrapped, since a refusal among its causes would tell the caller that nothing was changed.
		return fmt.Errorf("keep the answer of a write that has taken effect: %s", x.encodeErr.Error())
	}
	return fmt.Errorf("encode the answer: %w", x.encodeErr)
}

func (x *exchange) awaitMemory(r *route) error {
	switch r.Body {
	case ignoredBody:
		return nil // or a watch would hold the memory for as long as it waits
	case uploadBody:
		return x.memory.AdmitUpload(x.Context(), x.body.Size())
	case reportBody:
		return x.memory.Admit(x.Context(), x.gauge.reportMemory())
	default:
		return x.memory.Admit(x.Context(), x.gauge.memory())
	}
}
