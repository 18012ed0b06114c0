package demo

import (
	"sync/atomic"
	"time"
)

// Clock is the demo registry's clock. It shows the past while the story plays, and the real time after that.
type Clock struct {
	behind atomic.Int64 // a time.Duration
}

// NewClock returns a clock that stands at the story's start.
func NewClock() *Clock {
	clock := &Clock{}
	clock.setBack(episodes()[0].ago + time.Hour)
	return clock
}

// Now returns the time that the clock shows.
func (c *Clock) Now() time.Time { return time.Now().Add(-time.Duration(c.behind.Load())) }

// setBack makes the clock show the time that long ago.
func (c *Clock) setBack(ago time.Duration) { c.behind.Store(int64(ago)) }

func (c *Clock) advance(by time.Duration) { c.behind.Add(-int64(by)) }
