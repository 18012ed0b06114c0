package state

import (
	"context"

	"github.com/featreg/featreg/auth"
)

// Activity changes with every write, on any replica. Take it before reading, and
// [Replica.AwaitActivity] cannot miss a write that the read did not see.
func (r *Replica) Activity() int64 { return r.view.Load().State.Activity }

// AwaitActivity waits until [Replica.Activity] is no longer seen, or ctx ends. It reports which.
func (r *Replica) AwaitActivity(ctx context.Context, actor Actor, seen int64) (moved bool, err error) {
	if err := r.Authorize(actor, auth.Read, auth.Anywhere); err != nil {
		return false, err
	}
	for {
		current := r.view.Load()
		if current.State.Activity != seen {
			return true, nil
		}
		select {
		case <-current.replaced:
		case <-ctx.Done():
			return false, nil
		}
	}
}
