package catalog

import (
	"slices"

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
	s := scan{Query: &q, words: parseSearch(q.Text), filters: c.filters(&q)}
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
	s.best = newRanking(q.Offset, q.Limit, entries.size, q.Descending)
	for i := range entries.chunks {
		if q.Descending { // meet the likely winners first, so that the rest lose at one comparison
			i = len(entries.chunks) - 1 - i
		}
		if chunk := entries.chunks[i]; !q.rulesOut(chunk) {
			s.visit(chunk)
		}
	}
	result := Result{Total: s.best.total}
	for _, h := range s.best.page() {
		result.Entries, result.topScore = append(result.Entries, h.entry), max(result.topScore, h.score())
	}
	return result
}

// scan is one pass over the entries of a kind.
type scan struct {
	*Query
	words   search
	key     *keySearch // nil if there is none
	filters []filter
	best    *ranking

	chunk   *entryChunk
	digests []digest
}

func (s *scan) visit(c *entryChunk) {
	if s.key != nil && !s.key.enter(c) {
		return
	}
	if s.chunk = c; len(s.filters) > 0 || s.Sort != "" {
		s.digests = digestsOf(c)
	}
	if len(s.words.terms) > 0 {
		s.words.scan(c, s.consider)
		return
	}
	for i := range c.values {
		if s.Descending {
			i = len(c.values) - 1 - i
		}
		s.consider(i, 0)
	}
}

func (s *scan) consider(at, score int) {
	entry := &s.chunk.values[at]
	if s.key != nil {
		keyScore := s.key.score(entry, at)
		if score += keyScore; keyScore == 0 {
			return
		}
	}
	for _, keep := range s.filters {
		if !keep(entry, &s.digests[at]) {
			return
		}
	}
	h := hit{id: entry.ID, entry: entry}
	switch s.Sort {
	case "":
		h = scored(entry, score)
	case ByName:
		h.text = s.digests[at].name
	case ByTeam:
		h.text = s.digests[at].team
	case ByOwner:
		h.text = s.digests[at].owner
	case ByUpdated:
		h.number = s.digests[at].revision
	case ByID:
	}
	s.best.add(h)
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
