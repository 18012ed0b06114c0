package registry_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/accounts"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// clock stands still until a test moves it.
type clock struct{ passed atomic.Int64 }

func (c *clock) now() time.Time       { return time.Unix(1_800_000_000, c.passed.Load()) }
func (c *clock) pass(d time.Duration) { c.passed.Add(int64(d)) }

func TestEachTokenHasARateOfItsOwn(t *testing.T) {
	var clock clock
	s := site.On(t, testkit.SQLite(t), services.Config{Now: clock.now, TokenRates: accounts.TokenRates{Each: 2, Of: map[string]int{"router": 5}}})
	admitted := func(token string) (n int) {
		for ; ; n++ {
			if actor, err := s.ByToken(t.Context(), token, ""); err != nil {
				refusal(actor, err)(t, models.Throttled, "requests a second")
				return n
			}
		}
	}
	first, second := s.Token(s.Viewer), s.Token(s.Viewer)
	equal(t, [3]int{admitted(first), admitted(second), admitted(s.Token(s.Router))}, [3]int{20, 20, 50})
	clock.pass(3 * time.Second)
	equal(t, admitted(first), 6)
}
