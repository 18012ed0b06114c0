package web_test

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/static"
	"github.com/featreg/featreg/views/ui"
	"github.com/featreg/featreg/web"
)

// standing is who someone is, from least to most trusted.
type standing int

const (
	anonymous standing = iota + 1
	aRouter            // signed in, with no right to read
	aViewer
	anOwner
	aReviewer
	anAdmin
)

// accessRule says who may use a route, and what to send so that the request gets as far as asking.
type accessRule struct {
	least  standing
	fields []string
}

// accessRules are the exceptions. Any other route under /admin takes an admin, any other
// form an owner, and any other page a viewer, so a new route is tested without a line here.
func accessRules() map[string]accessRule {
	rules := map[string]accessRule{
		"GET /signin": {least: anonymous}, "POST /signin": {least: anonymous}, "POST /language": {least: anonymous},
		"GET /setup": {least: anonymous}, "POST /setup": {least: anonymous}, "POST /signout": {least: aRouter},

		"POST /account/password": {least: aViewer}, "POST /account/tokens": {least: aViewer}, "POST /account/tokens/revoke": {least: aViewer},

		"GET /changes/:id/edit":             {least: anOwner},
		"POST /changes/:id/edit":            {fields: []string{"version", "1", "title", "Another title"}},
		"POST /changes/:id/drop":            {fields: []string{"version", "1", "kind", "feature", "item", "100231"}},
		"POST /changes/:id/review":          {least: aReviewer, fields: []string{"version", "1", "verdict", "approve"}},
		"POST /releases/:revision/sign-off": {least: aReviewer},

		"GET /register": {least: anOwner},

		"POST /monitor/baseline": {least: anAdmin},

		"POST /import":       {least: aViewer}, // a plan saves nothing
		"POST /fleet/forget": {least: anAdmin}, "POST /changes/:id/schedule": {fields: []string{"at", "2030-01-31 09:00"}},
	}
	for _, kind := range models.Kinds() {
		list, bulk := paths.List(kind), accessRule{least: anOwner, fields: []string{"do", "owner", "all", "true"}}
		for _, form := range []string{"/new", "/:id/edit", "/:id/delete"} {
			rules["GET "+list+form] = accessRule{least: anOwner}
		}
		rules["GET "+list+"/bulk"], rules["POST "+list+"/bulk"] = bulk, bulk
	}
	for _, list := range []string{"changes", "datasources", "features", "registrations"} {
		rules["POST /"+list+"/:id/live"] = accessRule{least: aViewer} // the page answers, and says inside it if the read is refused
	}
	return rules
}

func ruleFor(route *echo.Route) accessRule {
	rule, usual := accessRules()[route.Method+" "+route.Path], aViewer
	if strings.HasPrefix(route.Path, paths.Admin) {
		usual = anAdmin
	} else if route.Method != http.MethodGet {
		usual = anOwner
	}
	rule.least = cmp.Or(rule.least, usual)
	return rule
}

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

func TestEveryRouteAnswersOnlyTheRolesThatMayUseIt(t *testing.T) {
	s := withEveryPage(t)
	actors := map[standing]state.Actor{
		aRouter: s.Person("operator", "router"), aViewer: s.Viewer, anOwner: s.Owner, aReviewer: s.Reviewer, anAdmin: s.Admin,
	}
	visitors := map[standing]*pages.Visitor{anonymous: s.Anonymous()}
	unused, changeID := accessRules(), int64(0)
	for _, route := range pageRoutes(s) {
		name, rule := route.Method+" "+route.Path, ruleFor(route)
		delete(unused, name)
		for who := anonymous; who <= anAdmin; who++ {
			if visitors[who] == nil {
				visitors[who] = s.As(actors[who])
			}
			if changeID == 0 || route.Method == http.MethodPost && strings.HasPrefix(route.Path, paths.Changes) && who != aViewer {
				changeID = changeBy(t, s, authorFor(s, name, actors[who])).ID
			}
			activity, address := s.Activity(), addressOf(route, changeID)
			var page *pages.Page
			if route.Method == http.MethodGet {
				page = visitors[who].Get(paths.With(address, rule.fields...))
			} else {
				page = visitors[who].Post(paths.With(address, rule.fields...), rule.fields...)
			}
			askedToSignIn := strings.HasPrefix(page.Path, paths.SignIn)
			switch {
			case page.Status >= http.StatusInternalServerError:
				t.Errorf("%s fails for %q with %d", name, actors[who].Name, page.Status)
			case rule.least == anonymous:
			case route.Path == paths.SignOut && who != anonymous:
				delete(visitors, who)
			case who >= rule.least && (askedToSignIn || page.Status == http.StatusForbidden):
				t.Errorf("%s refuses %q (see accessRules): %s", name, actors[who].Name, page.Text("#refusal"))
			case who >= rule.least:
			case who == anonymous && !askedToSignIn, who != anonymous && page.Status != http.StatusForbidden, s.Activity() != activity:
				t.Errorf("%s answers %q with %d (see accessRules): %s", name, actors[who].Name, page.Status, page.Text("#refusal"))
			}
		}
	}
	for name := range unused {
		t.Errorf("there is no route %s", name)
	}
}

// authorFor lets each owner try the one action that only authors have on a change of their own.
func authorFor(s *pages.Server, route string, actor state.Actor) state.Actor {
	if route == "POST /changes/:id/withdraw" && actor == s.Reviewer {
		return actor
	}
	return s.Owner
}

func changeBy(t *testing.T, s *pages.Server, author state.Actor) *models.ChangeDetail {
	t.Helper()
	change, err := s.Propose(t.Context(), author, models.Proposal{Title: "A change", Ops: []models.Op{
		newPrefix("user:"), site.Put(models.Feature, 100231, `{"description": "Clicks"}`),
	}})
	assert.NoError(t, err)
	return change
}

func TestEveryFormRefusesAnotherSite(t *testing.T) {
	s := withEveryPage(t)
	change, admin := changeBy(t, s, s.Owner), s.As(s.Admin)
	admin.Header.Set("Sec-Fetch-Site", "cross-site")
	activity := s.Activity()
	for _, route := range pageRoutes(s) {
		if route.Method == http.MethodPost {
			admin.Post(addressOf(route, change.ID), ruleFor(route).fields...).Shows("#refusal", "another site")
		}
	}
	if s.Activity() != activity {
		t.Error("something was written")
	}
}
