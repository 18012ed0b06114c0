package catalog

import (
	"slices"

	"github.com/featreg/featreg/models"
)

// Sort is an order for a list. Ties go by id.
type Sort string

// The orders of a list. The zero Sort is by relevance when searching, and else by id.
const (
	ByID      Sort = "id"
	ByName    Sort = "name"
	ByTeam    Sort = "team"
	ByOwner   Sort = "owner"
	ByUpdated Sort = "updated" // by the revision that last changed the item
	ByHealth  Sort = "health"  // the most worrying first. The catalog does not know that, so its caller must set Rank
)

// Query picks a page of the items of one kind. Zero fields do not filter.
type Query struct {
	Kind models.Kind
	// Text is words that an item must all hold, in any case, anywhere in its id, name,
	// field, prefix, suffix, map_func, tags, owner, description or extra text columns.
	Text string
	// Team, Owner, Tag and MapFunc match a whole value, in any case.
	Team, Owner, Tag, MapFunc string
	// Column is one of the site's own columns with the value that it must have, in any case, as in "scene=feed".
	Column string
	// ParentCalled and SetCalled give Parent and Set as they were typed: by id or by name.
	ParentCalled, SetCalled string
	// DependsOnCalled gives DependsOn as it was typed, as in "feature:clicks_7d".
	DependsOnCalled string
	// Parent keeps a source's features, or a feature's registrations.
	Parent *int64
	// Set keeps a feature set's registrations, or the features or sources that they read through. Unless the
	// query has a Sort or a Text, registrations come in the set's order.
	Set int64
	// DependsOn keeps the feature sets that depend on an item.
	DependsOn models.Ref
	// SourceType keeps the sources of one type, or what reads from them.
	SourceType   int64
	WithProblems bool
	Deprecated   bool
	// Unused keeps the sources or features that nothing refers to.
	Unused bool
	// Key keeps the registrations that could have built a store key, as [Catalog.MatchKey] does.
	Key string
	// Unread keeps the features that no router reads. The catalog does not know which they are,
	// so its caller must say that in Keep.
	Unread bool
	// Keep is a filter on what the catalog itself does not know.
	Keep func(*Entry) bool
	// Rank is the order of [ByHealth], the lowest first.
	Rank func(*Entry) int64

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

// Find runs a query. If that was typed, call [Catalog.CheckQuery] first.
func (c *Catalog) Find(q Query) Result {
	q, err := c.settle(q)
	if err != nil {
		return Result{}
	}
	result := c.find(q, scoreAffixedKey)
	if q.Key != "" && result.Total == 0 {
		return c.find(q, scoreBareKey)
	}
	return result
}

// find runs a query. If it has a Key, only the registrations that score at least leastKeyScore match.
func (c *Catalog) find(q Query, leastKeyScore int) Result {
	if q.Key != "" && q.Kind != models.Registration {
		return Result{}
	}
	entries := &c.entries[q.Kind.Index()]
	q.Offset = min(q.Offset, entries.size)
	s := scan{Query: &q, words: newWordSearch(q.Text), filters: c.filters(&q)}
	if q.Key != "" {
		s.key = c.newKeySearch(q.Key, leastKeyScore)
	}
	keepsAll := len(s.words.terms) == 0 && s.key == nil && len(s.filters) == 0
	if keepsAll && (q.Sort == "" || q.Sort == ByID) {
		return pageByID(entries, &q)
	}

	if q.Set != 0 && q.Kind == models.Registration && len(s.words.terms) == 0 {
		s.places = c.placesIn(q.Set)
	}
	s.best = newRanking(q.Offset, q.Limit, entries.size, q.Descending)
	s.run(slices.DeleteFunc(slices.Clone(entries.chunks), q.rulesOut))
	result := Result{Total: s.best.total}
	for _, h := range s.best.page() {
		result.Entries = append(result.Entries, h.entry)
		result.topScore = max(result.topScore, h.score())
	}
	return result
}

// scan is one pass over the entries of a kind.
type scan struct {
	*Query
	words   wordSearch
	key     *keySearch // nil if the query has no Key
	filters []filter
	best    *ranking
	// places, unless it is nil, gives the order of the entries by id.
	places map[int64]int

	// The chunk that is being visited, and its summaries if they are needed.
	chunk     *entryChunk
	summaries []summary
}

// inOrder returns the index of the i-th of n things to visit. Going in the query's direction
// meets the likely winners first, so that the rest lose at one comparison.
func (s *scan) inOrder(i, n int) int {
	if s.Descending {
		return n - 1 - i
	}
	return i
}

func (s *scan) run(chunks []*entryChunk) {
	if s.Descending {
		slices.Reverse(chunks) // see inOrder
	}
	if len(s.words.terms) == 0 {
		for _, c := range chunks {
			s.visitAll(c)
		}
		return
	}
	for i, matches := range s.words.matchAll(chunks) {
		s.visitMatches(chunks[i], matches)
	}
}

func (s *scan) visitAll(c *entryChunk) {
	if !s.enter(c) {
		return
	}
	for i := range c.values {
		s.consider(s.inOrder(i, len(c.values)), 0)
	}
}

func (s *scan) visitMatches(c *entryChunk, matches []wordMatch) {
	if len(matches) == 0 || !s.enter(c) {
		return
	}
	goesByWordsAlone := s.Sort == "" && s.key == nil && len(s.filters) == 0
	for i := range matches {
		match := matches[s.inOrder(i, len(matches))]
		if goesByWordsAlone && s.best.hasNoRoomFor(int(match.score)) {
			s.best.total++ // fetching its entry would be most of the work
			continue
		}
		s.consider(int(match.at), int(match.score))
	}
}

// enter makes a chunk the current one, unless nothing in it could have built the query's Key.
func (s *scan) enter(c *entryChunk) bool {
	if s.key != nil && !s.key.enter(c) {
		return false
	}
	s.chunk = c
	if len(s.filters) > 0 || s.Sort != "" {
		s.summaries = summariesOf(c)
	}
	return true
}

// consider ranks an entry of the current chunk, if it passes the filters. score is that of its words.
func (s *scan) consider(at, score int) {
	entry := &s.chunk.values[at]
	if s.key != nil {
		keyScore := s.key.score(entry, at)
		if keyScore == 0 {
			return
		}
		score += keyScore
	}
	for _, keep := range s.filters {
		if !keep(entry, &s.summaries[at]) {
			return
		}
	}
	h := hit{id: entry.ID, entry: entry}
	switch s.Sort {
	case "":
		h = scored(entry, score)
		if s.places != nil {
			h.number = int64(s.places[entry.ID])
		}
	case ByName:
		h.text = s.summaries[at].name
	case ByTeam:
		h.text = s.summaries[at].team
	case ByOwner:
		h.text = s.summaries[at].owner
	case ByUpdated:
		h.number = s.summaries[at].revision
	case ByHealth:
		if s.Rank != nil {
			h.number = s.Rank(entry)
		}
	case ByID:
	}
	s.best.add(h)
}

// pageByID reads an unfiltered page straight from its place in the list.
func pageByID(entries *entryList, q *Query) Result {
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
