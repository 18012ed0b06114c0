package browse

import (
	"cmp"
	"context"
	"io"
	"iter"
	"reflect"
	"slices"

	"github.com/featreg/featreg/internal/budget"
	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/files"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// ExportList writes the published items that a list's query finds, on all its pages, or makes a template.
// It returns the file's name. A query without a kind covers them all.
func (s *Service) ExportList(
	ctx context.Context, actor state.Actor, options models.ExportOptions, query catalog.Query, out io.Writer,
) (name string, err error) {
	published, err := s.Catalog(ctx, actor, cmp.Or(options.Revision, state.Latest))
	if err != nil {
		return "", err
	}
	if err := published.CheckQuery(query); err != nil {
		return "", err
	}
	items := countItems(published, query.Kind)
	if err := budget.Reserve(ctx, files.WriteMemory(items, options)); err != nil {
		return "", err
	}

	// A file can say which kind, team and tag it lists in full. Any other filter makes it partial.
	options.Kind = query.Kind
	options.Scope = models.Scope{Team: query.Team, Tag: query.Tag}
	source := s.DescribeForFiles(ctx, actor, published)
	if filters := otherFilters(query); !reflect.ValueOf(filters).IsZero() {
		source.Partial = true
		source.All = func(kind models.Kind) iter.Seq[*models.Item] { return findAll(published, kind, filters) }
	}
	return files.Write(out, source, options)
}

// countItems counts the items of one kind, or of all for "".
func countItems(published *catalog.Masked, only models.Kind) int {
	count := 0
	for _, kind := range models.AllKinds() {
		if only == "" || only == kind {
			count += published.Len(kind)
		}
	}
	return count
}

// otherFilters returns a query without its kind, team and tag, and without its order and page.
func otherFilters(query catalog.Query) catalog.Query {
	query.Kind, query.Team, query.Tag = "", "", ""
	query.Sort, query.Descending = "", false
	query.Offset, query.Limit = 0, 0
	return query
}

// findAll lists all the items of a kind that pass the filters, by id.
func findAll(published *catalog.Masked, kind models.Kind, filters catalog.Query) iter.Seq[*models.Item] {
	filters.Kind = kind
	filters.Sort = catalog.ByID
	filters.Limit = published.Len(kind)
	return itemsOf(slices.Values(published.Find(filters).Entries))
}

// DescribeForFiles returns a catalog as package files needs it, to write an export or to read an import.
func (s *Service) DescribeForFiles(ctx context.Context, actor state.Actor, published *catalog.Masked) files.Published {
	return files.Published{
		Registry: s.replica.Identity(),
		Revision: published.Revision,
		Schema:   s.replica.Schema(),
		Site:     s.replica.Assumptions(),
		StampAt:  func(revision int64) (string, error) { return s.stampAt(ctx, actor, revision) },
		Names:    published,
		Get:      published.Item,
		All:      func(kind models.Kind) iter.Seq[*models.Item] { return itemsOf(published.All(kind)) },
	}
}

// stampAt returns the stamp of a release. That of the latest needs no database.
func (s *Service) stampAt(ctx context.Context, actor state.Actor, revision int64) (string, error) {
	if revision == 0 {
		return "", nil
	}
	if view := s.replica.View(); revision == view.Catalog.Revision {
		return view.Stamp, nil
	}
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return "", err
	}
	release, err := c.LoadRelease(revision)
	if err != nil {
		return "", err
	}
	return release.Stamp, nil
}

func itemsOf(entries iter.Seq[*catalog.Entry]) iter.Seq[*models.Item] {
	return func(yield func(*models.Item) bool) {
		for entry := range entries {
			if !yield(entry.Item) {
				return
			}
		}
	}
}
