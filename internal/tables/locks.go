package tables

import (
	"fmt"
	"slices"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// AwaitUnlocked waits for other transactions to let go of some rows, and names one that they
// keep. conn must not be in a transaction, so that it holds no lock afterwards.
func (t *Tables) AwaitUnlocked(conn *gorm.DB, kind models.Kind, ids []int64) error {
	for batch := range slices.Chunk(ids, idsPerStatement) {
		err := t.lockBriefly(conn, kind, batch)
		if database.IsLockTimeout(err) && len(batch) > 1 {
			err = t.lockEachBriefly(conn, kind, batch) // to learn which it is
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *Tables) lockEachBriefly(conn *gorm.DB, kind models.Kind, ids []int64) error {
	for _, id := range ids {
		if err := t.lockBriefly(conn, kind, []int64{id}); err != nil {
			return err
		}
	}
	return nil
}

// lockBriefly takes the locks on some rows. Outside a transaction they end with the statement.
func (t *Tables) lockBriefly(conn *gorm.DB, kind models.Kind, ids []int64) error {
	where, args := t.whereIDs(kind, ids)
	err := database.Exec(conn, "SELECT 1 FROM "+t.name(kind)+where+" FOR UPDATE", args...)
	return explainLock(err, kind, ids)
}

// explainLock adds to a lock timeout a refusal that names the rows that were wanted. It returns
// any other error as it is.
func explainLock(err error, kind models.Kind, ids []int64) error {
	if !database.IsLockTimeout(err) || len(ids) == 0 {
		return err
	}
	rows := models.Ref{Kind: kind, ID: ids[0]}.Message()
	if len(ids) > 1 {
		rows = models.Say("%s or one of %s more rows", rows, len(ids)-1)
	}
	refusal := models.Refuse(models.Unavailable,
		"another transaction holds a lock that featreg needs for %s in %s, so nothing was published",
		rows, kind.Spec().Table)
	return fmt.Errorf("%w: %w", refusal, err)
}

// IDsOf returns the ids of the edited items.
func IDsOf(edits []models.Edit) []int64 {
	ids := make([]int64, len(edits))
	for i, edit := range edits {
		ids[i] = edit.ID
	}
	return ids
}
