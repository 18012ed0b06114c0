// Package service is the router's HTTP service. docs/router.md describes its calls.
package service

import (
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"runtime/debug"

	"github.com/featreg/featreg/internal/bearer"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	"github.com/featreg/featreg/router/caller"
	"github.com/featreg/featreg/router/internal/memory"
)

// The calls. Each is a POST.
const (
	FeaturesPath      = "/v1/features"
	GroupsPath        = "/v1/feature-groups"
	RegistrationsPath = "/v1/registrations"
	// FeatureSetsPath is followed by a set's name.
	FeatureSetsPath = "/v1/featuresets/"
	TrialPath       = "/v1/trial"
)

// Limits on requests, besides those of package router.
const (
	MaxBodyBytes = 8 << 20
	// MaxInFlight is how many calls may wait for one store.
	MaxInFlight = memory.MaxWaiting
)

// Options configure the service.
type Options struct {
	// Token is what callers must present. Without one, only requests to a loopback name are served.
	Token string
	// LiveReadToken is what featreg must present for a live read. Without one there are none.
	LiveReadToken string
	// Caller adds an app's own conversions and loaders, and the training log.
	Caller caller.Options
	// MemoryBytes is what all calls may hold together. It defaults to half of the Go runtime's memory limit,
	// or to 1 GiB if there is none.
	MemoryBytes int64
}

func (o Options) memoryBytes() int64 {
	if o.MemoryBytes > 0 {
		return o.MemoryBytes
	}
	if limit := debug.SetMemoryLimit(-1); limit < math.MaxInt64 {
		return limit / 2
	}
	return 1 << 30
}

type service struct {
	router *router.Router
	caller *caller.Caller
	budget *memory.Budget
}

// New returns the service's handler.
func New(r *router.Router, options Options) http.Handler {
	s := &service{router: r, caller: caller.New(r, options.Caller), budget: memory.NewBudget(options.memoryBytes())}
	mux := http.NewServeMux()
	for _, route := range s.routes(options) {
		mux.Handle(route.pattern, route.handler)
	}
	return mux
}

type route struct {
	pattern string
	handler http.HandlerFunc
}

// routes lists all that the service answers. openapi.json must describe the same.
func (s *service) routes(options Options) []route {
	routes := []route{
		{pattern: "GET /healthz", handler: healthz},
		{pattern: "GET /readyz", handler: s.readyz},
		{pattern: "GET " + OpenAPIPath, handler: serveOpenAPI},
		{pattern: "POST " + FeaturesPath, handler: guard(s, options.Token, s.features)},
		{pattern: "POST " + GroupsPath, handler: guard(s, options.Token, s.groups)},
		{pattern: "POST " + RegistrationsPath, handler: guard(s, options.Token, s.registrations)},
		{pattern: "POST " + FeatureSetsPath + "{name}", handler: guard(s, options.Token, s.featureSet)},
		{pattern: "POST " + GraphQLPath, handler: s.serveGraphQL(options.Token)},
	}
	if options.LiveReadToken != "" {
		routes = append(routes, route{pattern: "POST " + TrialPath, handler: guard(s, options.LiveReadToken, s.trial)})
	}
	return routes
}

func healthz(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("ok\n")) }

func (s *service) readyz(w http.ResponseWriter, _ *http.Request) {
	if !s.router.Ready() {
		http.Error(w, "not ready", http.StatusServiceUnavailable)
		return
	}
	_, _ = w.Write([]byte("ready\n"))
}

// answerFunc answers one sort of call. It writes nothing if it refuses.
type answerFunc[Body any] func(w http.ResponseWriter, r *http.Request, body *Body) error

// serveFunc answers a request, or writes nothing and returns why not.
type serveFunc func(w http.ResponseWriter, r *http.Request) error

// admitted checks a call's token, opens its account of memory, and decodes the body. The context of the request that
// answer is given leads to that account. Reads charge it by themselves; answer with [writeAnswer] or [send].
func admitted[Body any](s *service, token string, answer answerFunc[Body]) serveFunc {
	return func(w http.ResponseWriter, r *http.Request) error {
		if err := bearer.Check(r, token); err != nil {
			return err
		}
		ctx, call := s.budget.Start(r.Context())
		defer call.End()
		r = r.WithContext(ctx)
		var body Body
		if err := receive(w, r, &body); err != nil {
			return err
		}
		w.Header().Set("Content-Type", "application/json")
		return answer(w, r, &body)
	}
}

// guard answers the calls that are [admitted], and refuses the others.
func guard[Body any](s *service, token string, answer answerFunc[Body]) http.HandlerFunc {
	serve := admitted(s, token, answer)
	return func(w http.ResponseWriter, r *http.Request) {
		err := serve(w, r)
		if refusal, ok := errors.AsType[*models.Error](err); ok { // any other error is a caller that hung up
			refuse(w, refusal)
		}
	}
}

// refuse writes an RFC 9457 problem, as featreg's REST API does.
func refuse(w http.ResponseWriter, refusal *models.Error) {
	status := refusal.Code.Status()
	w.Header().Set("Content-Type", "application/problem+json")
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.WriteHeader(status)
	body := problem{Title: http.StatusText(status), Status: status, Code: refusal.Code, Detail: refusal.Message}
	_ = json.NewEncoder(w).Encode(body) // it fails only if the caller has gone
}

type problem struct {
	Title  string           `json:"title"`
	Status int              `json:"status"`
	Code   models.ErrorCode `json:"code"`
	Detail models.Message   `json:"detail"`
}
