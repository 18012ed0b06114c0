package catalog

import (
	"slices"

	"github.com/featreg/featreg/models"
)

// ServedSet returns a feature set as the feed sends it, or nil.
func (c *Catalog) ServedSet(id int64) *models.Item {
	return models.ServedSet(c.set(id), c.site, c.Item)
}

// ServedSetEdits returns, by id, what some edits do to feature sets as the feed sends them. That includes the
// sets whose columns get other names, because a registration or a feature does.
func (c *Catalog) ServedSetEdits(edits []models.Edit) []models.Edit {
	sets := c.setsAffectedBy(edits, c.mayRenameColumn)
	if len(sets) == 0 {
		return nil
	}
	edited := make(map[models.Ref]*models.Item, len(edits))
	for _, edit := range edits {
		edited[edit.Ref()] = edit.After
	}
	findAfter := func(ref models.Ref) *models.Item {
		if item, isEdited := edited[ref]; isEdited {
			return item.Masked()
		}
		return c.Item(ref)
	}
	var served []models.Edit
	for _, id := range sets {
		before := c.ServedSet(id)
		after := models.ServedSet(findAfter(models.Ref{Kind: models.FeatureSet, ID: id}), c.site, findAfter)
		isSame := before == after || before != nil && after != nil && slices.Equal(before.Row, after.Row)
		if !isSame {
			served = append(served, models.EditOf(before, after))
		}
	}
	return served
}

func (c *Catalog) mayRenameColumn(before, after *models.Item) bool {
	if c.changesStanding(before, after) {
		return true
	}
	isNamedAlike := before.Meta.Name == after.Meta.Name && before.Title() == after.Masked().Title()
	return before.Kind != models.Datasource && !isNamedAlike
}
