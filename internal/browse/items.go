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

// Catalog returns the published state at a revision, or at [state.Latest].
func (s *Service) Catalog(ctx context.Context, actor state.Actor, revision int64) (*catalog.Masked, error) {
	if revision == state.Latest { // the busiest read of all, so it does without a state.Call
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

// Resolve reads an id, or a name as it was at a revision or is at [state.Latest].
func (s *Service) Resolve(
	ctx context.Context, actor state.Actor, kind models.Kind, idOrName string, revision int64,
) (models.Ref, error) {
	if id, isID := models.ParseID(idOrName); isID { // whatever is done with it authorises the actor
		return models.Ref{Kind: kind, ID: id}, nil
	}
	published, err := s.Catalog(ctx, actor, revision)
	if err != nil {
		return models.Ref{}, err
	}
	return published.Resolve(kind, idOrName)
}

// Item returns an item at a revision, or at [state.Latest].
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
func (s *Service) List(
	ctx context.Context, actor state.Actor, query catalog.Query, revision int64, w state.Window,
) (models.Page[*models.Item], error) {
	var none models.Page[*models.Item]
	start := listCursor{revision: revision}
	if w.Cursor != "" {
		parsed, err := parseListCursor(w.Cursor)
		if err != nil {
			return none, err
		}
		start = parsed
	}
	published, err := s.Catalog(ctx, actor, start.revision)
	if err != nil {
		return none, err
	}
	if err := published.CheckQuery(query); err != nil {
		return none, err
	}
	if err := s.health.ResolveQuery(ctx, actor, &query); err != nil {
		return none, err
	}

	query.Offset = start.offset
	query.Limit = w.Size()
	result := published.Find(query)
	page := models.Page[*models.Item]{Items: result.Items(), Total: result.Total}
	next := listCursor{revision: published.Revision, offset: query.Offset + query.Limit}
	if next.offset < result.Total {
		page.Next = next.String()
	}
	return page, nil
}

// listCursor is where a page of a list starts. It is written as REVISION.OFFSET.
type listCursor struct {
	revision int64
	offset   int
}

func (c listCursor) String() string {
	return strconv.FormatInt(c.revision, 10) + "." + strconv.Itoa(c.offset)
}

func parseListCursor(text string) (listCursor, error) {
	revisionText, offsetText, _ := strings.Cut(text, ".")
	revision, revisionErr := strconv.ParseUint(revisionText, 10, 63)
	offset, offsetErr := strconv.ParseUint(offsetText, 10, 31)
	if revisionErr != nil || offsetErr != nil {
		return listCursor{}, store.ErrBadCursor()
	}
	return listCursor{revision: int64(revision), offset: int(offset)}, nil
}
