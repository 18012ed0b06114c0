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
// It returns the file's name. A query without a kind covers all three.
func (s *Service) ExportList(
	ctx context.Context, actor state.Actor, options models.ExportOptions, query catalog.Query, out io.Writer,
) (name string, err error) {
	published, err := s.Catalog(ctx, actor, cmp.Or(options.Revision, state.Latest))
	if err != nil {
		return "", err
	}
	if err := models.CheckField("q", query.Text, models.MaxQueryChars); err != nil {
		return "", err
	}
	items := 0
	for _, kind := range models.Kinds() {
		if query.Kind == "" || query.Kind == kind {
			items += published.Len(kind)
		}
	}
	if err := budget.Reserve(ctx, files.WriteMemory(items, options)); err != nil {
		return "", err
	}
	// A file can say which kind, team and tag it lists in full. Any other filter makes it partial.
	options.Kind, options.Scope = query.Kind, models.Scope{Team: query.Team, Tag: query.Tag}
	query.Kind, query.Team, query.Tag, query.Sort, query.Descending, query.Offset, query.Limit = "", "", "", "", false, 0, 0
	source := s.DescribeForFiles(published)
	if source.Partial = !reflect.ValueOf(query).IsZero(); source.Partial {
		source.All = func(kind models.Kind) iter.Seq[*models.Item] {
			query.Kind, query.Sort, query.Limit = kind, catalog.ByID, published.Len(kind)
			return itemsOf(slices.Values(published.Find(query).Entries))
		}
	}
	return files.Write(out, source, options)
}

func (s *Service) DescribeForFiles(published *catalog.Masked) files.Published {
	return files.Published{
		Registry: s.replica.Identity(), Revision: published.Revision, Schema: s.replica.Schema(), Site: s.replica.Assumptions(),
		Get: published.Item,
		All: func(kind models.Kind) iter.Seq[*models.Item] { return itemsOf(published.All(kind)) },
	}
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
