package replayer_test

import (
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/caller"
)

func TestAKeyThatExpiresALittleLaterThanItsCopyIsNoDifference(t *testing.T) {
	w, _, next := withCopy(t, users)
	next.Do("DEL", "u_1")
	w.redis.Do("PEXPIRE", "u_1", "1200")
	is(t, w.verdict(w.Proposed(setClient("next"))), models.ReplaySame)
}

func TestAWriteThatReachesTheCopyALittleLaterIsNoDifference(t *testing.T) {
	w, _, next := withCopy(t, users-1)
	w.redis.Do("HSET", "u_1", "clk7", "0")
	change := w.Proposed(setClient("next"))
	var copier sync.WaitGroup
	defer copier.Wait()
	copier.Go(func() {
		time.Sleep(600 * time.Millisecond)
		write := next.client.B().Hset().Key("u_1").FieldValue().FieldValue("clk7", "0").Build()
		next.client.Do(t.Context(), write)
		next.fill("u_", "clk7", users-1, users)
	})
	is(t, w.verdict(change), models.ReplaySame)
}

func TestAFrozenStoreCostsOnlyItsOwnReplay(t *testing.T) {
	w, r, next := withCopy(t, users)
	change := w.Approved(w.Proposed(setClient("next")))
	is(t, w.verdict(change), models.ReplaySame)
	next.Signal(syscall.SIGSTOP)
	defer next.Signal(syscall.SIGCONT)
	assert.NoError(t, w.owner.ReplayAgain(t.Context(), change.ID))

	answer := assert.Must(r.app.Get(t.Context(), []int64{registration}, caller.Request{UID: "7"}))(t)
	clicks, _ := caller.Value[float64](answer, registration, "7")
	assert.Equal(t, clicks, 7.5)
	w.Published(newFeature(2, source, "unrelated"))
	assert.Refused(t, w.publish(change), models.Conflicting, "for 100% of", "the store fails, or is too slow")
}

func TestMovingAwayFromAFrozenStoreIsNotHeld(t *testing.T) {
	w, _, _ := withCopy(t, users)
	w.redis.Signal(syscall.SIGSTOP)
	defer w.redis.Signal(syscall.SIGCONT)
	change := w.Approved(w.Proposed(setClient("next")))
	is(t, w.verdict(change), models.ReplaySame, "gains clicks_7d for 100%")
	assert.NoError(t, w.publish(change))
}
