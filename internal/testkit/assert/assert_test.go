package assert_test

import (
	"fmt"
	"io"
	"runtime"
	"sync"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

// spy stands in for a test, and notes that it was stopped.
type spy struct {
	testing.TB
	failed bool
}

func (s *spy) Fatalf(string, ...any) {
	s.failed = true
	runtime.Goexit()
}

func TestEachAssertionFailsOnlyWhenItShould(t *testing.T) {
	fails := func(assertion func(testing.TB)) bool {
		test := &spy{TB: t}
		var running sync.WaitGroup
		running.Go(func() { assertion(test) })
		running.Wait()
		return test.failed
	}
	wrapped := fmt.Errorf("read: %w", io.EOF)
	refusal := models.Refuse(models.Forbidden, "not yours")

	assert.NoError(t, nil)
	assert.Equal(t, assert.Must([]int{1}, nil)(t), []int{1})
	assert.True(t, true, "true is false")
	assert.Len(t, []int{1}, 1)
	assert.Contains(t, "abc", "a", "c")
	assert.NotContains(t, "abc", "d")
	assert.HasPrefix(t, "abc", "ab")
	assert.ErrorContains(t, wrapped, "read")
	assert.ErrorIs(t, assert.ErrorOf(0, wrapped), io.EOF)
	assert.Refused(t, refusal, models.Forbidden, "yours")

	for name, assertion := range map[string]func(testing.TB){
		"NoError":              func(t testing.TB) { assert.NoError(t, wrapped) },
		"Must":                 func(t testing.TB) { assert.Must(1, wrapped)(t) },
		"Equal":                func(t testing.TB) { assert.Equal(t, []int{1}, []int{2}) },
		"True":                 func(t testing.TB) { assert.True(t, false, "false") },
		"Len":                  func(t testing.TB) { assert.Len(t, []int{1}, 2) },
		"Contains":             func(t testing.TB) { assert.Contains(t, "abc", "a", "d") },
		"NotContains":          func(t testing.TB) { assert.NotContains(t, "abc", "d", "a") },
		"HasPrefix":            func(t testing.TB) { assert.HasPrefix(t, "abc", "b") },
		"ErrorContains, nil":   func(t testing.TB) { assert.ErrorContains(t, nil) },
		"ErrorContains, words": func(t testing.TB) { assert.ErrorContains(t, wrapped, "write") },
		"ErrorIs":              func(t testing.TB) { assert.ErrorIs(t, nil, io.EOF) },
		"Refused, code":        func(t testing.TB) { assert.Refused(t, refusal, models.Throttled) },
		"Refused, words":       func(t testing.TB) { assert.Refused(t, refusal, models.Forbidden, "mine") },
	} {
		if !fails(assertion) {
			t.Errorf("%s did not fail", name)
		}
	}
}
