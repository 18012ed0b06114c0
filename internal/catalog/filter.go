package catalog

import (
	"slices"
	"strings"

	"github.com/featreg/featreg/models"
)

// rulesOut reports whether what is known of a chunk as a whole shows that none of it matches.
func (q *Query) rulesOut(c *entryChunk) bool {
	switch {
	case q.Team != "" && facetsOf(c).Teams[q.Team] == 0,
		q.Owner != "" && !countsInAnyCase(facetsOf(c).Owners, q.Owner),
		q.Tag != "" && !countsInAnyCase(facetsOf(c).Tags, q.Tag),
		q.MapFunc != "" && !countsInAnyCase(facetsOf(c).MapFuncs, q.MapFunc),
		q.WithProblems && len(problemsOf(c)) == 0:
		return true
	}
	return false
}

func countsInAnyCase(counts map[string]int, wanted string) bool {
	if counts[wanted] > 0 {
		return true
	}
	for value := range counts {
		if strings.EqualFold(value, wanted) {
			return true
		}
	}
	return false
}

// filter reports whether to keep an entry.
type filter func(*Entry, *summary) bool

func (c *Catalog) filters(q *Query) []filter {
	var filters []filter
	addIf := func(asked bool, keep filter) {
		if asked {
			filters = append(filters, keep)
		}
	}
	addIf(q.Parent != nil, func(e *Entry, _ *summary) bool { return e.link.parent == *q.Parent })
	addIf(q.WithProblems, func(e *Entry, _ *summary) bool { return len(e.Problems) > 0 })
	addIf(q.Team != "", func(_ *Entry, s *summary) bool { return s.team == q.Team })
	addIf(q.Owner != "", func(_ *Entry, s *summary) bool { return strings.EqualFold(s.owner, q.Owner) })
	addIf(q.Tag != "", func(_ *Entry, s *summary) bool { return models.HasTag(s.tags, q.Tag) })
	addIf(q.Deprecated, func(_ *Entry, s *summary) bool { return s.deprecated })
	addIf(q.MapFunc != "", func(_ *Entry, s *summary) bool { return strings.EqualFold(s.mapFunc, q.MapFunc) })
	addIf(q.Column != "", keepColumnValue(q.Column))
	if q.SourceType != 0 {
		isOfType := func(source *models.Item) bool { return source.Int(models.ColSourceType) == q.SourceType }
		keep := c.readsFrom(q.Kind, isOfType)
		filters = append(filters, func(e *Entry, _ *summary) bool { return keep(e) })
	}
	if q.Set != 0 {
		filters = append(filters, keepIDs(c.readBy(q.Set)[q.Kind.Index()]))
	}
	if q.DependsOn.Kind.Valid() {
		var sets []int64
		if q.Kind == models.FeatureSet {
			sets = slices.Collect(c.SetIDsOf(q.DependsOn))
		}
		filters = append(filters, keepIDs(sets))
	}
	if q.Unused {
		used := &idSet{ids: c.usedIDs(q.Kind)}
		filters = append(filters, func(e *Entry, _ *summary) bool { return !used.has(e.ID) })
	}
	// If nobody has said which items are unread, none is. Otherwise a bulk delete of them would take everything.
	addIf(q.Unread && q.Keep == nil, func(*Entry, *summary) bool { return false })
	addIf(q.Keep != nil, func(e *Entry, _ *summary) bool { return q.Keep(e) })
	return filters
}

func keepIDs(sorted []int64) filter {
	kept := &idSet{ids: sorted}
	return func(e *Entry, _ *summary) bool { return kept.has(e.ID) }
}

// readsFrom returns a test for the items of a kind that lead to a wanted source.
func (c *Catalog) readsFrom(kind models.Kind, wanted func(source *models.Item) bool) func(*Entry) bool {
	if kind == models.Datasource {
		return func(e *Entry) bool { return wanted(e.Item) }
	}
	if kind == models.FeatureSet {
		var ids []int64
		for source := range c.All(models.Datasource) {
			if wanted(source.Item) {
				ids = slices.AppendSeq(ids, c.SetIDsOf(source.Item.Ref()))
			}
		}
		sets := idSet{ids: sortedSet(ids)}
		return func(e *Entry) bool { return sets.has(e.ID) }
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

// usedIDs returns, in order, the ids of a kind that other items refer to.
func (c *Catalog) usedIDs(kind models.Kind) []int64 {
	child := kind.Spec().Child
	if child == "" {
		return nil
	}
	return c.used[kind.Index()].get(func() []int64 {
		var ids []int64
		for l := range c.links[child.Index()].from(0, 0) {
			if len(ids) == 0 || ids[len(ids)-1] != l.parent {
				ids = append(ids, l.parent)
			}
		}
		return ids
	})
}

// idSet is sorted ids. A scan mostly asks for them in order, so it tries the place after
// the last answer before it searches.
type idSet struct {
	ids []int64
	at  int // where the last id asked for is, or would be
}

func (s *idSet) has(id int64) bool {
	if s.isBelow(s.at, id) {
		s.at++
	}
	isFurther := s.isBelow(s.at, id)
	isEarlier := s.at > 0 && !s.isBelow(s.at-1, id)
	if isFurther || isEarlier {
		s.at, _ = slices.BinarySearch(s.ids, id)
	}
	return s.at < len(s.ids) && s.ids[s.at] == id
}

func (s *idSet) isBelow(at int, id int64) bool { return at < len(s.ids) && s.ids[at] < id }
