package web_test

import (
	"cmp"
	"net/http"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// trust is who someone is, from least to most trusted.
type trust int

const (
	anonymous trust = iota + 1
	aRouter         // signed in, with no right to read
	aViewer
	anOwner
	aReviewer
	anAdmin
)

// accessRule says who may use a route, and what to send so that the request gets as far as asking.
type accessRule struct {
	least  trust
	fields []string
}

// accessRules are the exceptions. Any other route under /admin takes an admin, any other
// form an owner, and any other page a viewer, so a new route is tested without a line here.
func accessRules() map[string]accessRule {
	rules := map[string]accessRule{
		"GET /signin":    {least: anonymous},
		"POST /signin":   {least: anonymous},
		"POST /language": {least: anonymous},
		"GET /setup":     {least: anonymous},
		"POST /setup":    {least: anonymous},
		"POST /signout":  {least: aRouter},

		"GET /":                       {least: aRouter}, // it leads to their account
		"GET /account":                {least: aRouter},
		"POST /account/zone":          {least: aRouter},
		"POST /account/password":      {least: aRouter},
		"POST /account/tokens":        {least: aViewer},
		"POST /account/tokens/revoke": {least: aViewer},

		"GET /changes/:id/edit":             {least: anOwner},
		"POST /changes/:id/edit":            {fields: []string{"version", "1", "title", "Another title"}},
		"POST /changes/:id/drop":            {fields: []string{"version", "1", "kind", "feature", "item", "100231"}},
		"POST /changes/:id/review":          {least: aReviewer, fields: []string{"version", "1", "verdict", "approve"}},
		"POST /releases/:revision/sign-off": {least: aReviewer},

		"GET /register": {least: anOwner},

		"POST /monitor/baseline": {least: anAdmin},

		"POST /import":               {least: aViewer}, // a plan saves nothing
		"POST /fleet/dismiss":        {fields: []string{"change", "2"}},
		"POST /fleet/forget":         {least: anAdmin},
		"POST /changes/:id/schedule": {fields: []string{"at", "2030-01-31 09:00"}},
	}
	for _, kind := range models.AllKinds() {
		list := paths.List(kind)
		bulk := accessRule{least: anOwner, fields: []string{"do", "owner", "all", "true"}}
		for _, form := range []string{"/new", "/:id/edit", "/:id/delete"} {
			rules["GET "+list+form] = accessRule{least: anOwner}
		}
		rules["GET "+list+"/bulk"] = bulk
		rules["POST "+list+"/bulk"] = bulk
	}
	for _, list := range []string{"changes", "datasources", "features", "registrations"} {
		// The page answers, and says inside it if the read is refused.
		rules["POST /"+list+"/:id/live"] = accessRule{least: aViewer}
	}
	return rules
}

func ruleFor(route *echo.Route) accessRule {
	rule := accessRules()[route.Method+" "+route.Path]
	usual := aViewer
	if strings.HasPrefix(route.Path, paths.Admin) {
		usual = anAdmin
	} else if route.Method != http.MethodGet {
		usual = anOwner
	}
	rule.least = cmp.Or(rule.least, usual)
	return rule
}

func TestEveryRouteAnswersOnlyTheRolesThatMayUseIt(t *testing.T) {
	s := withEveryPage(t)
	actors := map[trust]state.Actor{
		aRouter:   s.Person("operator", "router"),
		aViewer:   s.Viewer,
		anOwner:   s.Owner,
		aReviewer: s.Reviewer,
		anAdmin:   s.Admin,
	}
	visitors := map[trust]*pages.Visitor{anonymous: s.Anonymous()}
	unused := accessRules()
	var changeID int64
	for _, route := range pageRoutes(s) {
		name := route.Method + " " + route.Path
		rule := ruleFor(route)
		delete(unused, name)
		actsOnAChange := route.Method == http.MethodPost && strings.HasPrefix(route.Path, paths.Changes)
		for who := anonymous; who <= anAdmin; who++ {
			if visitors[who] == nil {
				visitors[who] = s.As(actors[who])
			}
			if changeID == 0 || (actsOnAChange && who != aViewer) { // the last request may have closed it
				changeID = changeBy(t, s, authorFor(s, name, actors[who])).ID
			}
			activity := s.Activity()
			page := request(visitors[who], route.Method, addressOf(route, changeID), rule.fields)
			wrote := s.Activity() != activity

			if route.Path == paths.SignOut && who != anonymous && page.Status < http.StatusInternalServerError {
				delete(visitors, who)
			} else if fault := rule.judge(who, page, wrote); fault != "" {
				t.Errorf("%s %s %q with %d (see accessRules): %s",
					name, fault, actors[who].Name, page.Status, page.Text("#refusal"))
			}
		}
	}
	for name := range unused {
		t.Errorf("there is no route %s", name)
	}
}

// request sends fields in the address, and in the form too if there is one.
func request(visitor *pages.Visitor, method, address string, fields []string) *pages.Page {
	if method == http.MethodGet {
		return visitor.Get(paths.With(address, fields...))
	}
	return visitor.Post(paths.With(address, fields...), fields...)
}

// judge says what a route did wrong for someone, or "" if it kept to the rule.
func (rule accessRule) judge(who trust, page *pages.Page, wrote bool) string {
	askedToSignIn := strings.HasPrefix(page.Path, paths.SignIn)
	forbidden := page.Status == http.StatusForbidden
	switch {
	case page.Status >= http.StatusInternalServerError:
		return "fails for"
	case rule.least == anonymous:
		return ""
	case who >= rule.least && (askedToSignIn || forbidden):
		return "refuses"
	case who >= rule.least:
		return ""
	case wrote:
		return "writes for"
	case who == anonymous && !askedToSignIn, who != anonymous && !forbidden:
		return "answers"
	}
	return ""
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
	change := changeBy(t, s, s.Owner)
	admin := s.As(s.Admin)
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
