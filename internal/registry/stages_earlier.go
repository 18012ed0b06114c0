package registry

import (
	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/internal/tables"
	"github.com/featreg/featreg/models"
)

// undoneIn says which edit of the earlier stages a catalog no longer holds, or nothing.
func undoneIn(earlier state.EarlierStages, published *catalog.Catalog) models.Message {
	for _, edit := range earlier.Edits {
		current := published.Unmasked(edit.Ref())
		untouched := current != nil && current.Revision == earlier.Revisions[edit.Ref()]
		if !untouched && isUndone(edit, current) {
			return stageUndone(edit)
		}
	}
	return models.Message{}
}

// undoneWithSQL is undoneIn for the tables, as a drift scan found them. The scan may be nil.
func undoneWithSQL(earlier state.EarlierStages, scan *driftScan) models.Message {
	for _, edit := range earlier.Edits {
		if at, drifted := scan.find(edit.Ref()); drifted && isUndone(edit, scan.edits[at].After) {
			return stageUndone(edit)
		}
	}
	return models.Message{}
}

// isUndone reports whether making an edit again would change what routers read of an item, which may be nil.
// So fields and JSON keys that the edit left alone are free to change.
func isUndone(edit models.Edit, current *models.Item) bool {
	return edit.Rebase(current).ChangesRead()
}

func stageUndone(edit models.Edit) models.Message {
	return models.Say(
		"%s is no longer as an earlier stage left it; put that back, or withdraw this stage and propose what you still want",
		edit.Ref())
}

// knownUndone says what has undone an earlier stage, going by the catalog and the last drift scan, or nothing.
func (c *call) knownUndone(earlier state.EarlierStages) models.Message {
	if undone := undoneIn(earlier, c.Catalog); !undone.IsZero() {
		return undone
	}
	return undoneWithSQL(earlier, c.r.drift.last.Load())
}

// stageBlocker says why publishing a change now would part stages that were approved together, or nothing.
func (c *call) stageBlocker(change *store.Change, edits []models.Edit) (models.Message, error) {
	earlier, err := c.EarlierStagesOf(change)
	if err != nil {
		return models.Message{}, err
	}
	if undone := undoneWithSQL(earlier, c.r.drift.last.Load()); !undone.IsZero() {
		return undone, nil
	}
	return c.stageBlockerInCatalog(change, edits, earlier)
}

func (c *call) stageBlockerInCatalog(
	change *store.Change, edits []models.Edit, earlier state.EarlierStages,
) (models.Message, error) {
	if undone := undoneIn(earlier, c.Catalog); !undone.IsZero() {
		return undone, nil
	}
	if held := heldByCanary(c.View, change, earlier.Edits); !held.IsZero() {
		return held, nil
	}
	return c.heldByNextStage(change, edits)
}

// requireStagesTogether is stageBlocker for a publish. In place of the last drift scan it goes by the rows of
// the earlier stages, and locks them until the commit.
func (tx *txn) requireStagesTogether(change *store.Change, edits []models.Edit) error {
	earlier, err := tx.EarlierStagesOf(change)
	if err != nil {
		return err
	}
	blocker, err := tx.stageBlockerInCatalog(change, edits, earlier)
	if err != nil {
		return err
	}
	if !blocker.IsZero() {
		return &models.Error{Code: models.Conflicting, Message: blocker}
	}
	for _, kind := range models.Kinds() {
		if err := tx.requireRowsHold(kind, editsOfKind(kind, earlier.Edits)); err != nil {
			return err
		}
	}
	return nil
}

// requireRowsHold refuses if SQL has undone one of some published edits to one table.
func (tx *txn) requireRowsHold(kind models.Kind, edits []models.Edit) error {
	if len(edits) == 0 {
		return nil
	}
	rows, err := tx.r.replica.Tables().LockUnaltered(tx.DB, kind, tables.IDsOf(edits))
	if err != nil {
		return err
	}
	table := tx.r.replica.Schema().Table(kind)
	for _, edit := range edits {
		drifted := !table.SameRow(tx.Catalog.Unmasked(edit.Ref()), rows[edit.ID])
		if drifted && isUndone(edit, rows[edit.ID]) {
			tx.r.drift.rescan() // so that the pages show what the refusal speaks of
			return &models.Error{Code: models.Conflicting, Message: stageUndone(edit)}
		}
	}
	return nil
}
