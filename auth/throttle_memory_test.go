package auth_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/testkit/heap"
)

func TestAFloodOfGuessersTakesBoundedMemoryAndLiftsNoLockOut(t *testing.T) {
	var throttle auth.Throttle
	now := time.Now()
	for throttle.Allow("alice", "192.0.2.1", now) {
	}
	before := heap.LiveMiB()
	for i := range 300_000 {
		throttle.Allow(fmt.Sprint("name-", i), fmt.Sprintf("2001:db8:%x::%x", i>>16, i&0xffff), now)
	}
	heap.WantGrowthWithin(t, before, 32)
	if throttle.Allow("alice", "192.0.2.1", now) {
		t.Error("the flood lifted a lock-out")
	}
	if !throttle.Allow("bob", "192.0.2.2", now) {
		t.Error("the flood locked someone else out")
	}
}
