package api_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// routeCases lists every route. Each area has a function of its own.
func routeCases() []routeCase {
	return slices.Concat(
		catalogCases(),
		organiseCases(),
		changeCases(),
		accessCases(),
		fileCases(),
		rolloutCases(),
		holdCases(),
		notifyCases(),
		searchCases(),
		monitorCases(),
		readCases(),
		nodeCases(),
		replayCases(),
	)
}

// routeCase says who may call a route, and how to call it so that it succeeds.
type routeCase struct {
	pattern string // as in the OpenAPI document
	may     string // the roles, with blanks between
	// ask sets up whatever one call needs. If it is nil, the pattern is the request.
	ask func(*world) asked
}

const (
	admins    = "admin"
	reviewers = "reviewer " + admins
	owners    = "owner " + reviewers
	readers   = "viewer " + owners
	everyone  = "router " + readers
)

// asked is a request. Its body is JSON unless contentType says otherwise.
type asked struct{ path, body, contentType string }

// just is an ask that needs nothing set up.
func just(path, body string) func(*world) asked {
	return func(*world) asked { return asked{path: path, body: body} }
}

// plantedSecret is in the config of a data source, in each of its versions, and in its drifted row.
const plantedSecret = "planted-7Hq2"

// world is a registry that holds [site.Clicks] at revision 1, a new password for its
// source at revision 2, and an open change 3 to that password.
type world struct {
	*rest.Server
	t      *testing.T
	caller state.Actor
	serial int64
}

func newWorld(t *testing.T) *world {
	w := &world{
		Server: rest.Serve(t, site.On(t, testkit.SQLite(t), services.Config{Trier: echoingRouter}), api.Options{}),
		t:      t,
	}
	w.Published(append(site.Clicks()[1:], w.newPassword(), site.Set(1, "ctr_v3", "default", 500231))...)
	w.Published(w.newPassword())
	w.Proposed(w.newPassword())
	return w
}

// next returns a number that no other call has had.
func (w *world) next() int64 {
	w.serial++
	return w.serial
}

func (w *world) secretConfig() string {
	return fmt.Sprintf(`{"clientId":"user-clicks","password":"%s-%d"}`, plantedSecret, w.next())
}

func (w *world) newPassword() models.Op {
	return site.Put(models.Datasource, clicksSource.ID, `{"source_type":3,"source_config":`+w.secretConfig()+`}`)
}

// TestEveryRoute calls each route without a token, with a wrong one and as each role. It
// checks who gets in, that a refusal changes nothing, that only routers are shown a secret,
// and that requests and answers are as the OpenAPI document describes them.
func TestEveryRoute(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	cases := routeCases()
	requireAllListed(t, w.Echo, cases)
	contract := loadContract(t, w.Server)
	actors := []state.Actor{w.Router, w.Viewer, w.Owner, w.Reviewer, w.Admin}
	tokens := map[string]string{}
	for _, actor := range actors {
		tokens[actor.Name] = w.Token(actor)
	}
	for _, route := range cases {
		t.Run(route.pattern, func(t *testing.T) {
			w.t = t
			method, path, _ := strings.Cut(route.pattern, " ")
			for _, actor := range actors {
				w.caller = actor
				request := asked{path: path}
				if route.ask != nil {
					request = route.ask(w)
				}
				call := func(token string, request asked) reply {
					answer := curl(t, w.Server, token, method+" "+request.path, request.body, "Content-Type",
						request.contentType)
					contract.checkAnswer(t, route.pattern, answer)
					if actor != w.Router && strings.Contains(answer.body, plantedSecret) {
						t.Errorf("%s was shown a secret: %s", actor.Name, answer.body)
					}
					return answer
				}
				refused := func(token string, request asked, status int) {
					t.Helper()
					before := w.Activity()
					call(token, request).is(t, status).refusal(t)
					assert.Equal(t, w.Activity(), before)
				}
				if actor == w.Router {
					refused("", request, http.StatusUnauthorized)
					refused("wrong", request, http.StatusUnauthorized)
				}
				if !slices.Contains(strings.Fields(route.may), actor.Name) {
					refused(tokens[actor.Name], request, http.StatusForbidden)
					continue
				}
				if actor.Name == strings.Fields(route.may)[0] {
					contract.checkRequest(t, route.pattern, request)
					for _, bad := range spoilt(request, contract.takesJSON(route.pattern)) {
						refused(tokens[actor.Name], bad, http.StatusUnprocessableEntity)
					}
				}
				if answer := call(tokens[actor.Name], request); answer.status >= http.StatusMultipleChoices {
					t.Errorf("%s: status %d: %s", actor.Name, answer.status, answer.body)
				}
			}
		})
	}
}

// spoilt returns variants of a good request that no route may accept.
func spoilt(good asked, takesJSON bool) []asked {
	joint := "?"
	if strings.Contains(good.path, "?") {
		joint = "&"
	}
	bad := []asked{{path: good.path + joint + "no_such_parameter=1", body: good.body, contentType: good.contentType}}
	if takesJSON {
		for _, body := range []string{`{"no_such_field":1}`, `{`, `[]`, `{}{}`} {
			bad = append(bad, asked{path: good.path, body: body})
		}
	}
	return bad
}

// requireAllListed goes by the router, so that a route which bypasses the document is found too.
func requireAllListed(t *testing.T, e *echo.Echo, cases []routeCase) {
	parameter := regexp.MustCompile(`:(\w+)`)
	for _, route := range e.Routes() {
		pattern := route.Method + " " + parameter.ReplaceAllString(strings.TrimPrefix(route.Path, api.Prefix), "{$1}")
		listed := slices.ContainsFunc(cases, func(c routeCase) bool { return c.pattern == pattern })
		if !listed && route.Method != echo.RouteNotFound && pattern != "GET /openapi.json" {
			t.Errorf("%s is not in routeCases; say there who may call it", pattern)
		}
	}
}
