package browse

import (
	"context"
	"strconv"
	"strings"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Catalog returns the published state at a revision, or at [Latest].
func (s *Service) Catalog(ctx context.Context, actor state.Actor, revision int64) (*catalog.Masked, error) {
	if revision == state.Latest { // the busiest read of all, so it sets up nothing
		if err := s.replica.Authorize(actor, auth.Read, auth.Anywhere); err != nil {
			return nil, err
		}
		return s.replica.View().Catalog.Masked(), nil
	}
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return nil, err
	}
	past, err := c.CatalogAt(revision)
	if err != nil {
		return nil, err
	}
	return past.Masked(), nil
}

// Item returns an item at a revision, or at [Latest].
func (s *Service) Item(ctx context.Context, actor state.Actor, ref models.Ref, revision int64) (*models.Item, error) {
	published, err := s.Catalog(ctx, actor, revision)
	if err != nil {
		return nil, err
	}
	item := published.Item(ref)
	if item == nil {
		return nil, state.ErrNoItem(ref)
	}
	return item, nil
}

// List returns a page of the items that match a query, whose Offset and Limit come from
// the window. A cursor keeps to its revision, so a publish between pages skips nothing.
func (s *Service) List(ctx context.Context, actor state.Actor, query catalog.Query, revision int64, w state.Window) (models.Page[*models.Item], error) {
	page := models.Page[*models.Item]{Items: []*models.Item{}}
	if err := models.CheckField("q", query.Text, models.MaxQueryChars); err != nil {
		return page, err
	}
	query.Offset, query.Limit = 0, w.Size()
	if w.Cursor != "" {
		revisionText, offsetText, _ := strings.Cut(w.Cursor, ".")
		pinned, revisionErr := strconv.ParseUint(revisionText, 10, 63)
		offset, offsetErr := strconv.ParseUint(offsetText, 10, 31)
		if revisionErr != nil || offsetErr != nil {
			return page, store.ErrBadCursor()
		}
		revision, query.Offset = int64(pinned), int(offset)
	}
	published, err := s.Catalog(ctx, actor, revision)
	if err != nil {
		return page, err
	}
	if err := s.health.ResolveUnread(ctx, actor, &query); err != nil {
		return page, err
	}
	result := published.Find(query)
	page.Items = result.Items()
	if page.Total = result.Total; query.Offset+query.Limit < page.Total {
		page.Next = strconv.FormatInt(published.Revision, 10) + "." + strconv.Itoa(query.Offset+query.Limit)
	}
	return page, nil
}
