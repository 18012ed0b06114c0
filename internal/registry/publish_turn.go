package registry

import (
	"context"
	"errors"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/state"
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

// errAltered stops a publish that finds a column added or dropped, so that it can start again.
var errAltered = errors.New("a table was altered during the publish")

// publishing runs a use case that writes a change to the three tables.
func (r *Registry) publishing(ctx context.Context, actor state.Actor, changeID int64,
	work func(tx *txn) (models.Release, error),
) (models.Release, error) {
	if err := r.loadAhead(ctx, actor, changeID); err != nil {
		return models.Release{}, err
	}
	if err := r.awaitRows(ctx, actor, changeID); err != nil {
		return models.Release{}, err
	}
	var release models.Release
	publish := func(tx *txn) (err error) {
		release, err = work(tx)
		return err
	}
	err := r.writeYielding(ctx, actor, publish)
	if !errors.Is(err, errAltered) {
		return release, err
	}
	if err := r.syncColumns(ctx); err != nil {
		return models.Release{}, err
	}
	err = r.writeYielding(ctx, actor, publish)
	return release, err
}

// awaitRows waits for the site's locks on a change's rows before the publish queues. Its only
// refusal is of a lock: the publish itself meets any other fault, and says it in the right order.
func (r *Registry) awaitRows(ctx context.Context, actor state.Actor, changeID int64) error {
	if r.replica.DB().Dialect != database.MySQL {
		return nil // SQLite has no lock on a row
	}
	c := r.callAs(ctx, actor)
	change, edits, err := c.LoadChange(changeID)
	if err != nil || !change.Status.IsOpen() || !c.CanInAny(auth.Propose, change.Teams) {
		return nil
	}
	site := r.replica.Tables()
	for _, kind := range models.Kinds() {
		ids := tables.IDsOf(rowEdits(site.Schema.Table(kind), edits))
		err := r.replica.DB().TryLocks(ctx, func(conn *gorm.DB) error { return site.AwaitUnlocked(conn, kind, ids) })
		if database.IsLockTimeout(err) {
			return err
		}
	}
	return nil
}

// writeYielding is for locks that awaitRows cannot see, such as one on the place of a new row.
// Publishes that each wait a second for it must not run back to back, so one that has waited
// long for its turn goes to the end of the queue.
func (r *Registry) writeYielding(ctx context.Context, actor state.Actor, work func(tx *txn) error) error {
	for range maxStepsAside {
		err := r.replica.WriteIfPrompt(ctx, actor, longWait, func(tx *state.Tx) error { return work(txnOf(r, tx)) })
		if !errors.Is(err, state.ErrLate) {
			return err
		}
		time.Sleep(stepAsidePause)
	}
	return r.write(ctx, actor, work)
}

// rowEdits returns the edits that write to a table.
func rowEdits(table *models.Table, edits []models.Edit) []models.Edit {
	var writes []models.Edit
	for _, edit := range edits {
		if edit.Kind == table.Kind && (edit.Drift != nil || !table.SameRow(edit.Before, edit.After)) {
			writes = append(writes, edit)
		}
	}
	return writes
}
