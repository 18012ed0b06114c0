package web

import (
	"strings"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/views/items"
)

// How many hits of each kind the search page and the jump box show.
const (
	hitsShown     = 10
	hitsSuggested = 4
)

func (s *server) search(r *request) error {
	limit, view := hitsShown, items.SearchPage
	if r.isFragment() {
		limit, view = hitsSuggested, items.Suggestions
	}
	text := r.QueryParam("q")
	found, err := s.Browse.Search(r.ctx, r.actor, text, limit)
	if err != nil {
		return err
	}
	published, err := s.Browse.Catalog(r.ctx, r.actor, state.Latest)
	if err != nil {
		return err
	}
	sh := shelf{Masked: published}
	search := &items.Search{Query: strings.TrimSpace(text), Keys: sh.keyMatches(found.Keys)}
	for _, hits := range found.Kinds {
		search.Kinds = append(search.Kinds, sh.rows(hits.Kind, hits.Items, hits.Total))
	}
	return r.render(view(search))
}
