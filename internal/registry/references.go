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

func (c *call) referencesOf(edits []models.Edit) references {
	refs := references{deleted: map[models.Kind]map[int64]int{}, needed: map[models.Kind]map[int64][]int{}}
	for _, kind := range models.Kinds() {
		refs.deleted[kind], refs.needed[kind] = map[int64]int{}, map[int64][]int{}
	}
	for position, edit := range edits {
		if edit.After == nil && edit.Stored() != nil && edit.Kind.Spec().Child != "" {
			refs.deleted[edit.Kind][edit.ID] = position
		}
		// The catalog's own checks speak of a parent that is not published.
		parent, refers := c.parentOf(edit.After)
		if refers && !c.refersTo(edit.Stored(), parent) && c.Catalog.Unmasked(parent) != nil {
			refs.needed[parent.Kind][parent.ID] = append(refs.needed[parent.Kind][parent.ID], position)
		}
	}
	for _, edit := range edits {
		if len(refs.needed[edit.Kind][edit.ID]) > 0 && c.writesRow(edit) {
			delete(refs.needed[edit.Kind], edit.ID)
		}
	}
	return refs
}

// parentOf is [models.Item.Parent] for an item that may be nil.
func (c *call) parentOf(item *models.Item) (models.Ref, bool) {
	if item == nil {
		return models.Ref{}, false
	}
	return item.Parent(c.r.replica.Assumptions())
}

func (c *call) refersTo(item *models.Item, parent models.Ref) bool {
	found, refers := c.parentOf(item)
	return refers && found == parent
}

// writesRow reports whether a publish locks the edit's row, and so refuses it unless it is as expected.
func (c *call) writesRow(edit models.Edit) bool {
	return edit.Drift != nil || !c.r.replica.Schema().Table(edit.Kind).SameRow(edit.Before, edit.After)
}

// brokenReferences asks the tables whether what edits assume holds. It costs no query for edits that
// neither delete nor refer anew. It locks no row: SQL that commits later could as well have run after
// the publish, and a lock on a whole table would let any forgotten transaction stop every delete.
func (c *call) brokenReferences(refs references, edits []models.Edit) ([]models.Problem, error) {
	var problems []models.Problem
	for _, kind := range models.Kinds() {
		used, err := c.stillUsed(kind, refs.deleted[kind], edits)
		if err != nil {
			return nil, err
		}
		gone, err := c.goneParents(kind, refs.needed[kind], edits)
		if err != nil {
			return nil, err
		}
		problems = slices.Concat(problems, used, gone)
	}
	return problems, nil
}

// stillUsed reports each deleted row that a row written with SQL refers to.
func (c *call) stillUsed(kind models.Kind, deleted map[int64]int, edits []models.Edit) ([]models.Problem, error) {
	if len(deleted) == 0 {
		return nil, nil
	}
	child := kind.Spec().Child
	rows, err := c.r.replica.Tables().Referring(c.DB, child, slices.Collect(maps.Keys(deleted)))
	if err != nil {
		return nil, err
	}
	written := map[int64]bool{}
	for _, edit := range edits {
		if edit.Kind == child && c.writesRow(edit) {
			written[edit.ID] = true
		}
	}
	users := map[int64][]string{}
	for _, row := range rows {
		// The catalog's own checks speak of a published reference, and of a row as the edits leave it.
		parent, refers := c.parentOf(row)
		if refers && !written[row.ID] && !c.refersTo(c.Catalog.Unmasked(row.Ref()), parent) {
			users[parent.ID] = append(users[parent.ID], string(row.Field(child.Spec().Key)))
		}
	}
	var problems []models.Problem
	for _, id := range slices.Sorted(maps.Keys(users)) {
		why := models.Say("it cannot be deleted while these rows of %s that were written with SQL use it: %s",
			child.Spec().Table, catalog.ListIDs(users[id]))
		problems = append(problems, problemAt(edits, deleted[id], models.CodeInUse, "", why))
	}
	return problems, nil
}

// goneParents reports each edit that begins to refer to a published item whose row was deleted with SQL.
func (c *call) goneParents(kind models.Kind, needed map[int64][]int, edits []models.Edit) ([]models.Problem, error) {
	missing, err := c.r.replica.Tables().Missing(c.DB, kind, slices.Collect(maps.Keys(needed)))
	if err != nil {
		return nil, err
	}
	var problems []models.Problem
	for _, id := range slices.Sorted(maps.Keys(missing)) {
		parent := models.Ref{Kind: kind, ID: id}
		why := models.Say("it refers to %s, whose row was deleted with SQL; put that back first", parent)
		column := kind.Spec().Child.Spec().ParentColumn
		for _, position := range needed[id] {
			problems = append(problems, problemAt(edits, position, models.CodeMissingParent, column, why))
		}
	}
	return problems, nil
}

// problemAt is an error in the edit at a position.
func problemAt(edits []models.Edit, at int, code models.ProblemCode, field string, why models.Message) models.Problem {
	return models.Problem{
		Kind: edits[at].Kind, ID: edits[at].ID, Severity: models.SeverityError, Code: code,
		Field: field, Path: models.OpPath(at, field), Message: why,
	}
}
