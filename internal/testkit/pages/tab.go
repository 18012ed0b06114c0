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
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/web"
)

// Tab is Chromium on a site. A script error or a breach of the Content-Security-Policy fails its test.
type Tab struct {
	// Context runs chromedp actions in the tab.
	Context context.Context // it is how chromedp names a tab

	t    testing.TB
	root string
}

// Browse starts a browser, in which nobody has signed in, for the featreg at an address.
func Browse(t testing.TB, root string) *Tab {
	t.Helper()
	b := &Tab{Context: testkit.Browser(t), t: t, root: root}
	listening, stop := context.WithCancel(b.Context)
	messages, done := chromedp.Console(listening), make(chan struct{})
	go func() {
		defer close(done)
		for message, err := range messages {
			if err == nil && (message.IsException() || message.Source == "security") {
				t.Errorf("the browser reported %s", message)
			}
		}
	}()
	t.Cleanup(func() { stop(); <-done })
	return b
}

// Browse starts a browser in which someone has signed in.
func (s *Server) Browse(actor state.Actor) *Tab {
	s.t.Helper()
	b := Browse(s.t, s.URL)
	s.Become(b, actor)
	return b
}

// Become changes who has signed in in a browser, from its next page on.
func (s *Server) Become(b *Tab, actor state.Actor) {
	s.t.Helper()
	_, err := chromedp.Call(b.Context, network.SetCookie, network.SetCookieParams{
		Name: web.SessionCookie, Value: s.session(actor), URL: s.URL, Path: s.cookiePath,
	})
	site.Check(s.t, err)
}

// Run runs an action in a tab, and ends the test if it fails.
func Run[T any](b *Tab, action chromedp.Action[T]) T {
	b.t.Helper()
	value, err := chromedp.Run(b.Context, action)
	site.Check(b.t, err)
	return value
}

// SignIn goes through the sign-in page. It also serves to change from one person to another.
func (b *Tab) SignIn(name, password string) {
	b.t.Helper()
	b.Open("/signin")
	b.Fill("name", name)
	b.Fill("password", password)
	b.Follow("main button.primary")
}

// WithoutScripts turns the pages' own JavaScript off.
func (b *Tab) WithoutScripts() *Tab {
	b.t.Helper()
	_, err := chromedp.Call(b.Context, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	site.Check(b.t, err)
	return b
}

// Open loads a page.
func (b *Tab) Open(path string) {
	b.t.Helper()
	Run(b, chromedp.Navigate(b.root+path))
}

// Path is the current address without its host.
func (b *Tab) Path() string {
	b.t.Helper()
	return strings.TrimPrefix(Run(b, chromedp.Location()), b.root)
}

// On evaluates an expression in which e is the first element to match a selector, once there is one.
func (b *Tab) On(selector, expression string) (result string) {
	b.t.Helper()
	testkit.Eventually(b.t, func() (err error) {
		result, err = chromedp.Run(b.Context, chromedp.Evaluate[string](fmt.Sprintf(
			`(e => { if (!e) throw new Error("nothing matches " + %[1]q); return String((%[2]s) ?? "") })(document.querySelector(%[1]q))`, selector, expression)))
		return err
	})
	return result
}

// Text returns what the first element to match a selector shows.
func (b *Tab) Text(selector string) string {
	b.t.Helper()
	return b.On(selector, "e.innerText ?? e.textContent")
}

// Await waits until an element shows some text.
func (b *Tab) Await(selector, want string) {
	b.t.Helper()
	testkit.Eventually(b.t, func() error {
		if got := b.Text(selector); !strings.Contains(got, want) {
			return fmt.Errorf("%s on %s lacks %q:\n%s", selector, b.Path(), want, got)
		}
		return nil
	})
}

func control(name string) string { return fmt.Sprintf(`main [name=%q]:not([type=hidden])`, name) }

// Value returns what the control with a name holds.
func (b *Tab) Value(name string) string {
	b.t.Helper()
	return b.On(control(name), "e.value")
}

// Fill types over the text of the control with a name.
func (b *Tab) Fill(name, text string) {
	b.t.Helper()
	b.On(control(name), "e.focus(), e.select()")
	_, err := chromedp.Call(b.Context, input.InsertText, input.InsertTextParams{Text: text})
	site.Check(b.t, err)
}

// Choose picks an option of the select with a name.
func (b *Tab) Choose(name, value string) {
	b.t.Helper()
	b.On(fmt.Sprintf("%s option[value=%q]", control(name), value), `e.selected = true, e.dispatchEvent(new Event("input", {bubbles: true}))`)
}

// Click presses something that stays on the page.
func (b *Tab) Click(selector string) {
	b.t.Helper()
	b.On(selector, `e.scrollIntoView({block: "center"})`)
	Run(b, chromedp.Click(chromedp.CSS(selector)))
}

// Follow presses a link or a button, and waits for the next page.
func (b *Tab) Follow(selector string) {
	b.t.Helper()
	b.On(selector, `e.scrollIntoView({block: "center"})`)
	b.Navigate(chromedp.Click(chromedp.CSS(selector)))
}

// Navigate does something that loads another page, and waits for it.
func (b *Tab) Navigate(action chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	_, err := chromedp.RunResponse(b.Context, action)
	site.Check(b.t, err)
}

// Press sends keys to whatever has the focus.
func (b *Tab) Press(keys string, options ...chromedp.KeyOption) {
	b.t.Helper()
	Run(b, chromedp.KeyEvent(keys, options...))
}

// TabTo presses Tab until the focus is on an element that matches a selector.
func (b *Tab) TabTo(selector string) {
	b.t.Helper()
	const stops = 200
	for range stops {
		if b.On("body", fmt.Sprintf("document.activeElement.matches(%q)", selector)) == "true" {
			return
		}
		b.Press("\t")
	}
	b.t.Fatalf("the keyboard does not reach %s on %s", selector, b.Path())
}

// Enter presses Enter, and waits for the next page. It sends the one event that a keyboard
// does: chromedp's KeyEvent would type the character even if a script had taken the key.
func (b *Tab) Enter() {
	b.t.Helper()
	const enterCode = 13
	b.Navigate(chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := cdp.Call(ctx, target, input.DispatchKeyEvent, input.DispatchKeyEventParams{
			Type: kb.KeyDown, Key: "Enter", Code: "Enter", Text: kb.Enter, WindowsVirtualKeyCode: enterCode,
		})
		return err
	}))
}
