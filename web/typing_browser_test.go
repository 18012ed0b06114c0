package web_test

import (
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/web"
)

func TestTypingOutlastsASessionAndAnOutage(t *testing.T) {
	inOneBrowser(t, map[string]func(*testing.T, *pages.Server, *pages.Tab){
		"an ended session": typeAcrossASession,
		"an outage":        typeAcrossAnOutage,
		"secrets":          typeSecrets,
	})
}

func TestTypingOutlastsBackAndAnotherChoice(t *testing.T) {
	inOneBrowser(t, map[string]func(*testing.T, *pages.Server, *pages.Tab){
		"back":            typeAndGoBack,
		"another origin":  typeAndSwitchOrigin,
		"a folded filter": filterAndGoBack,
	})
}

func TestAFailedBackgroundRequestSaysSo(t *testing.T) {
	t.Parallel()
	s := withDemoRouter(t)
	var offline atomic.Bool
	s.Echo.Pre(func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if offline.Load() {
				panic(http.ErrAbortHandler) // drops the connection
			}
			return next(c)
		}
	})
	tab := s.Browse(s.Owner)
	tab.Open("/registrations/500001")
	readsFail := func(why string, fail func() (mend func())) {
		t.Helper()
		tab.Fill("live.uid", "42")
		tab.Click("#live-read")
		tab.Await("#live-result", "u_42")
		tab.Fill("key", "777")
		tab.Await("#outcome", "777")

		mend := fail()
		defer mend()
		tab.Fill("live.uid", "43")
		tab.Click("#live-read")
		tab.Fill("key", "888")
		tab.Await("#live-result", why)
		tab.Await("#outcome", why)
		assert.NotContains(t, tab.Text("#live-result")+tab.Text("#outcome"), "u_42", "777")
		tab.Fill("live.uid", "")
		tab.On("#jump", `e.focus(), e.value += "c", e.dispatchEvent(new Event("input"))`)
		tab.Await("#jump-list", why)
	}
	readsFail("did not answer", func() func() {
		offline.Store(true)
		return func() { offline.Store(false) }
	})
	readsFail("cannot reach its database", func() func() { return breakDatabase(t, s) })
	readsFail("session has ended", func() func() {
		givePassword(t, s, s.Owner)
		return func() { s.Become(tab, s.Owner) }
	})

	tab.Open(paths.Changes)
	givePassword(t, s, s.Owner)
	tab.Await("main", "This page no longer updates by itself")
}

// breakDatabase makes the query fail with which each request starts.
func breakDatabase(t *testing.T, s *pages.Server) (mend func()) {
	s.DB.Exec(t, "ALTER TABLE featreg_state RENAME TO away")
	return func() { s.DB.Exec(t, "ALTER TABLE away RENAME TO featreg_state") }
}

// typeANewSource fills in the guided form, with controls that only the server's answers bring.
func typeANewSource(tab *pages.Tab) {
	tab.Open(paths.Register)
	tab.Click("#f-origin-new")
	tab.Fill("datasource.source_config.clientId", "orders")
	tab.Fill("feature.feature_config.field", "ord7")
	tab.Fill("feature.name", "订单_7d")
	tab.Fill("registration.map_func", "double")
}

func expectTheNewSource(t *testing.T, tab *pages.Tab) {
	t.Helper()
	assert.Equal(t, tab.Value("feature.name"), "订单_7d")
	assert.Equal(t, tab.Value("datasource.source_config.clientId"), "orders")
	assert.Equal(t, tab.Value("feature.feature_config.field"), "ord7")
}

func signInHere(tab *pages.Tab, actor state.Actor) {
	tab.Fill("name", actor.Name)
	tab.Fill("password", goodPassword)
	tab.Follow(mainButton)
}

func typeAcrossASession(t *testing.T, s *pages.Server, tab *pages.Tab) {
	typeANewSource(tab)
	givePassword(t, s, s.Admin) // which ends the session
	tab.Follow(forReview)
	signInHere(tab, s.Admin)
	assert.Equal(t, tab.Path(), paths.Register)
	expectTheNewSource(t, tab)
	tab.Follow(forReview)
	assert.Len(t, changeAt(t, s, tab.Path()).Edits, 3)

	tab.Open(paths.Register)
	assert.Equal(t, tab.Value("feature.name"), "")
	tab.Fill("feature.name", "not for others")
	givePassword(t, s, s.Admin)
	givePassword(t, s, s.Owner)
	tab.Reload()
	signInHere(tab, s.Owner)
	assert.Equal(t, tab.Value("feature.name"), "")
	assert.NotContains(t, stored(tab), "not for others")
}

