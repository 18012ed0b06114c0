package pages

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/web"
)

// Tab is Chromium on a site. A script error or a breach of the Content-Security-Policy fails its test.
type Tab struct {
	// Context runs chromedp actions in the tab. chromedp knows a tab only by its context.
	Context context.Context

	t    testing.TB
	root string
}

// Browse starts a browser, in which nobody has signed in, for the featreg at an address.
func Browse(t testing.TB, root string) *Tab {
	t.Helper()
	tab := &Tab{Context: testkit.Browser(t), t: t, root: root}
	listening, stop := context.WithCancel(tab.Context)
	messages := chromedp.Console(listening)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for message, err := range messages {
			if err == nil && (message.IsException() || message.Source == "security") {
				t.Errorf("the browser reported %s", message)
			}
		}
	}()
	t.Cleanup(func() {
		stop()
		<-done
	})
	return tab
}

// Browse starts a browser in which someone has signed in.
func (s *Server) Browse(actor state.Actor) *Tab {
	s.t.Helper()
	tab := Browse(s.t, s.URL)
	s.Become(tab, actor)
	return tab
}

// Become changes who has signed in in a browser, from its next page on.
func (s *Server) Become(tab *Tab, actor state.Actor) {
	s.t.Helper()
	_, err := chromedp.Call(tab.Context, network.SetCookie, network.SetCookieParams{
		Name: web.SessionCookie, Value: s.session(actor), URL: s.URL, Path: s.cookiePath,
	})
	assert.NoError(s.t, err)
}

// Run runs an action in a tab, and ends the test if it fails.
func Run[T any](tab *Tab, action chromedp.Action[T]) T {
	tab.t.Helper()
	value, err := chromedp.Run(tab.Context, action)
	assert.NoError(tab.t, err)
	return value
}

// SignIn goes through the sign-in page. It also serves to change from one person to another.
func (tab *Tab) SignIn(name, password string) {
	tab.t.Helper()
	tab.Open("/signin")
	tab.Fill("name", name)
	tab.Fill("password", password)
	tab.Follow("main button.primary")
}

// WithoutScripts turns the pages' own JavaScript off.
func (tab *Tab) WithoutScripts() *Tab {
	tab.t.Helper()
	disabled := emulation.SetScriptExecutionDisabledParams{Value: true}
	_, err := chromedp.Call(tab.Context, emulation.SetScriptExecutionDisabled, disabled)
	assert.NoError(tab.t, err)
	return tab
}

// Open loads a page.
func (tab *Tab) Open(path string) {
	tab.t.Helper()
	Run(tab, chromedp.Navigate(tab.root+path))
}

// Path is the current address from featreg's root, query included.
func (tab *Tab) Path() string {
	tab.t.Helper()
	return strings.TrimPrefix(Run(tab, chromedp.Location()), tab.root)
}

// On evaluates an expression in which e is the first element to match a selector, once there is one.
func (tab *Tab) On(selector, expression string) string {
	tab.t.Helper()
	script := fmt.Sprintf(`(e => {
		if (!e) throw new Error("nothing matches " + %[1]q);
		return String((%[2]s) ?? "");
	})(document.querySelector(%[1]q))`, selector, expression)
	var result string
	testkit.Eventually(tab.t, func() error {
		var err error
		result, err = chromedp.Run(tab.Context, chromedp.Evaluate[string](script))
		return err
	})
	return result
}

// Text returns what the first element to match a selector shows.
func (tab *Tab) Text(selector string) string {
	tab.t.Helper()
	return tab.On(selector, "e.innerText ?? e.textContent")
}

// Await waits until an element shows some text.
func (tab *Tab) Await(selector, want string) {
	tab.t.Helper()
	testkit.Eventually(tab.t, func() error {
		if got := tab.Text(selector); !strings.Contains(got, want) {
			return fmt.Errorf("%s on %s lacks %q:\n%s", selector, tab.Path(), want, got)
		}
		return nil
	})
}

// control is the selector of the visible form control with a name.
func control(name string) string { return fmt.Sprintf(`main [name=%q]:not([type=hidden])`, name) }

// Value returns what the control with a name holds.
func (tab *Tab) Value(name string) string {
	tab.t.Helper()
	return tab.On(control(name), "e.value")
}

// Fill types over the text of the control with a name.
func (tab *Tab) Fill(name, text string) {
	tab.t.Helper()
	tab.On(control(name), "e.focus(), e.select()")
	_, err := chromedp.Call(tab.Context, input.InsertText, input.InsertTextParams{Text: text})
	assert.NoError(tab.t, err)
}

// Choose picks an option of the select with a name.
func (tab *Tab) Choose(name, value string) {
	tab.t.Helper()
	option := fmt.Sprintf("%s option[value=%q]", control(name), value)
	tab.On(option, `e.selected = true, e.dispatchEvent(new Event("input", {bubbles: true}))`)
}

// Click presses something that stays on the page.
func (tab *Tab) Click(selector string) {
	tab.t.Helper()
	tab.On(selector, `e.scrollIntoView({block: "center"})`)
	Run(tab, chromedp.Click(chromedp.CSS(selector)))
}

// Follow presses a link or a button, and waits for the next page.
func (tab *Tab) Follow(selector string) {
	tab.t.Helper()
	tab.On(selector, `e.scrollIntoView({block: "center"})`)
	tab.Navigate(chromedp.Click(chromedp.CSS(selector)))
}

// Navigate does something that loads another page, and waits for it.
func (tab *Tab) Navigate(action chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	_, err := chromedp.RunResponse(tab.Context, action)
	assert.NoError(tab.t, err)
}

// Press sends keys to whatever has the focus.
func (tab *Tab) Press(keys string, options ...chromedp.KeyOption) {
	tab.t.Helper()
	Run(tab, chromedp.KeyEvent(keys, options...))
}

// TabTo presses Tab until the focus is on an element that matches a selector.
func (tab *Tab) TabTo(selector string) {
	tab.t.Helper()
	const stops = 200
	for range stops {
		if tab.On("body", fmt.Sprintf("document.activeElement.matches(%q)", selector)) == "true" {
			return
		}
		tab.Press("\t")
	}
	tab.t.Fatalf("the keyboard does not reach %s on %s", selector, tab.Path())
}

// Enter presses Enter, and waits for the next page. It sends the one event that a keyboard
// does: chromedp's KeyEvent would type the character even if a script had taken the key.
func (tab *Tab) Enter() {
	tab.t.Helper()
	const enterCode = 13
	tab.Navigate(chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := cdp.Call(ctx, target, input.DispatchKeyEvent, input.DispatchKeyEventParams{
			Type: kb.KeyDown, Key: "Enter", Code: "Enter", Text: kb.Enter, WindowsVirtualKeyCode: enterCode,
		})
		return err
	}))
}
