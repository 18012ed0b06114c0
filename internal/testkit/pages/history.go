package pages

import (
	"context"
	"errors"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/featreg/featreg/internal/testkit"
)

// Back presses the browser's Back, and waits for the page before.
func (tab *Tab) Back() {
	tab.t.Helper()
	tab.leave("history.back()")
}

// Reload presses the browser's Reload, and waits for the page.
func (tab *Tab) Reload() {
	tab.t.Helper()
	tab.leave("location.reload()")
}

// leave runs a script that leads to another page. That may come from the browser's memory, and so load nothing.
func (tab *Tab) leave(script string) {
	tab.t.Helper()
	tab.On("html", `e.dataset.left = "true"`)
	// Leaving can cut the answer off. A second try would then go back two pages.
	_, _ = tab.askLeavingPage(`setTimeout(() => ` + script + `) > 0`)
	testkit.Eventually(tab.t, func() error {
		const hasArrived = `!document.documentElement.dataset.left && document.readyState === "complete"`
		arrived, err := tab.askLeavingPage(hasArrived)
		if err != nil {
			return err
		}
		if !arrived {
			return errors.New("the next page has not loaded")
		}
		return nil
	})
}

// askLeavingPage gives up after a while, since a page that the browser freezes to keep it never answers.
func (tab *Tab) askLeavingPage(condition string) (bool, error) {
	ctx, cancel := context.WithTimeout(tab.Context, 10*time.Second)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[bool](condition))
}
