package state

import (
	"context"
	"errors"
	"fmt"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// errInDoubt marks a commit of which nobody can say, for now, whether it went through.
var errInDoubt = errors.New("the commit was not answered")

// Outage returns what to tell a caller if a use case failed because the database is
// away, busy or full, and otherwise nil. err itself belongs in the log.
func Outage(err error) *models.Error {
	switch {
	case errors.Is(err, errInDoubt):
		return models.Refuse(models.Unavailable, "featreg lost its database while saving, so this may have been saved; look before you send it again")
	case database.IsUnreachable(err):
		return ErrUnreachable()
	case database.IsBusy(err):
		return models.Refuse(models.Unavailable, "the database is busy: another transaction holds a lock that featreg needs; try again shortly")
	case database.IsUnwritable(err):
		return models.Refuse(models.Unavailable, "the database cannot be written: it may be full or read-only, and featreg's log has the cause")
	}
	return nil
}

// recoverCommit looks for the audit entry of a transaction whose connection broke during
// the commit. It returns nil if that went through after all.
func (tx *Tx) recoverCommit(ctx context.Context, broken error) error {
	if tx.Next.Audit == tx.State.Audit {
		return fmt.Errorf("%w: %w", errInDoubt, broken)
	}
	var committed bool
	err := tx.r.db.WithContext(ctx).Transaction(func(db *gorm.DB) (err error) {
		if _, err = tx.r.lockLatest(db); err == nil { // which waits until the server has ended the first transaction
			committed, err = store.HasAuditEntry(db, tx.Next.Audit)
		}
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
