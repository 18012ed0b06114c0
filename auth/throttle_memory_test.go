package auth_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/heap"
)

func TestAFloodOfGuessersTakesBoundedMemoryAndLiftsNoLockOut(t *testing.T) {
	var throttle auth.Throttle
	now := time.Now()
	for range 5 {
		throttle.Allow("alice", "192.0.2.1", now)
	}
	before := heap.LiveMiB()
	for i := range 600_000 {
		throttle.Allow(fmt.Sprint("name-", i), fmt.Sprintf("2001:db8:%x::%x", i>>16, i&0xffff), now)
	}
	heap.WantGrowthWithin(t, before, 32)
	assert.True(t, !throttle.Allow("alice", "192.0.2.1", now), "the flood lifted a lock-out")
	assert.True(t, throttle.Allow("bob", "192.0.2.2", now), "the flood locked someone else out")
}

func TestLongNamesTakeNoMoreMemoryThanShortOnes(t *testing.T) {
	var throttle auth.Throttle
	now := time.Now()
	before := heap.LiveMiB()
	for i := range 1000 {
		throttle.Allow(fmt.Sprint(strings.Repeat("a", 60_000), i), fmt.Sprint("2001:db8::", i), now)
	}
	heap.WantGrowthWithin(t, before, 8)
	assert.True(t, throttle.Allow("bob", "192.0.2.2", now), "the long names locked someone else out")
}
