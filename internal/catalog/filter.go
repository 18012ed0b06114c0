package catalog

import (
	"math"
	"slices"

	"github.com/featreg/featreg/models"
)

// rulesOut reports whether a chunk's summaries show that none of it matches.
func (q *Query) rulesOut(c *entryChunk) bool {
	return q.Team != "" && facetsOf(c).Teams[q.Team] == 0 || q.Owner != "" && facetsOf(c).Owners[q.Owner] == 0 ||
		q.Tag != "" && facetsOf(c).Tags[q.Tag] == 0 || q.MapFunc != "" && facetsOf(c).MapFuncs[q.MapFunc] == 0 ||
		q.WithProblems && len(problemsOf(c)) == 0
}

// filter judges an entry, given what its chunk keeps at hand about it.
type filter func(*Entry, *digest) bool

func (c *Catalog) filters(q *Query) []filter {
	var filters []filter
	add := func(wanted bool, keep filter) {
		if wanted {
			filters = append(filters, keep)
		}
	}
	add(q.Parent != nil, func(e *Entry, _ *digest) bool { return e.link.parent == *q.Parent })
	add(q.WithProblems, func(e *Entry, _ *digest) bool { return len(e.Problems) > 0 })
	add(q.Team != "", func(_ *Entry, d *digest) bool { return d.team == q.Team })
	add(q.Owner != "", func(_ *Entry, d *digest) bool { return d.owner == q.Owner })
	add(q.Tag != "", func(_ *Entry, d *digest) bool { return slices.Contains(d.tags, q.Tag) })
	add(q.Deprecated, func(_ *Entry, d *digest) bool { return d.deprecated })
	add(q.MapFunc != "", func(_ *Entry, d *digest) bool { return d.mapFunc == q.MapFunc })
	if q.SourceType != 0 {
		keep := c.readsFrom(q.Kind, func(source *models.Item) bool { return source.Int(models.ColSourceType) == q.SourceType })
		filters = append(filters, func(e *Entry, _ *digest) bool { return keep(e) })
	}
	if q.Unused {
		used := c.usedIDs(q.Kind)
		filters = append(filters, func(e *Entry, _ *digest) bool { return !used.has(e.ID) })
	}
	add(q.Unread && q.Keep == nil, func(*Entry, *digest) bool { return false }) // or a bulk delete would take everything
	add(q.Keep != nil, func(e *Entry, _ *digest) bool { return q.Keep(e) })
	return filters
}

// readsFrom returns a test for the items of a kind that lead to a wanted source.
func (c *Catalog) readsFrom(kind models.Kind, wanted func(source *models.Item) bool) func(*Entry) bool {
	if kind == models.Datasource {
		return func(e *Entry) bool { return wanted(e.Item) }
	}
	parent := kind.Spec().Parent
	keepParent := c.readsFrom(parent, wanted)
	parents := idSet{ids: make([]int64, 0, c.Len(parent))}
	for entry := range c.All(parent) {
		if keepParent(entry) {
			parents.ids = append(parents.ids, entry.ID)
		}
	}
	return func(e *Entry) bool { return parents.has(e.link.parent) }
}

// usedIDs returns the ids, of a kind, that other items refer to.
func (c *Catalog) usedIDs(kind models.Kind) *idSet {
	return &idSet{ids: c.used[kind.Index()].get(func() (ids []int64) {
		if child := kind.Spec().Child; child != "" {
			for l := range c.links[child.Index()].from(0, 0) {
				if len(ids) == 0 || ids[len(ids)-1] != l.parent {
					ids = append(ids, l.parent)
				}
			}
		}
		return ids
	})}
}

// idSet is sorted ids. A scan mostly asks in order, so it looks beside the last answer first.
type idSet struct {
	ids []int64
	at  int
}

func (s *idSet) has(id int64) bool {
	if s.at < len(s.ids) && s.ids[s.at] < id {
		s.at++
	}
	if s.at < len(s.ids) && s.ids[s.at] < id || s.at > 0 && s.ids[s.at-1] >= id {
		s.at, _ = slices.BinarySearch(s.ids, id)
	}
	return s.at < len(s.ids) && s.ids[s.at] == id
}

// CountDependents counts a source's features, or a feature's registrations.
func (c *Catalog) CountDependents(ref models.Ref) int {
	child := ref.Kind.Spec().Child
	if child == "" {
		return 0
	}
	links := &c.links[child.Index()]
	firstChunk, first := links.seek(link{parent: ref.ID, id: math.MinInt64})
	lastChunk, last := links.seek(link{ref.ID, math.MaxUint64, math.MaxInt64})
	count := last - first
	for _, chunk := range links.chunks[firstChunk:lastChunk] {
		count += len(chunk.values)
	}
	return count
}

// FirstDependents returns those of an item's dependents that have the lowest ids.
func (c *Catalog) FirstDependents(ref models.Ref, limit int) []*models.Item {
	var ids []int64
	for id := range c.Dependents(ref) {
		if len(ids) < limit || id < ids[limit-1] {
			at, _ := slices.BinarySearch(ids, id)
			ids = slices.Insert(ids, at, id)
			ids = ids[:min(len(ids), limit)]
		}
	}
	items := make([]*models.Item, len(ids))
	for i, id := range ids {
		items[i] = c.Item(models.Ref{Kind: ref.Kind.Spec().Child, ID: id})
	}
	return items
}
