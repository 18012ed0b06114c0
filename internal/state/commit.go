package state

import (
	"context"
	"errors"
	"fmt"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/store"
)

// prepare saves the next state, and returns the view at it. That view gets its catalog when it is installed.
func (tx *Tx) prepare() (*View, error) {
	if tx.seal != "" {
		return nil, errors.New("a release was made without its audit entry")
	}
	tx.Next.Activity++
	if err := store.SaveState(tx.DB, tx.Next); err != nil {
		return nil, err
	}
	next, err := tx.r.withState(tx.DB, tx.View, tx.Next)
	if err != nil {
		return nil, err
	}
	if tx.Next.AccessStamp != tx.State.AccessStamp {
		after := *tx.Call
		after.View = next
		for _, react := range tx.r.onAccessChange {
			if err := react(tx.Call, &after); err != nil {
				return nil, err
			}
		}
	}
	return next, nil
}

// pendingCommit is a write whose commit has been sent. Whoever first learns that it went through
// installs it: the writer, or a request that finds its state in the database.
type pendingCommit struct {
	from, to *View
	releases []Released
}

// commit ends the transaction and installs the next view. It does not hold r.advancing while it waits,
// since the answer may never come.
func (tx *Tx) commit(next *View) error {
	r := tx.r
	r.freshness.committing.Store(&pendingCommit{from: tx.View, to: next, releases: tx.releases})
	defer r.freshness.committing.Store(nil)
	if err := tx.DB.Commit().Error; err != nil {
		return fmt.Errorf("commit: %w", err)
	}
	r.advancing.Lock()
	defer r.advancing.Unlock()
	r.installPending(tx.Next)
	return nil
}

// installPending reports whether the pending commit leads from the view to state, and installs
// it if so. The caller holds r.advancing.
func (r *Replica) installPending(state store.State) bool {
	pending := r.freshness.committing.Load()
	if pending == nil || pending.from != r.view.Load() || pending.to.State != state {
		return false
	}
	r.install(pending.to, pending.releases)
	return true
}

// errInDoubt marks a commit of which nobody can say, for now, whether it went through.
var errInDoubt = errors.New("the commit was not answered")

// recoverCommit looks for the audit entry of a transaction whose connection broke during
// the commit. It returns nil if that went through after all.
func (tx *Tx) recoverCommit(ctx context.Context, broken error) error {
	if tx.Next.Audit == tx.State.Audit {
		return fmt.Errorf("%w: %w", errInDoubt, broken)
	}
	var committed bool
	err := tx.r.db.WithContext(ctx).Transaction(func(db *gorm.DB) error {
		// This waits until the server has ended the first transaction.
		_, err := tx.r.lockLatest(db)
		if err != nil {
			return err
		}
		committed, err = store.HasAuditEntry(db, tx.Next.Audit)
		return err
	})
	switch {
	case committed:
		return nil
	case err != nil:
		return fmt.Errorf("%w: %w; looking it up: %w", errInDoubt, broken, err)
	}
	return broken
}
