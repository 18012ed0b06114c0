// Package api is featreg's REST interface. A handler decodes a request, calls one use
// case, and encodes the result. The use case decides who may do what.
//
// Each area has a file with its routes, written with [get], [send] or [raw], and a line
// in [server.routes]. Every request takes the path of [server.serve]. The OpenAPI document
// comes from the handlers' types.
package api

import (
	"cmp"
	"log/slog"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/internal/budget"
	service "github.com/featreg/featreg/internal/server"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// Prefix is the path under which the API lives.
const Prefix = "/api/v1"

type server struct {
	services.UseCases
	opts   Options
	log    *slog.Logger
	budget *budget.Budget
	api    huma.API
}

// Mount adds the API to e. It returns the OpenAPI document, which callers must not modify.
func Mount(e *echo.Echo, useCases services.UseCases, opts Options) *huma.OpenAPI {
	s := &server{
		UseCases: useCases,
		opts:     opts,
		log:      cmp.Or(opts.Logger, slog.New(slog.DiscardHandler)),
		budget:   cmp.Or(opts.Budget, budget.OfProcess()),
	}
	if err := budget.CheckTempDir(); err != nil {
		s.log.Warn("large bodies and answers will fail; set TMPDIR to a folder that featreg can write", "error", err)
	}
	group := e.Group(Prefix)
	s.api = humaecho.NewV4WithGroup(e, group, huma.Config{
		OpenAPI:                      newDocument(opts),
		Formats:                      answerFormats(),
		DefaultFormat:                mimeJSON,
		RejectUnknownQueryParameters: true,
		Transformers:                 []huma.Transformer{refuseParameters},
	})
	s.routes()
	document := s.api.OpenAPI()
	refineSchemas(document.Components.Schemas)
	addExamples(document.Components.Schemas)
	group.GET("/openapi.json", serveDocument(document))
	group.RouteNotFound("", noRoute(e))
	group.RouteNotFound("/*", noRoute(e))
	return document
}

func (s *server) routes() {
	s.catalogRoutes()
	s.organiseRoutes()
	s.changeRoutes()
	s.reviewRoutes()
	s.impactRoutes()
	s.historyRoutes()
	s.driftRoutes()
	s.accountRoutes()
	s.peopleRoutes()
	s.auditRoutes()
	s.endpointRoutes()
	s.deliveryRoutes()
	s.searchRoutes()
	s.fileRoutes()
	s.feedRoutes()
	s.fleetRoutes()
	s.monitorRoutes()
	s.healthRoutes()
	s.rolloutRoutes()
	s.freezeRoutes()
	s.holdRoutes()
	s.readRoutes()
	s.replayRoutes()
	s.nodeRoutes()
}

// authenticate finds who holds the request's bearer token. Cookies count for nothing
// here, so another site cannot make a browser call the API.
func (s *server) authenticate(c echo.Context) (state.Actor, error) {
	token := bearerToken(c)
	if token == "" {
		return state.Actor{},
			models.Refuse(models.Unauthenticated, "send an API token, as in \"Authorization: Bearer TOKEN\"")
	}
	actor, err := s.Accounts.ByToken(c.Request().Context(), token, c.RealIP())
	service.SetUser(c.Request().Context(), actor.Name)
	return actor, err
}

func bearerToken(c echo.Context) string {
	scheme, token, _ := strings.Cut(c.Request().Header.Get(echo.HeaderAuthorization), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}
