package web_test

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/static"
	"github.com/featreg/featreg/views/ui"
	"github.com/featreg/featreg/web"
)

// pageRoutes is echo's own table of routes, in order.
func pageRoutes(s *pages.Server) []*echo.Route {
	routes := slices.DeleteFunc(s.Echo.Routes(), func(route *echo.Route) bool {
		return route.Method == echo.RouteNotFound || strings.HasPrefix(route.Path, static.Prefix)
	})
	slices.SortFunc(routes, func(a, b *echo.Route) int { return strings.Compare(a.Method+a.Path, b.Method+b.Path) })
	return routes
}

var pathParameter = regexp.MustCompile(`[^/]+/:\w+`)

// addressOf fills a route's parameters by the part of the path before them, with 1 for any that it does not know.
func addressOf(route *echo.Route, changeID int64) string {
	values := map[string]string{
		"datasources": "12", "features": "100231", "registrations": "500231", "changes": ui.ID(changeID),
		"people": "bystander", "services": "router", "teams": models.DefaultTeam, "api-reference": "changes",
	}
	return pathParameter.ReplaceAllStringFunc(route.Path, func(part string) string {
		list, _, _ := strings.Cut(part, "/")
		return list + "/" + cmp.Or(values[list], "1")
	})
}

// withEveryPage serves a site that has something at each address that [addressOf] gives.
func withEveryPage(t *testing.T) *pages.Server { return withEveryPageUnder(t, "") }

func withEveryPageUnder(t *testing.T, basePath string) *pages.Server {
	s := rest.Serve(t, site.New(t), api.Options{BasePath: basePath})
	s.Published(site.Clicks()...)
	s.Person("bystander", "viewer")
	return pages.Serve(t, s.Site, web.Options{BasePath: basePath, OpenAPI: s.Document})
}
