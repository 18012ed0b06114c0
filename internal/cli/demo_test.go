package cli_test

import (
	"errors"
	"testing"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
)

func TestTheDemoOpensOnAChangeThatAReplayHasStoppedInChromium(t *testing.T) {
	demo := testkit.Background(t, testkit.Command(t, "demo", "--listen", "127.0.0.1:0"))
	printed := demo.Await(`approved change: (http://[^/]+)(/changes/\d+)`)
	tab := pages.Browse(t, printed[1])
	tab.Open(paths.SignIn)
	tab.Follow("button[value=reviewer]")
	testkit.Eventually(t, func() error {
		tab.Open(paths.Home)
		if tab.On("main", `e.querySelector(".stopped") !== null`) != "true" {
			return errors.New("the home page names no stopped change")
		}
		return nil
	})
	tab.Follow(".stopped a")
	assert.Equal(t, tab.Path(), printed[2])
	tab.Await("#status", "Held by its replay")
	assert.Contains(t, tab.Text("#replay"), "feed_rank_v6 loses user_clicks_7d", "of 200 recent users")
}
