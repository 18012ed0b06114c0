package registry

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/internal/tables"
	"github.com/featreg/featreg/models"
)

// All writes queue for one lock, and a publish may have to wait for the site's own transactions
// while it holds that lock. This file keeps the others from waiting with it.

const (
	// longWait suggests that the write ahead was waiting for one of the site's locks.
	longWait = 500 * time.Millisecond
	// stepAsidePause lets the writes that were queued behind a publish go first.
	stepAsidePause = 100 * time.Millisecond
	maxStepsAside  = 10
)

// publishTurn takes one change through the queue of writes to the three tables.
type publishTurn struct {
	r        *Registry
	actor    state.Actor
	changeID int64
	// urgent is set for an emergency, which never steps aside.
	urgent bool

	// loaded is the change as getReady read it, when the state was at least loadedAt.
	loaded   *store.Change
	loadedAt store.State
}

// publishWork is the part of a use case that publishes under the lock.
type publishWork func(tx *txn) (models.Release, error)

// take waits for the change's rows and for the lock, and does the work. If a table was altered, it follows
// the new columns and tries once more.
func (turn *publishTurn) take(ctx context.Context, work publishWork) (models.Release, error) {
	if err := turn.getReady(ctx); err != nil {
		return models.Release{}, err
	}
	release, err := turn.write(ctx, work)
	if !errors.Is(err, tables.ErrAltered) {
		return release, err
	}
	if err := turn.r.adopter.syncColumns(ctx); err != nil {
		return models.Release{}, err
	}
	release, err = turn.write(ctx, work)
	if errors.Is(err, tables.ErrAltered) {
		refusal := models.Refuse(models.Unavailable,
			"a table is being altered, so nothing was published; try again shortly")
		return models.Release{}, fmt.Errorf("%w: %w", refusal, err)
	}
	return release, err
}

// siteCanLock reports whether the site's own transactions can lock rows. SQLite has no such locks.
func (turn *publishTurn) siteCanLock() bool { return turn.r.replica.DB().Dialect == database.MySQL }

// getReady does the waiting that must not be done under the lock: for the memory to load the change, and
// for its rows. The publish itself meets any other fault, and says it in the right order.
func (turn *publishTurn) getReady(ctx context.Context) error {
	c := turn.r.callAs(ctx, turn.actor)
	change, edits, err := c.LoadChange(turn.changeID)
	if err != nil {
		return onlyIfUnavailable(err)
	}
	turn.loaded = change
	turn.loadedAt = c.State
	if !turn.siteCanLock() || !change.Status.IsOpen() || !c.CanInAny(auth.Propose, change.Teams) {
		return nil
	}
	return turn.awaitRows(ctx, c, change, edits)
}

// loadChange returns the change under the lock. It needs no query if nothing has been written since getReady.
func (turn *publishTurn) loadChange(tx *txn) (*store.Change, []models.Edit, error) {
	if turn.loaded == nil || tx.State != turn.loadedAt {
		return tx.LoadChange(turn.changeID)
	}
	change := turn.loaded
	turn.loaded = nil // the publish alters it, so a second attempt reads it again
	edits, err := tx.EditsOf(change)
	return change, edits, err
}

// awaitRows waits for the site's locks on the rows that the publish will lock. Its only refusal is of a lock.
func (turn *publishTurn) awaitRows(ctx context.Context, c *call, change *store.Change, edits []models.Edit) error {
	earlier, err := c.EarlierStagesOf(change)
	if err != nil {
		return nil
	}
	site := turn.r.replica.Tables()
	for _, kind := range models.Kinds() {
		locked := slices.Concat(rowEdits(&site.Schema, kind, edits), editsOfKind(kind, earlier.Edits))
		err := turn.r.replica.DB().TryLocks(ctx, func(conn *gorm.DB) error {
			return site.AwaitUnlocked(conn, kind, tables.IDsOf(locked))
		})
		if database.IsLockTimeout(err) {
			return err
		}
	}
	return nil
}

// write allows for locks that awaitRows cannot see, such as one on the place of a new row.
// Publishes that each wait a second for it must not run back to back, so one that has waited
// long for its turn goes to the end of the queue.
func (turn *publishTurn) write(ctx context.Context, work publishWork) (release models.Release, err error) {
	if turn.urgent || !turn.siteCanLock() {
		return writeValue(ctx, turn.r, turn.actor, work)
	}
	for range maxStepsAside {
		err := turn.r.replica.WriteIfPrompt(ctx, turn.actor, longWait, func(tx *state.Tx) (err error) {
			release, err = work(txnOf(turn.r, tx))
			return err
		})
		if !errors.Is(err, state.ErrLate) {
			return release, err
		}
		time.Sleep(stepAsidePause) // the next try notices if ctx has ended
	}
	return writeValue(ctx, turn.r, turn.actor, work)
}
