package budget

import (
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func TestOneUsersSpoolsCannotFillTheDisk(t *testing.T) {
	const share = 2 << 20
	b := New(1 << 30)
	b.disk = newPool(2*share, share)
	fill := func(user string) (*Spool, error) {
		request := b.Request(user)
		spool := request.Spool()
		t.Cleanup(spool.Close)
		_, err := spool.Write(make([]byte, share))
		return &spool, err
	}
	first := assert.Must(fill("stalled"))(t)
	assert.Refused(t, assert.ErrorOf(fill("stalled")), models.Throttled, "2 MiB")
	assert.Must(fill("another"))(t)
	assert.Refused(t, assert.ErrorOf(fill("a third")), models.Unavailable)
	first.Close()
	assert.Must(fill("stalled"))(t)
}
