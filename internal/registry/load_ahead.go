package registry

import (
	"context"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// A write cannot wait for memory while it holds the write lock, and other writes should not wait while it loads
// something large. So a write whose request is small and whose work is large calls one of these first.

// loadAhead brings a change's edits into the cache.
func (r *Registry) loadAhead(ctx context.Context, actor state.Actor, changeID int64) error {
	_, _, err := r.callAs(ctx, actor).LoadChange(changeID)
	return onlyIfUnavailable(err)
}

// reserveToUndo reserves the memory to read and undo the releases that follow a revision.
func (r *Registry) reserveToUndo(ctx context.Context, actor state.Actor, revision int64) error {
	c, err := r.read(ctx, actor)
	if err != nil {
		return onlyIfUnavailable(err)
	}
	if _, err := c.LoadRelease(max(revision, 1)); err != nil {
		return onlyIfUnavailable(err)
	}
	awaitRoom := c.RoomSince(revision)
	return awaitRoom()
}

// onlyIfUnavailable keeps the refusal for lack of memory. The write meets any other fault itself, with the
// latest view, and reports faults in the right order.
func onlyIfUnavailable(err error) error {
	if models.CodeOf(err) == models.Unavailable {
		return err
	}
	return nil
}
