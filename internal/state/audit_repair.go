package state

import (
	"context"
	"errors"
	"fmt"

	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// errAuditAhead is a write that finds the next place in the audit log taken.
var errAuditAhead = errors.New("the audit log has entries past the end that the state records")

// repairAudit carries the log on after entries that were committed without the rest of their
// transaction. Nothing is ever removed from the log, so it adds an entry that says so.
// The caller has its turn in r.writing.
func (r *Replica) repairAudit(ctx context.Context) error {
	tx, err := r.begin(ctx, System())
	if err != nil {
		return err
	}
	return tx.run(ctx, func(tx *Tx) error {
		stranded, err := store.AuditAfter(tx.DB, tx.State.Audit)
		if err != nil || len(stranded) == 0 {
			return err
		}
		for _, entry := range stranded {
			if entry.Seal != "" {
				// A release cannot be left like this. The tables are from different moments, as in half a restore.
				return errIncomplete
			}
		}
		first, last := stranded[0], stranded[len(stranded)-1]
		tx.Next.Audit = store.Anchor{ID: last.ID, Hash: last.Hash}
		detail := models.Say("entries %s to %s were stored after their transaction was rolled back, "+
			"so what they record may not have happened", first.ID, last.ID)
		return tx.Audit("audit.repaired", fmt.Sprintf("audit/%d", first.ID), detail.String())
	})
}

// repairAuditIfAhead is for the start, so that the log verifies without waiting for a write.
func (r *Replica) repairAuditIfAhead(ctx context.Context) error {
	stranded, err := store.AuditAfter(r.db.WithContext(ctx), r.view.Load().State.Audit)
	if err != nil || len(stranded) == 0 {
		return err
	}
	r.writing <- struct{}{}
	defer func() { <-r.writing }()
	return r.repairAudit(ctx)
}
