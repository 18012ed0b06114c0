package web

import (
	"cmp"
	"maps"
	"slices"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/items"
)

const (
	// keysShown is how many of the registrations that could have built a key stand above a list.
	keysShown = 5
	// valuesOffered bounds the suggestions of a filter. Any other value can still be typed.
	valuesOffered = 100
)

// list shows the items of a kind. If its address is refused, the filters stay on the page, to be put right.
func (s *server) list(r *request, kind models.Kind) error {
	now, err := s.browseNow(r)
	if err != nil {
		return err
	}
	b, err := s.browseAsAsked(r, now)
	if err != nil {
		return r.refuseList(now.emptyList(kind), err)
	}
	list := b.emptyList(kind)
	if err := fillList(r, b, list); err != nil {
		return r.refuseList(list, err)
	}
	return r.render(items.ListPage(list))
}

func (r *request) refuseList(list *items.List, err error) error {
	return r.refuse(err, func(refusal *models.Error) templ.Component {
		list.Refusal = refusal
		return items.ListPage(list)
	})
}

// emptyList returns a list with what its filters offer, and no rows yet.
func (b browsed) emptyList(kind models.Kind) *items.List {
	facets := b.Facets(kind)
	return &items.List{
		Rows:     items.Rows{Kind: kind},
		PageSize: models.DefaultPageSize,
		Latest:   b.latest,
		Any:      b.Len(kind) > 0,
		Teams:    slices.Sorted(maps.Keys(facets.Teams)),
		Owners:   commonest(facets.Owners),
		Tags:     commonest(facets.Tags),
		MapFuncs: commonest(facets.MapFuncs),
		Columns:  b.OwnColumns(kind),
	}
}

func fillList(r *request, b browsed, list *items.List) error {
	query, err := r.listQuery(b.Masked, list.Kind)
	if err != nil {
		return err
	}
	page, err := r.pageNumber()
	if err != nil {
		return err
	}
	query.Offset = (page - 1) * list.PageSize
	query.Limit = list.PageSize
	found := b.Find(query)
	if last := lastPage(found.Total); page > last { // the list has shrunk since the link was made
		page = last
		query.Offset = (page - 1) * list.PageSize
		found = b.Find(query)
	}
	list.Rows = b.rows(list.Kind, found.Items(), found.Total)
	list.Page = page
	if query.Text != "" && page == 1 {
		list.Keys = b.keyMatches(b.SearchKey(query.Text, found.Total > 0, keysShown))
	}
	return r.addRowsHealth(&list.Rows)
}

// listQuery reads the filters and the order of a list from the page's address.
func (r *request) listQuery(in *catalog.Masked, kind models.Kind) (catalog.Query, error) {
	sourceType, err := r.number("type")
	if err != nil {
		return catalog.Query{}, err
	}
	only := r.trimmedQuery("only")
	query := catalog.Query{
		Kind:         kind,
		Text:         r.QueryParam("q"),
		Column:       r.trimmedQuery("column"),
		ParentCalled: r.trimmedQuery("parent"),
		Key:          r.QueryParam("key"),
		Team:         r.trimmedQuery("team"),
		Owner:        r.trimmedQuery("owner"),
		Tag:          r.trimmedQuery("tag"),
		MapFunc:      r.QueryParam("map_func"),
		SourceType:   sourceType,
		WithProblems: only == items.OnlyProblems,
		Deprecated:   only == items.OnlyDeprecated,
		Unused:       only == items.OnlyUnused,
		Unread:       only == items.OnlyUnread,
		Sort:         catalog.Sort(r.trimmedQuery("sort")),
		Descending:   r.trimmedQuery("order") == "desc",
	}
	if err := r.filterBySets(in, &query); err != nil {
		return catalog.Query{}, err
	}
	if err := in.CheckQuery(query); err != nil {
		return catalog.Query{}, err
	}
	if err := r.server.Health.ResolveQuery(r.ctx, r.actor, &query); err != nil {
		return catalog.Query{}, err
	}
	return query, nil
}

// commonest returns the values that most items have, in alphabetical order.
func commonest(counts map[string]int) []string {
	values := slices.Collect(maps.Keys(counts))
	if len(values) > valuesOffered {
		slices.SortFunc(values, func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
		values = values[:valuesOffered]
	}
	slices.Sort(values)
	return values
}
