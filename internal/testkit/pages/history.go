package pages

import (
	"errors"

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
	tab.On("html", `e.dataset.left = "true", setTimeout(() => `+script+`)`)
	testkit.Eventually(tab.t, func() error {
		if tab.On("html", `!e.dataset.left && document.readyState === "complete"`) != "true" {
			return errors.New("the next page has not loaded")
		}
		return nil
	})
}
