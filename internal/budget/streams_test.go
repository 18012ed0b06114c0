package budget_test

import (
	"testing"

	"github.com/featreg/featreg/internal/budget"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func TestAUserWhoHasUsedTheirShareOfStreamsIsThrottledAlone(t *testing.T) {
	const share = 1 << 20
	memory := budget.New(256 * share)
	stream := func(user string) error {
		request := memory.Request(user)
		return budget.ReserveBuffer(budget.With(t.Context(), &request), share)
	}
	assert.NoError(t, stream("ann"))
	assert.Refused(t, stream("ann"), models.Throttled, "let them finish")
	for _, user := range []string{"bob", "cy", "di"} {
		assert.NoError(t, stream(user))
	}
	assert.Refused(t, stream("eve"), models.Unavailable, "try again shortly")
}
