package catalog

import (
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/featreg/featreg/models"
)

func (c *Catalog) set(id int64) *models.Item {
	return c.Item(models.Ref{Kind: models.FeatureSet, ID: id})
}

// SetIDsOf yields, in order, the ids of the feature sets that depend on an item: those that hold a registration, or
// one that reads through a feature or a source. It costs the same however much reads through the item.
func (c *Catalog) SetIDsOf(ref models.Ref) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		if !ref.Kind.HasTable() {
			return
		}
		links := &c.setLinks[ref.Kind.Index()]
		for l := range links.from(links.seek(link{parent: ref.ID, id: math.MinInt64})) {
			if l.parent != ref.ID || !yield(l.id) {
				return
			}
		}
	}
}

// SetsOf is [Catalog.SetIDsOf] as items.
func (c *Catalog) SetsOf(ref models.Ref) []*models.Item {
	var sets []*models.Item
	for id := range c.SetIDsOf(ref) {
		sets = append(sets, c.set(id))
	}
	return sets
}

func (c *Catalog) setDependsOn(set int64, ref models.Ref) bool {
	wanted := link{parent: ref.ID, id: set}
	found := c.setLinks[ref.Kind.Index()].atOrAfter(wanted)
	return found != nil && *found == wanted
}

// readBy returns, by kind, the sorted ids of all that a feature set depends on, whether or not they exist.
func (c *Catalog) readBy(set int64) (ids [models.KindCount][]int64) {
	level := sortedSet(c.set(set).Members())
	for kind := models.Registration; kind != ""; kind = kind.Spec().Parent {
		ids[kind.Index()] = level
		var parents []int64
		for _, id := range level {
			if entry := c.Entry(models.Ref{Kind: kind, ID: id}); entry != nil && entry.link.parent != noParent {
				parents = append(parents, entry.link.parent)
			}
		}
		level = sortedSet(parents)
	}
	return ids
}

// placesIn gives the position of each of a feature set's members.
func (c *Catalog) placesIn(set int64) map[int64]int {
	places := map[int64]int{}
	for place, id := range c.set(set).Members() {
		places[id] = place
	}
	return places
}

// setsAffectedBy lists the feature sets that are edited, or that depend on an item whose edit matters.
func (c *Catalog) setsAffectedBy(edits []models.Edit, matters func(before, after *models.Item) bool) []int64 {
	hasSets := c.Len(models.FeatureSet) > 0
	affected := map[int64]bool{}
	for i := range edits {
		ref := edits[i].Ref()
		if ref.Kind == models.FeatureSet {
			affected[ref.ID] = true
		} else if hasSets && matters(c.Item(ref), edits[i].After) {
			for id := range c.SetIDsOf(ref) {
				affected[id] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(affected))
}

// changesStanding reports whether an edit of an item changes the links or the problems of the sets that depend on it.
func (c *Catalog) changesStanding(before, after *models.Item) bool {
	if before == nil || after == nil {
		return true
	}
	oldParent, _ := before.Parent(c.site)
	newParent, _ := after.Parent(c.site)
	return oldParent != newParent ||
		before.Meta.Deprecated != after.Meta.Deprecated || before.Meta.ReplacedBy != after.Meta.ReplacedBy
}

// relinkSets brings the links to some feature sets up to date in c, which is still being built from old.
func (c *Catalog) relinkSets(old *Catalog, sets []int64) {
	var updates [len(c.setLinks)][]update[link]
	for _, set := range sets {
		was, is := old.readBy(set), c.readBy(set)
		for i := range updates {
			for _, id := range onlyInFirst(was[i], is[i]) {
				updates[i] = append(updates[i], update[link]{value: link{parent: id, id: set}, drop: true})
			}
			for _, id := range onlyInFirst(is[i], was[i]) {
				updates[i] = append(updates[i], update[link]{value: link{parent: id, id: set}})
			}
		}
	}
	for i := range updates {
		c.setLinks[i] = c.setLinks[i].with(updates[i])
	}
}

// onlyInFirst takes two lists of sorted ids.
func onlyInFirst(first, second []int64) []int64 {
	others := idSet{ids: second}
	return slices.DeleteFunc(slices.Clone(first), others.has)
}
