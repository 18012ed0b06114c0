package browse

import (
	"maps"
	"slices"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/models"
)

// Deletion is some items to delete, with all that reads through them.
type Deletion struct {
	Items      []*models.Item
	Dependents []*models.Item
}

// PlanDeletion works out what goes with some items of one kind. The catalog is the one that the author looked at:
// the published one at some revision, or the outcome of the change that is being amended.
func PlanDeletion(seen *catalog.Masked, items []*models.Item) Deletion {
	return Deletion{Items: items, Dependents: seen.Descendants(items)}
}

// SetsInTheWay lists, by id, the feature sets that hold any of some items, or a registration that reads through one.
func SetsInTheWay(seen *catalog.Masked, items []*models.Item) []*models.Item {
	if seen.Len(models.FeatureSet) == 0 {
		return nil
	}
	sets := map[*models.Item]bool{}
	for _, item := range items {
		for _, set := range seen.SetsOf(item.Ref()) {
			sets[set] = true
		}
	}
	return slices.SortedFunc(maps.Keys(sets), func(a, b *models.Item) int { return a.Ref().Compare(b.Ref()) })
}

// Ops returns the operations that delete the items, and with cascade their dependents too. Each names the revision
// of the item that was seen, so one that has been edited since is a conflict. A dependent that has been added since
// is not deleted, and so fails the change's checks.
func (d Deletion) Ops(cascade bool) []models.Op {
	items := d.Items
	if cascade {
		items = slices.Concat(d.Items, d.Dependents)
	}
	ops := make([]models.Op, len(items))
	for i, item := range items {
		ops[i] = models.DeleteOp(item.Ref())
		ops[i].Base = new(item.Revision)
	}
	return ops
}
