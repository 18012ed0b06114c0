package web

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"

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

func (s *server) list(r *request, kind models.Kind) error {
	sh, err := s.openShelf(r)
	if sh.Masked == nil {
		return err
	}
	facets := sh.Facets(kind)
	list := &items.List{
		Rows: items.Rows{Kind: kind}, PageSize: models.DefaultPageSize, Latest: sh.latest, Any: sh.Len(kind) > 0,
		Teams:  slices.Sorted(maps.Keys(facets.Teams)),
		Owners: commonest(facets.Owners), Tags: commonest(facets.Tags), MapFuncs: commonest(facets.MapFuncs),
	}
	if err == nil {
		err = fillList(r, sh, list)
	}
	status := http.StatusOK
	if errors.As(err, &list.Refusal) { // the filters stay on the page, to be put right
		status = list.Refusal.Code.Status()
	} else if err != nil {
		return err
	}
	return r.renderAs(status, items.ListPage(list))
}

func fillList(r *request, sh shelf, list *items.List) error {
	query, err := r.listQuery(list.Kind)
	if err != nil {
		return err
	}
	page, err := r.pageNumber()
	if err != nil {
		return err
	}
	query.Offset, query.Limit = (page-1)*list.PageSize, list.PageSize
	found := sh.Find(query)
	if last := lastPage(found.Total); page > last { // the list has shrunk since the link was made
		page, query.Offset = last, (last-1)*list.PageSize
		found = sh.Find(query)
	}
	list.Rows, list.Page = sh.rows(list.Kind, found.Items(), found.Total), page
	if query.Text != "" && page == 1 {
		list.Keys = sh.keyMatches(sh.SearchKey(query.Text, found.Total > 0, keysShown))
	}
	return nil
}

// listQuery reads the filters and the order of a list from the page's address.
func (r *request) listQuery(kind models.Kind) (catalog.Query, error) {
	text := func(name string) string { return strings.TrimSpace(r.QueryParam(name)) }
	only := text("only")
	query := catalog.Query{
		Kind: kind, Text: r.QueryParam("q"), Key: r.QueryParam("key"),
		Team: text("team"), Owner: text("owner"), Tag: text("tag"), MapFunc: r.QueryParam("map_func"),
		WithProblems: only == items.OnlyProblems, Deprecated: only == items.OnlyDeprecated, Unused: only == items.OnlyUnused,
		Unread: only == items.OnlyUnread,
		Sort:   catalog.Sort(text("sort")), Descending: text("order") == "desc",
	}
	if why := models.CheckText("q", query.Text, models.MaxQueryChars); !why.IsZero() {
		return query, models.RefuseField("q", "%s", why)
	}
	parent, err := r.number("parent")
	if err != nil {
		return query, err
	}
	if text("parent") != "" {
		query.Parent = &parent
	}
	unreadErr := r.server.Health.ResolveUnread(r.ctx, r.actor, &query)
	var typeErr error
	query.SourceType, typeErr = r.number("type")
	if typeErr != nil {
		return query, typeErr
	}
	return query, unreadErr
}

// commonest returns the values that most items have, by name.
func commonest(counts map[string]int) []string {
	values := slices.Collect(maps.Keys(counts))
	if len(values) > valuesOffered {
		slices.SortFunc(values, func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
		values = values[:valuesOffered]
	}
	slices.Sort(values)
	return values
}
