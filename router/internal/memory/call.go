package memory

import (
	"context"
	"time"
)

// Call is one call's account. It is safe for concurrent use. A nil Call, which is what an application's own reads
// have, has no limit.
type Call struct {
	budget *Budget
	held   int64
	// readBytes is the part of held that its reads keep for as long as they last, even if the call ends first.
	readBytes int64
	places    []place
	ended     bool
}

type callKey struct{}

// Start opens an account, and returns a context that leads to it.
func (b *Budget) Start(ctx context.Context) (context.Context, *Call) {
	call := &Call{budget: b}
	return context.WithValue(ctx, callKey{}, call), call
}

// Of returns the account of the call that ctx belongs to, or nil.
func Of(ctx context.Context) *Call {
	call, _ := ctx.Value(callKey{}).(*Call)
	return call
}

// Take adds to what the call holds. If there is no room, the error is a refusal that says why.
func (c *Call) Take(bytes int) error {
	if c == nil {
		return nil
	}
	c.budget.mu.Lock()
	defer c.budget.mu.Unlock()
	return c.take(int64(bytes))
}

func (c *Call) take(bytes int64) error {
	if c.ended {
		return context.Canceled
	}
	total := c.held + bytes
	if most := c.budget.size / 2; total > most {
		return errTooLarge(most)
	}
	if !c.budget.makeFree(bytes+total, c) {
		return errBusy()
	}
	c.add(bytes)
	return nil
}

// add changes what the call holds, without asking. Like all that is not exported, it needs the budget's lock.
func (c *Call) add(bytes int64) {
	c.held += bytes
	c.budget.free -= bytes
	for _, p := range c.places {
		p.queue.bytes += bytes
	}
}

// Keep says that the call now holds just so many bytes, besides those of reads that it gave up on.
func (c *Call) Keep(bytes int) {
	c.budget.mu.Lock()
	defer c.budget.mu.Unlock()
	if !c.ended {
		c.add(c.readBytes + int64(bytes) - c.held)
	}
}

// End gives the call's memory back.
func (c *Call) End() {
	c.budget.mu.Lock()
	defer c.budget.mu.Unlock()
	c.end()
}

func (c *Call) end() {
	c.add(c.readBytes - c.held)
	c.ended = true
}

// Transfer runs move, which waits for the caller to send or to read. If that takes long and another call needs the
// memory, drop is called, and must make move fail at once.
func (c *Call) Transfer(move, drop func() error) error {
	b := c.budget
	b.mu.Lock()
	element := b.transfers.PushBack(&transfer{call: c, start: time.Now(), drop: drop})
	b.mu.Unlock()
	defer func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.transfers.Remove(element) // it does nothing if the call was dropped
	}()
	return move()
}
