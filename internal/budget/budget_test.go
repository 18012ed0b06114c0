package budget_test

import (
	"bytes"
	"context"
	"io"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/featreg/featreg/internal/budget"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

// With this much memory, work of up to 16 MiB is small, and large work has 576 MiB.
const memory = 1 << 30

// working holds memory for a second, and then sends the user's name.
func working(t *testing.T, b *budget.Budget, user string, bytes int64, finished chan<- string) {
	go func() {
		request := b.Request(user)
		defer request.Release()
		if err := request.Admit(t.Context(), bytes); err != nil {
			t.Error(err)
		}
		time.Sleep(time.Second)
		finished <- user
	}()
	synctest.Wait()
}

func TestAFloodOfLargeWorkDelaysAnotherUserByOneTurnAndSmallWorkNotAtAll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, finished, start := budget.New(memory), make(chan string), time.Now()
		for range 10 {
			working(t, b, "flood", 400<<20, finished)
		}
		working(t, b, "importer", 400<<20, finished)
		working(t, b, "editor", 1<<20, finished)
		took := map[string]time.Duration{}
		for range 12 {
			user := <-finished
			took[user] = time.Since(start)
		}
		assert.Equal(t, took, map[string]time.Duration{
			"editor": time.Second, "importer": 2 * time.Second, "flood": 11 * time.Second,
		})
	})
}

func TestAFloodOfSmallWorkDelaysOnlyItsSender(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, finished, start := budget.New(memory), make(chan string), time.Now()
		for range 10 {
			working(t, b, "flood", 16<<20, finished)
		}
		working(t, b, "editor", 16<<20, finished)
		took := map[string]time.Duration{}
		for range 11 {
			user := <-finished
			took[user] = time.Since(start)
		}
		assert.Equal(t, took, map[string]time.Duration{"editor": time.Second, "flood": 10 * time.Second})
	})
}

func TestACallerThatLeavesTheQueueHoldsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := budget.New(memory)
		first, second := b.Request("first"), b.Request("second")
		assert.NoError(t, first.AdmitUpload(t.Context(), 10<<20))
		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		assert.ErrorIs(t, second.AdmitUpload(impatient, 10<<20), context.DeadlineExceeded)
		first.Release()
		assert.NoError(t, second.AdmitUpload(t.Context(), 10<<20))
	})
}

func TestRequestsThatGrowNeverWaitForEachOther(t *testing.T) {
	b := budget.New(memory)
	first, second := b.Request("reader"), b.Request("reader")
	for _, bytes := range []int64{8 << 20, 16 << 20, 200 << 20} {
		assert.NoError(t, first.Reserve(t.Context(), bytes))
		assert.NoError(t, second.Reserve(t.Context(), bytes))
	}
	assert.Refused(t, first.Reserve(t.Context(), 400<<20), models.Unavailable)
	second.Release()
	assert.NoError(t, first.Reserve(t.Context(), 400<<20))
}

func TestWorkThatCanNeverFitIsRefusedAndSaysTheLimit(t *testing.T) {
	request := budget.New(memory).Request("owner")
	assert.Refused(t, request.Admit(t.Context(), memory), models.TooLarge, "576 MiB", "split it")
}

func TestASpoolKeepsItsBytesAtAnySizeAndLeavesNoFile(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	request := budget.New(memory).Request("owner")
	spool := request.Spool()
	for _, lines := range []int{0, 1, 10_000, 300_000} {
		const line = "0123456789\n"
		for range lines {
			assert.Must(spool.Write([]byte(line)))(t)
		}
		for range 2 {
			content := assert.Must(io.ReadAll(assert.Must(spool.Reader())(t)))(t)
			assert.True(t, bytes.Equal(content, bytes.Repeat([]byte(line), lines)), "%d lines came back altered", lines)
		}
		assert.Len(t, assert.Must(os.ReadDir(folder))(t), 0)
		spool.Close()
	}
}

func TestARequestGrowsIntoFreeMemoryThoughOthersAreQueued(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := budget.New(memory)
		reader := b.Request("reader")
		assert.NoError(t, reader.Reserve(t.Context(), 100<<20))
		finished := make(chan string)
		working(t, b, "importer", 576<<20, finished)
		err := reader.Reserve(t.Context(), 200<<20)
		reader.Release()
		<-finished
		assert.NoError(t, err)
	})
}
