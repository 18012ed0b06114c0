package cli_test

import (
	"testing"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/pages"
)

func TestTheDemoOpensOnAChangeThatAReplayHasStoppedInChromium(t *testing.T) {
	demo := testkit.Background(t, testkit.Command(t, "demo", "--listen", "127.0.0.1:0"))
	printed := demo.Await(`approved change: (http://[^/]+)(/changes/\d+)`)
	tab := pages.Browse(t, printed[1])
	tab.Open(paths.SignIn)
	tab.Follow("button[value=reviewer]")
	tab.Open(printed[2])
	tab.Await("#replay", "of 200 recent users")
	tab.Await("#status", "Held by its replay")

	tab.Open(paths.Home)
	tab.Follow(".stopped a")
	tab.Await("h1", "Move user profiles to the new cluster")
	tab.Await("#replay", "feed_rank_v6 loses user_")
}
