package pages

import (
	"testing"

	"github.com/chromedp/chromedp"
)

// At lends the browser to a subtest, for the featreg at another address. Subtests must take turns.
func (tab *Tab) At(t testing.TB, root string) *Tab {
	lent := &Tab{Context: tab.Context, t: t, root: root}
	// A page that stayed open would go on asking a site that is about to stop.
	t.Cleanup(func() { Run(lent, chromedp.Navigate("about:blank")) })
	return lent
}
