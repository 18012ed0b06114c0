package web

import "github.com/featreg/featreg/views/items"

// How many hits of each kind the search page and the jump box show.
const (
	hitsShown     = 10
	hitsSuggested = 4
)

func (s *server) search(r *request) error {
	limit := hitsShown
	if r.isFragment() {
		limit = hitsSuggested
	}
	found, err := s.Browse.Search(r.ctx, r.actor, r.QueryParam("q"), limit)
	if err != nil {
		return err
	}
	b, err := s.browseNow(r)
	if err != nil {
		return err
	}
	search := &items.Search{Query: r.trimmedQuery("q"), Keys: b.keyMatches(found.Keys)}
	for _, hits := range found.Kinds {
		search.Kinds = append(search.Kinds, b.rows(hits.Kind, hits.Items, hits.Total))
	}
	if r.isFragment() {
		return r.render(items.Suggestions(search))
	}
	return r.render(items.SearchPage(search))
}
