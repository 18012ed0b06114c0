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
	items      []Affected
	counts     [3]int
	keyChanges int
	sets       []models.SetEffect
}

func (a Affected) compare(other Affected) int {
	if a.risk != other.risk {
		return cmp.Compare(a.risk, other.risk)
	}
	return a.Ref.Compare(other.Ref)
}

// risk is how much an effect should worry a reviewer, the greatest first.
type risk int

const (
	keyChanged risk = iota
	deleted
	readChanged
)

// ReachOf sorts and counts what edits affect, on the way from before to after.
func ReachOf(before, after *Catalog, edits []models.Edit) *Reach {
	affected := AffectedBy(before, after, edits)
	reach := &Reach{sets: setEffects(before, after, affected)}
	reach.items = slices.DeleteFunc(affected, func(item Affected) bool {
		return item.Ref.Kind == models.Datasource || item.Ref.Kind == models.FeatureSet
	})
	slices.SortFunc(reach.items, Affected.compare)
	for _, item := range reach.items {
		reach.counts[item.Ref.Kind.Index()]++
		if item.risk == keyChanged {
			reach.keyChanges++
		}
	}
	return reach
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

// Sets lists the affected feature sets, the most worrying first. Callers must not modify it.
func (r *Reach) Sets() []models.SetEffect { return r.sets }

// Len counts the affected items.
func (r *Reach) Len() int { return len(r.items) }

// Impact describes up to limit of the items, from offset on, given the catalogs that the reach was made from.
func (r *Reach) Impact(before, after *Catalog, sample models.KeyInput, offset, limit int) models.Impact {
	impact := models.Impact{
		Sets:          r.sets[:min(len(r.sets), models.MaxPageSize)],
		SetCount:      len(r.sets),
		Page:          models.Page[models.Effect]{Items: []models.Effect{}, Total: len(r.items)},
		Features:      r.counts[models.Feature.Index()],
		Registrations: r.counts[models.Registration.Index()],
		KeyChanges:    r.keyChanges,
	}
	rest := r.items[min(offset, len(r.items)):]
	for _, item := range rest[:min(limit, len(rest))] {
		was, is := before.Item(item.Ref), after.Item(item.Ref)
		effect := models.Effect{
			Kind:       item.Ref.Kind,
			ID:         item.Ref.ID,
			Item:       is,
			ChangesKey: item.risk == keyChanged,
			Before:     before.ReadOf(was, sample),
			After:      after.ReadOf(is, sample),
		}
		if is == nil {
			effect.Item = was
		}
		if item.Cause != item.Ref {
			effect.Through = &item.Cause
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
