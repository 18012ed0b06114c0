package registry

import (
	"fmt"

	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// heldByNextStage says which registration of a published stage still reads through something that a revert of
// the stage before would undo, or nothing. That stage may have gone out by the clock while the revert was reviewed.
func (c *call) heldByNextStage(revert *store.Change, edits []models.Edit) (models.Message, error) {
	if revert.Origin != models.OriginRevert {
		return models.Message{}, nil
	}
	stage, next, err := store.StageAt(c.DB, revert.Restores+1)
	if err != nil {
		return models.Message{}, fmt.Errorf("find the stages that change %d reverts: %w", revert.ID, err)
	}
	if next == nil || next.Status != models.Published {
		return models.Message{}, nil
	}
	stageEdits, err := c.EditsOf(stage)
	if err != nil {
		return models.Message{}, err
	}
	nextEdits, err := c.EditsOf(next)
	if err != nil {
		return models.Message{}, err
	}

	reverted := make(map[models.Ref]models.Edit, len(edits))
	for _, edit := range edits {
		reverted[edit.Ref()] = edit
	}
	undone := map[models.Ref]bool{}
	for _, edit := range stageEdits {
		if undoing, found := reverted[edit.Ref()]; found && isUndone(edit, undoing.After) {
			undone[edit.Ref()] = true
		}
	}
	for _, edit := range nextEdits {
		current := c.Catalog.Unmasked(edit.Ref())
		_, revertedToo := reverted[edit.Ref()]
		if revertedToo || !edit.ChangesRead() || isUndone(edit, current) {
			continue
		}
		for parent := c.Catalog.Parent(current); parent != nil; parent = c.Catalog.Parent(parent) {
			if undone[parent.Ref()] {
				return models.Say("%s was published in a later stage that depends on %s; revert release %s first",
					edit.Ref(), parent.Ref(), next.Revision), nil
			}
		}
	}
	return models.Message{}, nil
}
