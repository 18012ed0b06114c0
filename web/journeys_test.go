package web_test

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestRegisteringInChromiumPreviewsAsOneTypes(t *testing.T) {
	s := withClicks(t)
	tab := s.Browse(s.Owner)
	tab.Open("/register")
	tab.Click("[name=origin][value=new]")
	tab.Fill("datasource.source_config.clientId", "user-profile")
	tab.Fill("feature.name", "Clicks 7d")
	tab.Fill("feature.feature_config.field", "clk7")
	tab.Fill("registration.key_prefix", "u_")
	tab.Fill("registration.map_func", "double")
	tab.Fill("key", "77")
	tab.Await("#preview-read", "HGET u_77 clk7 on user-profile")
	tab.Await("#look-alikes", "It has the same name")

	tab.Click("[name='datasource.source_type'][value='2']")
	tab.Fill("datasource.source_config.tableId", "3")
	tab.Await("#preview-read", "get row u_77, column clk7, in table 3 on user-profile")
	tab.Follow(forReview)
	if change := changeAt(t, s, tab.Path()); len(change.Edits) != 3 || change.Status != models.InReview {
		t.Errorf("the change is %s, with %d edits", change.Status, len(change.Edits))
	}
}

func TestRegisteringWorksByKeyboardWithoutScripts(t *testing.T) {
	s := withClicks(t)
	tab := s.Browse(s.Owner).WithoutScripts()
	tab.Open("/register")
	tab.TabTo("[name='feature.source_id']")
	tab.Press(kb.ArrowDown)
	tab.TabTo("#store .without-script button")
	tab.Enter()
	typeInto := func(name, text string) {
		tab.TabTo("[name='" + name + "']")
		tab.Press(text)
	}
	typeInto("feature.feature_config.field", "ord7")
	typeInto("registration.key_prefix", "u_")
	typeInto("registration.map_func", "double")
	tab.Enter() // in a field, it only updates the preview
	tab.Await("#preview-read", "HGET u_42 ord7 on user-clicks")
	tab.TabTo(forReview)
	tab.Enter()
	if edits := changeAt(t, s, tab.Path()).Edits; len(edits) != 2 {
		t.Errorf("the change has %d edits", len(edits))
	}
}

func TestFindingEditingAndRevertingInChromium(t *testing.T) {
	s := withClicks(t)
	tab := s.Browse(s.Owner)
	tab.Open("/")
	tab.Press("k", chromedp.KeyModifiers(kb.ModifierCtrl))
	tab.Press("u_8812")
	tab.Await("#jump-list", "“u_8812”")
	tab.Press(kb.ArrowDown)
	tab.Enter()
	tab.Await("#preview-read", "HGET u_8812 clk7")
	tab.Fill("key", "5")
	tab.Await("#preview-read", "HGET u_5 clk7")

	tab.Follow("a[href$='/edit']")
	tab.Fill("key_prefix", "v_")
	tab.Await("#f-key_prefix-notes", "its key changes")
	tab.Click("#switch-registration")
	tab.Fill("register_config", `{"note": 1}`)
	tab.Follow(forReview)
	s.Shipped(expectOps(t, s, tab.Path(), `registration 500231 {"key_prefix":"v_","register_config":{"note":1}}`))

	tab.Open("/registrations/500231")
	tab.Follow("#history button")
	expectOps(t, s, tab.Path(), `registration 500231 {"key_prefix":"u_","register_config":{}}`)
}

func TestABulkActionInChromium(t *testing.T) {
	s := pages.New(t)
	s.Published(site.Many(10)...)
	tab := s.Browse(s.Owner)
	tab.Open("/features")
	tab.Press("/")
	tab.On("main input[type=search]:focus", "e.name")
	tab.Fill("q", "click")
	tab.Enter()
	tab.Click("#select-page")
	tab.Await("#selected-count", "2")
	tab.Choose("do", "owner")
	tab.Follow(".bulk-bar button")
	tab.Fill("value", "li")
	tab.Follow(forReview)
	expectOps(t, s, tab.Path(), `feature 1000001 {"owner":"li"}`, `feature 1000006 {"owner":"li"}`)

	tab.Open("/")
	tab.Await("#mine", "Set the owner: 2 features (li)")
}
