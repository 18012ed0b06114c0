package registry

import (
	"maps"
	"slices"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/models"
)

// references is what edits assume of the rows that they do not write. The catalog cannot
// vouch for those, since SQL may have changed them. Each map is by kind, then by id.
type references struct {
	// deleted is the position of each edit that removes a row, which no other may refer to.
	deleted map[models.Kind]map[int64]int
	// needed is the positions of the edits that begin to refer to a row, which must exist.
	needed map[models.Kind]map[int64][]int
}

func referencesOf(
	edits []models.Edit, published *catalog.Catalog, schema *models.Schema, site models.Assumptions,
) references {
	refs := references{deleted: map[models.Kind]map[int64]int{}, needed: map[models.Kind]map[int64][]int{}}
	for _, kind := range models.Kinds() {
		refs.deleted[kind] = map[int64]int{}
		refs.needed[kind] = map[int64][]int{}
	}
	for position, edit := range edits {
		if edit.After == nil {
			if edit.Stored() != nil && edit.Kind.Spec().Child != "" {
				refs.deleted[edit.Kind][edit.ID] = position
			}
			continue
		}
		// The catalog's own checks speak of a parent that is not published.
		parent, refers := edit.After.Parent(site)
		if refers && !refersTo(edit.Stored(), parent, site) && published.Unmasked(parent) != nil {
			refs.needed[parent.Kind][parent.ID] = append(refs.needed[parent.Kind][parent.ID], position)
		}
	}
	for _, edit := range edits {
		if len(refs.needed[edit.Kind][edit.ID]) > 0 && writesRow(schema, edit) {
			delete(refs.needed[edit.Kind], edit.ID)
		}
	}
	return refs
}

// first returns the position of the first edit that assumes anything.
func (refs references) first() (position int, found bool) {
	var positions []int
	for _, kind := range models.Kinds() {
		positions = slices.AppendSeq(positions, maps.Values(refs.deleted[kind]))
		for _, needing := range refs.needed[kind] {
			positions = append(positions, needing[0])
		}
	}
	if len(positions) == 0 {
		return 0, false
	}
	return slices.Min(positions), true
}

// refersTo reports whether an item, which may be nil, has that parent.
func refersTo(item *models.Item, parent models.Ref, site models.Assumptions) bool {
	if item == nil {
		return false
	}
	found, refers := item.Parent(site)
	return refers && found == parent
}
