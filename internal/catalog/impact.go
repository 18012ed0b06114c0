package catalog

import (
	"cmp"
	"slices"

	"github.com/featreg/featreg/models"
)

// Reach lists the features and registrations that some edits affect: those whose key
// changes, then those that are deleted, then the rest, each by kind and id. It holds
// no catalog, so it is cheap to keep.
type Reach struct {
	items      []affectedItem
	counts     [3]int
	keyChanges int
}

type affectedItem struct {
	ref models.Ref
	// cause is the edited item that it reads through, or itself if it is edited.
	cause models.Ref
	risk  risk
}

func (a affectedItem) compare(other affectedItem) int {
	if a.risk != other.risk {
		return cmp.Compare(a.risk, other.risk)
	}
	return a.ref.Compare(other.ref)
}

// risk is how much an effect should worry a reviewer, the greatest first.
type risk int

const (
	keyChanged risk = iota
	deleted
	readChanged
)

// ReachOf follows edits, which lead from before to after, down to everything that reads through them.
func ReachOf(before, after *Catalog, edits []models.Edit) *Reach {
	reach := &Reach{}
	var parents []affectedItem
	for _, kind := range models.Kinds() {
		affected := editedItems(before, kind, edits)
		affected = append(affected, dependentItems(after, kind, parents, affected)...)
		if kind != models.Datasource {
			reach.items = append(reach.items, affected...)
			reach.counts[kind.Index()] = len(affected)
		}
		parents = affected
	}
	slices.SortFunc(reach.items, affectedItem.compare)
	for _, item := range reach.items {
		if item.risk == keyChanged {
			reach.keyChanges++
		}
	}
	return reach
}

// editedItems lists the items of a kind whose own edits change what is read.
func editedItems(before *Catalog, kind models.Kind, edits []models.Edit) []affectedItem {
	var items []affectedItem
	for _, edit := range edits {
		if edit.Kind != kind {
			continue
		}
		edit.Before = before.Unmasked(edit.Ref()) // the author may have seen an older one
		if edit.ChangesRead() {
			items = append(items, affectedItem{ref: edit.Ref(), cause: edit.Ref(), risk: riskOf(edit)})
		}
	}
	return items
}

// dependentItems lists the items of a kind that read through one of the parents, and are not edited.
// An item that has left its parent is edited, so only the catalog after the edits has to be asked.
func dependentItems(after *Catalog, kind models.Kind, parents, edited []affectedItem) []affectedItem {
	isEdited := make(map[int64]bool, len(edited))
	for _, item := range edited {
		isEdited[item.ref.ID] = true
	}
	var items []affectedItem
	for _, parent := range parents {
		for id := range after.Dependents(parent.ref) {
			if !isEdited[id] {
				ref := models.Ref{Kind: kind, ID: id}
				items = append(items, affectedItem{ref: ref, cause: parent.cause, risk: readChanged})
			}
		}
	}
	return items
}

func riskOf(edit models.Edit) risk {
	switch {
	case edit.ChangesKey():
		return keyChanged
	case edit.After == nil:
		return deleted
	}
	return readChanged
}

// Len counts the affected items.
func (r *Reach) Len() int { return len(r.items) }

// Impact describes up to limit of the items, from offset on, given the catalogs that the reach was made from.
func (r *Reach) Impact(before, after *Catalog, sample models.KeyInput, offset, limit int) models.Impact {
	impact := models.Impact{
		Page:          models.Page[models.Effect]{Items: []models.Effect{}, Total: len(r.items)},
		Features:      r.counts[models.Feature.Index()],
		Registrations: r.counts[models.Registration.Index()],
		KeyChanges:    r.keyChanges,
	}
	rest := r.items[min(offset, len(r.items)):]
	for _, item := range rest[:min(limit, len(rest))] {
		was, is := before.Item(item.ref), after.Item(item.ref)
		effect := models.Effect{
			Kind:       item.ref.Kind,
			ID:         item.ref.ID,
			Item:       is,
			ChangesKey: item.risk == keyChanged,
			Before:     before.ReadOf(was, sample),
			After:      after.ReadOf(is, sample),
		}
		if is == nil {
			effect.Item = was
		}
		if item.cause != item.ref {
			effect.Through = &item.cause
		}
		impact.Items = append(impact.Items, effect)
	}
	return impact
}

// anyID stands for the id in a feature's read, since only a registration builds one.
const anyID = "{id}"

// ReadOf previews the read of a feature or a registration, or returns nil for nil.
func (c *Catalog) ReadOf(item *models.Item, sample models.KeyInput) *models.Read {
	if item == nil {
		return nil
	}
	if item.Kind == models.Feature {
		plain := &models.Item{Kind: models.Registration} // which reads the key as it is
		return new(models.PreviewRead(c.site, plain, item, c.Parent(item), models.KeyInput{Key: anyID}))
	}
	feature := c.Parent(item)
	return new(models.PreviewRead(c.site, item, feature, c.Parent(feature), sample))
}
