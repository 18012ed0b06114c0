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
	items      []reached
	counts     [3]int
	keyChanges int
}

type reached struct {
	ref, cause models.Ref
	alarm      alarm
}

// alarm is how much an effect should worry a reviewer.
type alarm int

const (
	keyChanged alarm = iota
	deleted
	otherwise
)

// ReachOf follows edits, which lead from before to after, down to everything that reads through them.
func ReachOf(before, after *Catalog, edits []models.Edit) *Reach {
	reach := &Reach{}
	var parents []reached
	for _, kind := range models.Kinds() {
		var level []reached
		edited := map[int64]bool{}
		for _, edit := range edits {
			if edit.Kind != kind {
				continue
			}
			edit.Before = before.Unmasked(edit.Ref()) // the author may have seen an older one
			if edit.ChangesRead() {
				edited[edit.ID] = true
				level = append(level, reached{edit.Ref(), edit.Ref(), alarmOf(edit)})
			}
		}
		// Whatever left a parent was edited, so the dependents afterwards are all the others.
		for _, parent := range parents {
			for id := range after.Dependents(parent.ref) {
				if !edited[id] {
					level = append(level, reached{models.Ref{Kind: kind, ID: id}, parent.cause, otherwise})
				}
			}
		}
		if parents = level; kind != models.Datasource {
			reach.items, reach.counts[kind.Index()] = append(reach.items, level...), len(level)
		}
	}
	slices.SortFunc(reach.items, func(a, b reached) int { return cmp.Or(cmp.Compare(a.alarm, b.alarm), a.ref.Compare(b.ref)) })
	reach.keyChanges, _ = slices.BinarySearchFunc(reach.items, deleted, func(r reached, a alarm) int { return cmp.Compare(r.alarm, a) })
	return reach
}

func alarmOf(edit models.Edit) alarm {
	switch {
	case edit.ChangesKey():
		return keyChanged
	case edit.After == nil:
		return deleted
	}
	return otherwise
}

// Len counts the affected items.
func (r *Reach) Len() int { return len(r.items) }

// Impact describes up to limit of the items, from offset on, given the catalogs that the reach was made from.
func (r *Reach) Impact(before, after *Catalog, sample models.KeyInput, offset, limit int) models.Impact {
	impact := models.Impact{
		Page:     models.Page[models.Effect]{Items: []models.Effect{}, Total: len(r.items)},
		Features: r.counts[models.Feature.Index()], Registrations: r.counts[models.Registration.Index()], KeyChanges: r.keyChanges,
	}
	rest := r.items[min(offset, len(r.items)):]
	for _, item := range rest[:min(limit, len(rest))] {
		was, is := before.Item(item.ref), after.Item(item.ref)
		effect := models.Effect{
			Kind: item.ref.Kind, ID: item.ref.ID, Item: cmp.Or(is, was), ChangesKey: item.alarm == keyChanged,
			Before: before.ReadOf(was, sample), After: after.ReadOf(is, sample),
		}
		if item.cause != item.ref {
			effect.Through = &item.cause
		}
		impact.Items = append(impact.Items, effect)
	}
	return impact
}

// ReadOf previews the read of a feature or a registration, or returns nil for nil.
func (c *Catalog) ReadOf(item *models.Item, sample models.KeyInput) *models.Read {
	if item == nil {
		return nil
	}
	registration, feature := item, c.Parent(item)
	if item.Kind == models.Feature { // read it as a registration would that adds nothing to the key
		registration, feature, sample = &models.Item{Kind: models.Registration}, item, models.KeyInput{Key: models.AnyID}
	}
	return new(models.PreviewRead(c.site, registration, feature, c.Parent(feature), sample))
}
