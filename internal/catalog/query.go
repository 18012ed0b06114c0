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
	// Unused keeps the sources or features that nothing refers to.
	Unused bool
	// Key keeps the registrations that could have built a store key, as [Catalog.MatchKey] does.
	Key string
	// Unread is for the registry, which turns it into Keep.
	Unread bool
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

	topScore int
}

// Items returns the items of the entries.
func (r Result) Items() []*models.Item {
	items := make([]*models.Item, len(r.Entries))
	for i, entry := range r.Entries {
		items[i] = entry.Item
	}
	return items
}

// Find runs a query.
func (c *Catalog) Find(q Query) Result {
	result := c.find(q, true)
	if q.Key != "" && result.Total == 0 {
		return c.find(q, false)
	}
	return result
}

// find is Find. With telling, a key does not match the registrations that add nothing to it.
func (c *Catalog) find(q Query, telling bool) Result {
	entries := &c.entries[q.Kind.Index()]
	s := scan{words: parseSearch(q.Text), filters: c.filters(&q)}
	if q.Key != "" {
		if q.Kind != models.Registration {
			return Result{}
		}
		s.key = c.newKeySearch(q.Key, telling)
	}
	q.Offset = min(q.Offset, entries.size)
	ranked := len(s.words.terms) > 0 || s.key != nil
	if !ranked && len(s.filters) == 0 && (q.Sort == "" || q.Sort == ByID) {
		return page(entries, &q)
	}
	s.best = newRanking(&q, ranked)
	for i := range entries.chunks {
		if s.descending = q.Descending; s.descending {
			i = len(entries.chunks) - 1 - i
		}
		if chunk := entries.chunks[i]; !q.rulesOut(chunk) {
			s.visit(chunk)
		}
	}
	return s.best.result(q.Offset)
}

// scan is one pass over the entries of a kind.
type scan struct {
	words   search
	key     *keySearch // nil if there is none
	filters []filter
	// descending meets the likely winners first, so that the rest lose at one comparison.
	descending bool
	best       *ranking
}

func (s *scan) visit(c *entryChunk) {
	if s.key != nil && !s.key.enter(c) {
		return
	}
	digests := digestsOf(c)
	consider := func(at, score int) {
		entry := &c.values[at]
		if s.key != nil {
			keyScore := s.key.score(entry, at)
			if score += keyScore; keyScore == 0 {
				return
			}
		}
		for _, keep := range s.filters {
			if !keep(entry, &digests[at]) {
				return
			}
		}
		s.best.add(hit{entry, &digests[at], score})
	}
	if len(s.words.terms) > 0 {
		s.words.scan(c, consider)
		return
	}
	for i := range c.values {
		if s.descending {
			i = len(c.values) - 1 - i
		}
		consider(i, 0)
	}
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

type hit struct {
	*Entry
	*digest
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
		order = func(a, b hit) int { return compareNames(a.name, b.name) }
	case q.Sort == ByTeam:
		order = func(a, b hit) int { return compareNames(a.team, b.team) }
	case q.Sort == ByOwner:
		order = func(a, b hit) int { return compareNames(a.owner, b.owner) }
	case q.Sort == ByUpdated:
		order = func(a, b hit) int { return cmp.Compare(a.revision, b.revision) }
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
		result.Entries, result.topScore = append(result.Entries, h.Entry), max(result.topScore, h.score)
	}
	return result
}
