package registry

import (
	"slices"

	"github.com/featreg/featreg/models"
)

// cascade returns the deletes of all that reads through an item, for the operation at index. What the change
// edits in another way, such as by pointing it elsewhere, is left to that edit.
func (rs *resolver) cascade(index int, deleted models.Ref) []models.Edit {
	var edits []models.Edit
	for _, id := range slices.Sorted(rs.Catalog.Dependents(deleted)) {
		ref := models.Ref{Kind: deleted.Kind.Spec().Child, ID: id}
		_, hasOp := rs.positions[ref]
		_, isEarlier := rs.earlier[ref]
		if hasOp || isEarlier && rs.merge {
			continue
		}
		rs.positions[ref] = index
		edits = append(edits, models.EditOf(rs.visible(ref), nil))
		edits = append(edits, rs.cascade(index, ref)...)
	}
	return edits
}
