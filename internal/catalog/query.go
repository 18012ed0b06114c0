package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/featreg/featreg/models"
)

// Sort is an order for a list. Ties go by id.
type Sort string

// The orders. The zero Sort is by relevance when searching, and else by id.
const (
	ByID      Sort = "id"
	ByName    Sort = "name"
	ByTeam    Sort = "team"
	ByOwner   Sort = "owner"
	ByUpdated Sort = "updated" // by the revision that last changed the item
)

// Query picks a page of the items of one kind. Zero fields do not filter.
type Query struct {
	Kind models.Kind
	// Text is words that an item must all hold, in any case, anywhere in its id, name,
	// field, prefix, suffix, map_func, tags, owner, description or extra text columns.
	Text             string
	Team, Owner, Tag string
	MapFunc          string
	// Parent keeps a source's features, or a feature's registrations.
	Parent *int64
	// SourceType keeps the sources of one type, or what reads from them.
	SourceType   int64
	WithProblems bool
	Deprecated   bool
	// Keep is a filter on what the catalog itself does not know.
	Keep func(*Entry) bool

	Sort       Sort
	Descending bool
	Offset     int
	Limit      int
}

// Result is a page of entries, with the number of all that match.
type Result struct {
	Entries []*Entry
	Total   int
}

// Find runs a query.
func (c *Catalog) Find(q Query) Result {
	entries := &c.entries[q.Kind.Index()]
	words, filters := parseSearch(q.Text), c.filters(&q)
	q.Offset = min(q.Offset, entries.size)
	if len(words.terms) == 0 && len(filters) == 0 && (q.Sort == "" || q.Sort == ByID) {
		return page(entries, &q)
	}
	best := newRanking(&q, len(words.terms) > 0)
	consider := func(entry *Entry, score int) {
		for _, keep := range filters {
			if !keep(entry) {
				return
			}
		}
		best.add(hit{entry, score})
	}
	for i := range entries.chunks {
		chunk := entries.chunks[i]
		if q.Descending { // meet the likely winners first
			chunk = entries.chunks[len(entries.chunks)-1-i]
		}
		switch {
		case q.rulesOut(chunk):
		case len(words.terms) > 0:
			words.scan(chunk, consider)
		default:
			for i := range chunk.values {
				consider(&chunk.values[i], 0)
			}
		}
	}
	return best.result(q.Offset)
}

// page reads an unfiltered page straight from its place in the list.
func page(entries *list[Entry, entryMemo], q *Query) Result {
	count := min(q.Limit, entries.size-q.Offset)
	first := q.Offset
	if q.Descending {
		first = entries.size - q.Offset - count
	}
	result := Result{Entries: make([]*Entry, 0, count), Total: entries.size}
	for entry := range entries.from(0, first) {
		if len(result.Entries) == count {
			break
		}
		result.Entries = append(result.Entries, entry)
	}
	if q.Descending {
		slices.Reverse(result.Entries)
	}
	return result
}

// rulesOut reports whether a chunk's summaries show that none of it matches.
func (q *Query) rulesOut(c *entryChunk) bool {
	return q.Team != "" && facetsOf(c).Teams[q.Team] == 0 || q.Owner != "" && facetsOf(c).Owners[q.Owner] == 0 ||
		q.Tag != "" && facetsOf(c).Tags[q.Tag] == 0 || q.WithProblems && len(problemsOf(c)) == 0
}

func (c *Catalog) filters(q *Query) []func(*Entry) bool {
	var filters []func(*Entry) bool
	add := func(wanted bool, keep func(*Entry) bool) {
		if wanted {
			filters = append(filters, keep)
		}
	}
	add(q.Parent != nil, func(e *Entry) bool { return e.link.parent == *q.Parent })
	add(q.WithProblems, func(e *Entry) bool { return len(e.Problems) > 0 })
	add(q.Team != "", func(e *Entry) bool { return e.Item.Meta.Team == q.Team })
	add(q.Owner != "", func(e *Entry) bool { return e.Item.Meta.Owner == q.Owner })
	add(q.Tag != "", func(e *Entry) bool { return slices.Contains(e.Item.Meta.Tags, q.Tag) })
	add(q.Deprecated, func(e *Entry) bool { return e.Item.Meta.Deprecated })
	add(q.MapFunc != "", func(e *Entry) bool { return e.Item.Text(models.ColMapFunc) == q.MapFunc })
	if q.SourceType != 0 {
		filters = append(filters, c.readsFrom(q.Kind, q.SourceType))
	}
	add(q.Keep != nil, q.Keep)
	return filters
}

// readsFrom returns a filter for the items of a kind that lead to a source of one type.
func (c *Catalog) readsFrom(kind models.Kind, sourceType int64) func(*Entry) bool {
	if kind == models.Datasource {
		return func(e *Entry) bool { return e.Item.Int(models.ColSourceType) == sourceType }
	}
	parent := kind.Spec().Parent
	keepParent := c.readsFrom(parent, sourceType)
	var parents []int64
	for entry := range c.All(parent) {
		if keepParent(entry) {
			parents = append(parents, entry.ID)
		}
	}
	return func(e *Entry) bool {
		_, found := slices.BinarySearch(parents, e.link.parent)
		return found
	}
}

type hit struct {
	*Entry
	score int
}

// ranking keeps the best hits without sorting them all.
type ranking struct {
	compare func(a, b hit) int
	wanted  int
	hits    []hit
	pruned  bool // then hits[wanted-1] is the one to beat
	total   int
}

func newRanking(q *Query, searching bool) *ranking {
	order := func(hit, hit) int { return 0 }
	switch {
	case q.Sort == ByName:
		order = func(a, b hit) int { return compareNames(a.Item.Meta.Name, b.Item.Meta.Name) }
	case q.Sort == ByTeam:
		order = func(a, b hit) int { return compareNames(a.Item.Meta.Team, b.Item.Meta.Team) }
	case q.Sort == ByOwner:
		order = func(a, b hit) int { return compareNames(a.Item.Meta.Owner, b.Item.Meta.Owner) }
	case q.Sort == ByUpdated:
		order = func(a, b hit) int { return cmp.Compare(a.Item.Revision, b.Item.Revision) }
	case q.Sort == "" && searching:
		order = func(a, b hit) int { return b.score - a.score }
	}
	direction := 1
	if q.Descending {
		direction = -1
	}
	return &ranking{wanted: max(1, q.Offset+q.Limit), compare: func(a, b hit) int {
		if result := order(a, b); result != 0 {
			return direction * result
		}
		return direction * cmp.Compare(a.ID, b.ID)
	}}
}

// compareNames puts items without a name last.
func compareNames(a, b string) int {
	if a == "" || b == "" {
		return len(b) - len(a)
	}
	return strings.Compare(a, b)
}

func (r *ranking) add(h hit) {
	r.total++
	if r.pruned && r.compare(h, r.hits[r.wanted-1]) > 0 {
		return
	}
	if r.hits = append(r.hits, h); len(r.hits) >= 2*r.wanted {
		r.prune()
	}
}

func (r *ranking) prune() {
	slices.SortFunc(r.hits, r.compare)
	r.hits, r.pruned = r.hits[:min(len(r.hits), r.wanted)], true
}

func (r *ranking) result(offset int) Result {
	r.prune()
	result := Result{Total: r.total}
	for _, h := range r.hits[min(offset, len(r.hits)):] {
		result.Entries = append(result.Entries, h.Entry)
	}
	return result
}
