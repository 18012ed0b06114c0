package registry

import (
	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/models"
)

// A write cannot wait for memory while it holds the write lock, and other writes should not wait while it loads
// something large. So a write whose request is small and whose work is large calls one of these first.

// loadAhead brings a change's edits into the cache.
func (c *call) loadAhead(changeID int64) error {
	_, _, err := c.LoadChange(changeID)
	return onlyIfUnavailable(err)
}

// reserveToUndo reserves the memory to read and undo the releases that follow a revision.
func (c *call) reserveToUndo(revision int64) error {
	if err := c.Require(auth.Read, auth.Anywhere); err != nil {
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
