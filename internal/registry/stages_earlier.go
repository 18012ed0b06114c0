package registry

import (
	"fmt"
	"slices"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// earlierStages is what the stages before a change have published. Reviewers approved those edits
// and the change together, so the change may be published only while they stand.
type earlierStages struct {
	// first is the change that began the staged publish, or the change itself if it follows none.
	first int64
	// edits leave out what routers do not read, and the items that a later stage edits again.
	edits []models.Edit
	// revisions says which release made each of the edits.
	revisions map[models.Ref]int64
}

// earlierStagesOf costs no query for a change that has a canary or a schedule.
func (c *call) earlierStagesOf(change *store.Change) (earlierStages, error) {
	if ro := c.rollout(change.ID); ro != nil && ro.change.Version == change.Version {
		return ro.earlier, nil
	}
	return c.loadEarlierStages(change)
}

func (c *call) loadEarlierStages(change *store.Change) (earlierStages, error) {
	earlier := earlierStages{first: change.ID}
	if change.Version == 1 && !stageSuffix.MatchString(change.Title) {
		return earlier, nil // a later stage has that suffix until it is edited
	}
	var stages []*store.Change // the latest first
	for {
		previous, err := store.PreviousStage(c.db, earlier.first)
		if err != nil {
			return earlier, fmt.Errorf("find the stage before change %d: %w", earlier.first, err)
		}
		if previous == nil {
			break
		}
		stages = append(stages, previous)
		earlier.first = previous.ID
	}
	if len(stages) == 0 {
		return earlier, nil
	}

	earlier.revisions = map[models.Ref]int64{}
	for _, stage := range slices.Insert(stages, 0, change) {
		edits, err := c.editsOf(stage)
		if err != nil {
			return earlier, err
		}
		for _, edit := range edits {
			if _, editedLater := earlier.revisions[edit.Ref()]; editedLater || !edit.ChangesRead() {
				continue
			}
			earlier.revisions[edit.Ref()] = stage.Revision
			if stage != change {
				earlier.edits = append(earlier.edits, edit)
			}
		}
	}
	return earlier, nil
}

// undoneIn says which edit a catalog no longer holds, or nothing.
func (e earlierStages) undoneIn(published *catalog.Catalog) models.Message {
	for _, edit := range e.edits {
		current := published.Unmasked(edit.Ref())
		untouched := current != nil && current.Revision == e.revisions[edit.Ref()]
		if !untouched && isUndone(edit, current) {
			return stageUndone(edit)
		}
	}
	return models.Message{}
}

// undoneWithSQL says which edit the last comparison did not find in the tables, or nothing. The scan may be nil.
func (e earlierStages) undoneWithSQL(scan *driftScan) models.Message {
	for _, edit := range e.edits {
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
func (c *call) knownUndone(earlier earlierStages) models.Message {
	if undone := earlier.undoneIn(c.catalog); !undone.IsZero() {
		return undone
	}
	return earlier.undoneWithSQL(c.r.drift.Load())
}

// stageBlocker says why publishing a change now would part stages that were approved together, or nothing.
func (c *call) stageBlocker(change *store.Change, edits []models.Edit) (models.Message, error) {
	earlier, err := c.earlierStagesOf(change)
	if err != nil {
		return models.Message{}, err
	}
	if undone := earlier.undoneWithSQL(c.r.drift.Load()); !undone.IsZero() {
		return undone, nil
	}
	return c.stageBlockerInCatalog(change, edits, earlier)
}

func (c *call) stageBlockerInCatalog(
	change *store.Change, edits []models.Edit, earlier earlierStages,
) (models.Message, error) {
	if undone := earlier.undoneIn(c.catalog); !undone.IsZero() {
		return undone, nil
	}
	if held := c.heldByCanary(change, earlier.edits); !held.IsZero() {
		return held, nil
	}
	return c.heldByNextStage(change, edits)
}

// requireStagesTogether is stageBlocker for a publish. In place of the last drift scan it goes by the rows of
// the earlier stages, and locks them until the commit.
func (tx *txn) requireStagesTogether(change *store.Change, edits []models.Edit) error {
	earlier, err := tx.earlierStagesOf(change)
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
		ofKind := slices.DeleteFunc(slices.Clone(earlier.edits), func(e models.Edit) bool { return e.Kind != kind })
		if err := tx.requireRowsHold(kind, ofKind); err != nil {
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
	rows, err := tx.lockRowsOf(kind, edits)
	if err != nil {
		return err
	}
	table := tx.r.Schema().Table(kind)
	for _, edit := range edits {
		drifted := !table.SameRow(tx.catalog.Unmasked(edit.Ref()), rows[edit.ID])
		if drifted && isUndone(edit, rows[edit.ID]) {
			tx.r.rescanDrift() // so that the pages show what the refusal speaks of
			return &models.Error{Code: models.Conflicting, Message: stageUndone(edit)}
		}
	}
	return nil
}
