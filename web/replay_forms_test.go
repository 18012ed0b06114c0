package web_test

import (
	"io/fs"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/internal/browse"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/web"
)

// replays has a case for each route that takes a form. A case opens the form's page, has someone else move
// what that showed, and only then sends the form.
func replays() map[string]func(*replay) {
	all := itemReplays()
	maps.Copy(all, changeReplays())
	maps.Copy(all, adminReplays())
	maps.Copy(all, organiseReplays())
	return all
}

// showNoState are the routes whose forms act on nothing that their page showed.
var showNoState = map[string]string{
	"/language":     "sets a cookie",
	"/account/zone": "sets a cookie",
	"/signout":      "ends the browser's own session",
	"/setup":        "has no page once an admin exists, which its own test holds",
	"/import":       "only shows a plan",

	"/changes/:id/replay":     "replays the present version, and alters nothing of it",
	"/datasources/:id/live":   "reads a key through what is published",
	"/features/:id/live":      "reads a key through what is published",
	"/registrations/:id/live": "reads a key through what is published",
}

// formsByView counts the forms that post. Whoever adds one adds its case to [replays] too.
var formsByView = map[string]int{
	"admin/account":        2,
	"admin/freezes":        2,
	"admin/hold":           1,
	"admin/mapfuncs":       1,
	"admin/teams":          3,
	"admin/tokens":         2,
	"admin/users":          4,
	"changes/change":       1,
	"changes/edit":         1,
	"changes/live":         1,
	"changes/replay":       1,
	"changes/rollout":      7,
	"changes/status":       6,
	"drift/drift":          2,
	"editor/bulk":          1,
	"editor/item":          1,
	"editor/join":          1,
	"editor/register":      1,
	"editor/submission":    1,
	"edits/list":           1,
	"endpoints/deliveries": 1,
	"endpoints/endpoints":  2,
	"endpoints/form":       1,
	"imports/import":       2,
	"items/item":           2,
	"monitor/monitor":      1,
	"organise/organise":    1,
	"problems/problems":    2,
	"reads/live":           2,
	"releases/release":     2,
	"routers/fleet":        1,
	"routers/upcoming":     1,
	"signin/signin":        2,
	"ui/field":             1,
	"ui/layout":            3,
}

func TestEveryFormIsReplayedAgainstAStateThatHasMoved(t *testing.T) {
	t.Parallel()
	cases := replays()
	for _, route := range pageRoutes(newReplay(t).Server) {
		if route.Method != http.MethodPost || showNoState[route.Path] != "" {
			continue
		}
		run, known := cases[route.Path]
		if !known {
			t.Errorf("POST %s has no case in replays(); docs/development.md says how to add one", route.Path)
			continue
		}
		delete(cases, route.Path)
		t.Run(route.Path, func(t *testing.T) {
			t.Parallel()
			r := newReplay(t)
			run(r)
			assert.Equal(t, r.lastPosted.Load(), any(route.Path))
		})
	}
	assert.Len(t, slices.Collect(maps.Keys(cases)), 0)
}

// postingForm matches a form tag's method, and a call of any component that writes one.
var postingForm = regexp.MustCompile(`method="post"|@(ui\.)?Form\(|@[\w.]+\.(form|liveForm|Form)\(`)

func TestNoFormIsUnknownToTheReplays(t *testing.T) {
	views := os.DirFS("../views")
	for _, name := range assert.Must(fs.Glob(views, "*/*.templ"))(t) {
		source := assert.Must(fs.ReadFile(views, name))(t)
		view := strings.TrimSuffix(name, ".templ")
		if found := len(postingForm.FindAll(source, -1)); found != formsByView[view] {
			t.Errorf("%q: %d forms post, and formsByView knows %d; give a new one its case in replays()",
				view, found, formsByView[view])
		}
	}
}

// replay is a site on which [site.Clicks] is published, with an admin at its pages.
type replay struct {
	*pages.Server
	t     *testing.T
	admin *pages.Visitor
	// other is the admin who gets there first.
	other state.Actor
	// ahead is how far the site's clock has been put forward.
	ahead      atomic.Int64
	lastPosted atomic.Value
}

func newReplay(t *testing.T) *replay {
	r := &replay{t: t}
	now := func() time.Time { return time.Now().Add(time.Duration(r.ahead.Load())) }
	s := site.On(t, testkit.SQLite(t), services.Config{Now: now})
	s.Published(site.Clicks()...)
	r.use(pages.Serve(t, s, web.Options{Personas: []string{"owner"}}))
	return r
}

func (r *replay) use(s *pages.Server) {
	s.Echo.Use(func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if c.Request().Method == http.MethodPost {
				r.lastPosted.Store(c.Path())
			}
			return next(c)
		}
	})
	r.Server = s
	r.admin = s.As(s.Admin)
	r.other = s.Person("other", "admin")
}

// moved ends the test if what the other person did has failed.
func (r *replay) moved(_ any, err error) {
	r.t.Helper()
	assert.NoError(r.t, err)
}

// refuses is [replay.refusesAs] for a conflict.
func (r *replay) refuses(page *pages.Page, button string, fields ...string) *pages.Page {
	r.t.Helper()
	return r.refusesAs(http.StatusConflict, page, button, fields...)
}

// refusesAs sends a form, and checks that it writes nothing, says why, and keeps what was typed.
func (r *replay) refusesAs(status int, page *pages.Page, button string, fields ...string) *pages.Page {
	r.t.Helper()
	before := r.writesByAdmin()
	answer := page.Submit(button, fields...).Is(status)
	assert.Equal(r.t, r.writesByAdmin(), before)
	assert.True(r.t, answer.Has("#refusal"), "the page does not say why: %s", answer.Text("main"))
	for i := 0; i < len(fields); i += 2 {
		assert.Equal(r.t, answer.Value(fields[i]), fields[i+1])
	}
	return answer
}

func (r *replay) writesByAdmin() int {
	byAdmin := browse.AuditFilter{Actor: r.Admin.Name}
	return assert.Must(r.Audit(r.t.Context(), r.other, byAdmin, state.Window{}))(r.t).Total
}
