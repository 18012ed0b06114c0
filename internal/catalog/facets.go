package catalog

import "github.com/featreg/featreg/models"

// Facets counts items by the values that lists can be filtered on. Callers must not modify it.
type Facets struct {
	Teams, Owners, Tags, MapFuncs map[string]int
}

func newFacets() *Facets {
	return &Facets{
		Teams:    map[string]int{},
		Owners:   map[string]int{},
		Tags:     map[string]int{},
		MapFuncs: map[string]int{},
	}
}

func countValues(counts map[string]int, values ...string) {
	for _, value := range values {
		if value != "" {
			counts[value]++
		}
	}
}

func addCounts(sum, part map[string]int) {
	for value, n := range part {
		sum[value] += n
	}
}

func facetsOf(c *entryChunk) *Facets {
	return c.memo.facets.get(func() *Facets {
		facets := newFacets()
		for i := range c.values {
			item := c.values[i].Item
			countValues(facets.Teams, item.Meta.Team)
			countValues(facets.Owners, item.Meta.Owner)
			countValues(facets.Tags, item.Meta.Tags...)
			countValues(facets.MapFuncs, item.Text(models.ColMapFunc))
		}
		return facets
	})
}

// Facets counts the items of a kind.
func (c *Catalog) Facets(kind models.Kind) *Facets {
	return c.facets[kind.Index()].get(func() *Facets {
		sum := newFacets()
		for _, chunk := range c.entries[kind.Index()].chunks {
			part := facetsOf(chunk)
			addCounts(sum.Teams, part.Teams)
			addCounts(sum.Owners, part.Owners)
			addCounts(sum.Tags, part.Tags)
			addCounts(sum.MapFuncs, part.MapFuncs)
		}
		return sum
	})
}

// UsesMapFunc reports whether any registration has that map_func.
func (c *Catalog) UsesMapFunc(name string) bool {
	for _, chunk := range c.entries[models.Registration.Index()].chunks {
		if facetsOf(chunk).MapFuncs[name] > 0 {
			return true
		}
	}
	return false
}