func typeAcrossAnOutage(t *testing.T, s *pages.Server, tab *pages.Tab) {
	tab.Open("/features/100231/edit")
	tab.Fill("description", "It took a while to write this.")
	mend := breakDatabase(t, s)
	tab.Follow(forReview)
	tab.Await("#refusal", "cannot reach its database")
	mend()
	s.Published(site.Put(models.Feature, 100231, `{"owner": "wang"}`))
	tab.Back()
	assert.Equal(t, tab.Value("description"), "It took a while to write this.")

	// The form came back with the state that it had shown, so it does not undo what was published meanwhile.
	tab.Follow(forReview)
	tab.Await("#overtaken", "wang")
	tab.Follow(forReview)
	expectOps(t, s, tab.Path(), `feature 100231 {"description":"It took a while to write this."}`)
}

// stored is all that the pages have put in the browser's storage.
func stored(tab *pages.Tab) string {
	return tab.On("body", "JSON.stringify([sessionStorage, localStorage, history.state, document.cookie])")
}

func typeSecrets(t *testing.T, _ *pages.Server, tab *pages.Tab) {
	tab.Open(paths.People)
	tab.Fill("password", "hush-1")
	tab.Fill("name", "a person")
	tab.Open(paths.NewEndpoint + "?channel=dingtalk")
	tab.Fill("url", "https://example.com/hush-2")
	tab.Fill("secret", "hush-3")
	tab.Fill("name", "a robot")
	tab.Open("/datasources/12/edit")
	tab.Fill("description", "redis://me:hush-4@example.com")
	tab.Click("#switch-datasource")
	tab.Fill("source_config", `{"clientId": "a client", "pwd": "hush-5`)
	assert.NotContains(t, stored(tab), "hush")
	tab.On(`[data-keep-as*="a client"]`, "e.id") // the server has answered
	assert.NotContains(t, stored(tab), "hush")
	assert.Contains(t, stored(tab), "a person", "a robot", "a client")

	tab.Reload()
	assert.Contains(t, tab.Value("source_config"), "a client", models.Mask)
	tab.Click(".topbar .menu summary")
	tab.Follow(".topbar .menu button")
	assert.NotContains(t, stored(tab), "a person", "a robot", "a client")
}

func TestKeptTypingNeitherHoldsNorDamagesAPasswordInAnAddress(t *testing.T) {
	t.Parallel()
	db := testkit.SQLite(t)
	site.On(t, db, services.Config{}).Published(site.Clicks()...)
	db.Exec(t, "ALTER TABLE t_feature_datasource ADD COLUMN note TEXT")
	db.Exec(t, "ALTER TABLE t_feature_datasource ADD COLUMN dsn TEXT")
	s := pages.Serve(t, site.On(t, db, services.Config{}), web.Options{})
	s.Published(site.Put(models.Datasource, 12, `{"note": "redis://me:hush-1@example.com"}`))
	tab := s.Browse(s.Admin)

	tab.Open("/datasources/12/edit")
	tab.Fill("dsn", "me:hush-2@tcp(example.com)/clicks")
	tab.Fill("description", "Clicks")
	assert.NotContains(t, stored(tab), "hush")
	tab.Reload()
	assert.Equal(t, tab.Value("description"), "Clicks")
	assert.Equal(t, tab.Value("note"), "redis://me:"+models.Mask+"@example.com")
}

func typeAndGoBack(t *testing.T, _ *pages.Server, tab *pages.Tab) {
	typeANewSource(tab)
	tab.Follow(`.sidebar a[href="/changes"]`)
	tab.Back()
	expectTheNewSource(t, tab)

	tab.Follow(".kept button")
	assert.Equal(t, tab.Value("feature.name"), "")
}

func typeAndSwitchOrigin(t *testing.T, _ *pages.Server, tab *pages.Tab) {
	switchTo := func(origin string) {
		tab.Click("#f-origin-" + origin)
		tab.On(`#origin[data-live="`+origin+`"]`, "e.id")
	}
	typeANewSource(tab)
	switchTo("local")
	switchTo("source")
	tab.Choose("feature.source_id", "12")
	switchTo("new")
	expectTheNewSource(t, tab)
	switchTo("source")
	assert.Equal(t, tab.Value("feature.source_id"), "12")
}

func filterAndGoBack(t *testing.T, _ *pages.Server, tab *pages.Tab) {
	tab.Open("/features")
	tab.Click(".filters summary")
	tab.Choose("only", "deprecated")
	tab.Follow(".filters button")
	tab.Back()
	nextSearch := tab.On("main form[role=search]", "new URLSearchParams(new FormData(e))")
	assert.NotContains(t, nextSearch, "deprecated")
}
