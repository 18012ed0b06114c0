package memory_test

import (
	"fmt"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/router/internal/memory"
)

const mebibyte = 1 << 20

func start(t *testing.T, budget *memory.Budget) *memory.Call {
	_, call := budget.Start(t.Context())
	return call
}

// assertAllFree checks that a call can have exactly half of 100 MiB.
func assertAllFree(t *testing.T, budget *memory.Budget) {
	t.Helper()
	call := start(t, budget)
	defer call.End()
	assert.NoError(t, call.Take(50*mebibyte))
	assert.ErrorContains(t, start(t, budget).Take(25*mebibyte+1), "other calls")
}

func TestACallLeavesAsMuchAsItHolds(t *testing.T) {
	budget := memory.NewBudget(100 * mebibyte)
	first, second := start(t, budget), start(t, budget)
	assert.ErrorContains(t, first.Take(51*mebibyte), "50 MiB")
	assert.NoError(t, first.Take(40*mebibyte))
	assert.ErrorContains(t, second.Take(31*mebibyte), "other calls")
	assert.NoError(t, second.Take(30*mebibyte))
	first.End()
	second.End()
	assertAllFree(t, budget)
}

func TestSeveralFrozenStoresStillLeaveRoom(t *testing.T) {
	budget := memory.NewBudget(100 * mebibyte)
	var finishes []func()
	for store := range 4 {
		for range 200 {
			call := start(t, budget)
			if finish, err := call.StartRead(fmt.Sprint(store), mebibyte); err == nil {
				finishes = append(finishes, finish)
			}
			call.End() // its read goes on
		}
	}
	assert.Len(t, finishes, 50+25+12+6)
	healthy := start(t, budget)
	assert.Must(healthy.StartRead("healthy", mebibyte))(t)()
	healthy.End()
	for _, finish := range finishes {
		finish()
	}
	assertAllFree(t, budget)
}

func TestWhatAWaitingCallGetsElsewhereCountsAgainstItsStore(t *testing.T) {
	budget := memory.NewBudget(100 * mebibyte)
	waiting := start(t, budget)
	finish := assert.Must(waiting.StartRead("frozen", mebibyte))(t)
	assert.NoError(t, waiting.Take(49*mebibyte))
	_, err := start(t, budget).StartRead("frozen", mebibyte)
	assert.ErrorContains(t, err, "not answering")
	finish()
	waiting.End()
	assertAllFree(t, budget)
}

func TestASlowCallerIsDroppedOnlyForMemoryThatIsNeeded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := memory.NewBudget(100 * mebibyte)
		slow := start(t, budget)
		assert.NoError(t, slow.Take(40*mebibyte))
		dropped := make(chan error, 1)
		drop := func() error {
			dropped <- os.ErrDeadlineExceeded
			return nil
		}
		stillSending := true
		go func() {
			_ = slow.Transfer(func() error { return <-dropped }, drop)
			stillSending = false
		}()
		synctest.Wait()
		next := start(t, budget)
		assert.ErrorContains(t, next.Take(40*mebibyte), "other calls")

		time.Sleep(time.Minute)
		assert.NoError(t, next.Take(10*mebibyte))
		synctest.Wait()
		assert.True(t, stillSending, "it was dropped though there was room")
		assert.NoError(t, next.Take(30*mebibyte))
		synctest.Wait()
		assert.True(t, !stillSending, "it was not dropped")
		slow.End()
		next.End()
		assertAllFree(t, budget)
	})
}
