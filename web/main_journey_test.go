package web_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
)

// hands is one way of working a page.
type hands struct {
	fill func(name, text string)
	// open shows what a summary hides, and follow presses a link or a button.
	open, follow func(selector string)
	// pickNewSource moves the guided page's first choice to its second option.
	pickNewSource func()
}

func byMouse(tab *pages.Tab) hands {
	return hands{
		fill:          tab.Fill,
		open:          tab.Click,
		follow:        tab.Follow,
		pickNewSource: func() { tab.Click("[name=origin][value=new]") },
	}
}

func withoutScripts(tab *pages.Tab) hands {
	h := byMouse(tab.WithoutScripts())
	h.pickNewSource = func() {
		tab.Click("[name=origin][value=new]")
		tab.Follow("#store .without-script button")
	}
	return h
}

func byKeyboard(tab *pages.Tab) hands {
	pressOn := func(selector, keys string) {
		tab.On(selector, `""`) // waits for it
		tab.TabTo(selector)
		tab.Press(keys)
	}
	return hands{
		fill:          func(name, text string) { pressOn(fmt.Sprintf("main [name=%q]", name), text) },
		open:          func(selector string) { pressOn(selector, kb.Enter) },
		pickNewSource: func() { pressOn("[name=origin]", kb.ArrowDown) },
		follow: func(selector string) {
			tab.TabTo(selector)
			tab.Navigate(chromedp.KeyEvent(kb.Enter))
		},
	}
}

// legacyTables reads the three tables with plain SQL, as a router does.
type legacyTables struct {
	db             *testkit.Database
	registerSchema string
}

func (l legacyTables) checksums(t *testing.T) (sums []string) {
	tables := []string{
		"t_feature_datasource", "t_feature_config", l.registerSchema + ".t_feature_register",
	}
	for _, table := range tables {
		var name, sum string
		assert.NoError(t, l.db.SQL.QueryRowContext(t.Context(), "CHECKSUM TABLE "+table).Scan(&name, &sum))
		sums = append(sums, sum)
	}
	return sums
}

func (l legacyTables) readOf(t *testing.T, prefix string) (read string) {
	assert.NoError(t, l.db.SQL.QueryRowContext(t.Context(), `
		SELECT CONCAT_WS('|', s.source_type, s.source_config, f.feature_config,
			r.register_type, r.key_type, r.map_func, r.scene)
		FROM `+l.registerSchema+`.t_feature_register r
		JOIN t_feature_config f USING (feature_id) JOIN t_feature_datasource s USING (source_id)
		WHERE r.key_prefix = ?`, prefix).Scan(&read))
	return read
}

func TestAFeatureIsRegisteredReviewedPublishedAndReverted(t *testing.T) {
	ways := map[string]func(*pages.Tab) hands{
		"by mouse":        byMouse,
		"by keyboard":     byKeyboard,
		"without scripts": withoutScripts,
	}
	for name, handsOn := range ways {
		t.Run(name, func(t *testing.T) {
			db, registerSchema := testkit.Legacy(t)
			tables := legacyTables{db: db, registerSchema: registerSchema}
			original := fmt.Sprint(tables.checksums(t))
			untouched := func(when string) {
				t.Helper()
				if now := fmt.Sprint(tables.checksums(t)); now != original {
					t.Fatalf("%s, the tables' checksums are %s, not %s", when, now, original)
				}
			}
			// Both hold the reviewer's role, so that only being its author keeps one from approving.
			for _, person := range []string{"owner", "reviewer"} {
				add := testkit.Command(t, "user", "add", person,
					"--role", "reviewer", "--password-stdin", "--db", db.URL)
				add.Stdin = strings.NewReader(goodPassword)
				if outcome := testkit.Run(t, add); outcome.Code != 0 {
					t.Fatalf("%+v", outcome)
				}
			}
			server := testkit.Start(t, "serve", "--listen", "127.0.0.1:0",
				"--db", db.URL, "--register-schema", registerSchema)
			tab := pages.Browse(t, server.URL)
			h := handsOn(tab)
			signIn := func(person string) {
				h.fill("name", person)
				h.fill("password", goodPassword)
				h.follow(mainButton)
			}
			handOverTo := func(person string) {
				h.open(".menu summary")
				h.follow(".menu button")
				signIn(person)
			}

			tab.Open("/")
			signIn("owner")
			h.follow(`.topbar a[href="/register"]`)
			h.pickNewSource()
			h.fill("datasource.source_config.clientId", "user-orders")
			h.fill("feature.name", "orders_7d")
			h.fill("feature.feature_config.field", "ord7")
			h.fill("registration.key_prefix", "o:")
			h.fill("registration.map_func", "double")
			h.follow(forReview)
			tab.Await("#verdicts", "someone else has to approve")
			if offered := tab.On("main", `e.querySelectorAll("#approve, #publish:enabled").length`); offered != "0" {
				t.Fatal("the author is offered approval or publishing")
			}
			untouched("in review")

			handOverTo("reviewer")
			h.follow("#to-review a.title")
			h.follow(`#parts a[href*="/impact"]`)
			tab.Await("#impact", "HGET o:42 ord7 on user-orders")
			h.fill("comment", "Matches the writer")
			h.follow("#approve")
			untouched("once approved")

			handOverTo("owner")
			h.follow("#mine a.title")
			h.follow("#publish")
			tab.Await("#status-panel", "Published as revision 2")
			assert.Equal(t, tables.readOf(t, "o:"), `3|{"clientId":"user-orders"}|{"field":"ord7"}|0|1|double|feed`)

			h.follow("#release")
			h.follow("#revert")
			handOverTo("reviewer")
			h.follow("#to-review a.title")
			h.follow("#approve")
			h.follow("#publish")
			tab.Await("#status-panel", "Published as revision 3")
			untouched("after the revert")
		})
	}
}
