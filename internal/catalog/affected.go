package catalog

import (
	"maps"
	"slices"

	"github.com/featreg/featreg/models"
)

// Affected is an item whose reading some edits change.
type Affected struct {
	Ref models.Ref
	// Cause is the edited item that it reads through, or itself if it is edited.
	Cause models.Ref
	// Altered is set if the cause's edit [models.Edit.AltersRead], which an addition does not.
	Altered bool

	risk risk
}

// AffectedBy follows edits, which lead from before to after, down to everything that reads through them
// in either catalog. It lists each item once, the edited ones too, in the order of their kinds.
func AffectedBy(before, after *Catalog, edits []models.Edit) []Affected {
	current := slices.Clone(edits)
	for i := range current {
		current[i].Before = before.Unmasked(current[i].Ref()) // the author may have seen an older one
	}
	return affectedAsWritten(after, current)
}

// affectedAsWritten is [AffectedBy], but takes each edit's word for what its item was before.
func affectedAsWritten(after *Catalog, edits []models.Edit) []Affected {
	var all, parents []Affected
	for _, kind := range models.Kinds() {
		start := len(all)
		all = append(all, editedItems(kind, edits)...)
		all = append(all, dependentItems(after, kind, parents, all[start:])...)
		parents = all[start:]
	}
	sets := editedItems(models.FeatureSet, edits)
	return slices.Concat(all, sets, dependentSets(after, parents, sets))
}

// dependentSets lists, once each, the feature sets that hold one of the registrations, and are not edited.
// A set takes its cause from a member whose read is altered, if it has one.
func dependentSets(after *Catalog, registrations, edited []Affected) []Affected {
	byID := map[int64]Affected{}
	for _, member := range registrations {
		for id := range after.SetIDsOf(member.Ref) {
			if known, seen := byID[id]; !seen || member.Altered && !known.Altered {
				ref := models.Ref{Kind: models.FeatureSet, ID: id}
				byID[id] = Affected{Ref: ref, Cause: member.Cause, Altered: member.Altered, risk: readChanged}
			}
		}
	}
	for _, set := range edited {
		delete(byID, set.Ref.ID)
	}
	return slices.SortedFunc(maps.Values(byID), Affected.compare)
}

// editedItems lists the items of a kind whose own edits change what is read.
func editedItems(kind models.Kind, edits []models.Edit) []Affected {
	var items []Affected
	for _, edit := range edits {
		if edit.Kind != kind {
			continue
		}
		altered := edit.AltersRead()
		if altered || edit.ChangesRead() {
			items = append(items, Affected{Ref: edit.Ref(), Cause: edit.Ref(), Altered: altered, risk: riskOf(edit)})
		}
	}
	return items
}

// dependentItems lists the items of a kind that read through one of the parents, and are not edited.
// An item that has left its parent is edited, so only the catalog after the edits has to be asked.
func dependentItems(after *Catalog, kind models.Kind, parents, edited []Affected) []Affected {
	isEdited := make(map[int64]bool, len(edited))
	for _, item := range edited {
		isEdited[item.Ref.ID] = true
	}
	var items []Affected
	for _, parent := range parents {
		for id := range after.Dependents(parent.Ref) {
			if isEdited[id] {
				continue
			}
			ref := models.Ref{Kind: kind, ID: id}
			items = append(items, Affected{Ref: ref, Cause: parent.Cause, Altered: parent.Altered, risk: readChanged})
		}
	}
	return items
}
