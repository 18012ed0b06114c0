package accounts_test

import (
	"testing"
	"time"

	"github.com/featreg/featreg/internal/accounts"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestEachTokenHasARateOfItsOwn(t *testing.T) {
	var clock clock
	rates := accounts.TokenRates{Each: 2, Of: map[string]int{"router": 5}}
	s := site.On(t, testkit.SQLite(t), services.Config{Now: clock.now, TokenRates: rates})
	requestsUntilRefused := func(token string) int {
		for admitted := 0; ; admitted++ {
			if _, err := s.ByToken(t.Context(), token, ""); err != nil {
				assert.Refused(t, err, models.Throttled, "requests a second")
				return admitted
			}
		}
	}
	first, second := s.Token(s.Viewer), s.Token(s.Viewer)
	assert.Equal(t, requestsUntilRefused(first), 20)
	assert.Equal(t, requestsUntilRefused(second), 20)
	assert.Equal(t, requestsUntilRefused(s.Token(s.Router)), 50)
	clock.pass(3 * time.Second)
	assert.Equal(t, requestsUntilRefused(first), 6)
}
