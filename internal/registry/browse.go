package registry

import (
	"context"
	"strconv"
	"strings"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Latest stands for the newest revision.
const Latest int64 = -1

// Catalog returns the published state at a revision, or at [Latest].
func (r *Registry) Catalog(ctx context.Context, actor Actor, revision int64) (*catalog.Catalog, error) {
	if revision == Latest { // the busiest read of all, so it sets up nothing
		return r.view.Load().catalog, r.Authorize(actor, auth.Read, auth.Anywhere)
	}
	c, err := r.read(ctx, actor)
	if err != nil {
		return nil, err
	}
	return c.catalogAt(revision)
}

// catalogAt undoes the releases since a revision, so the recent past is cheap at any size.
func (c *call) catalogAt(revision int64) (*catalog.Catalog, error) {
	switch revision {
	case c.catalog.Revision, Latest:
		return c.catalog, nil
	case 0:
		return catalog.Empty(c.r.config.Assumptions), nil
	}
	release, err := c.loadRelease(revision)
	if err != nil {
		return nil, err
	}
	undone := c.weighed(func() (*catalog.Catalog, error) {
		undo, err := store.Undo(c.db, c.catalog.Revision, revision)
		if err != nil {
			return nil, err
		}
		return c.catalog.Apply(revision, undo), nil
	})
	past, err := cachedWithRoom(c.r.caches.past, partKey{of: "catalog at " + release.Stamp}, c.roomSince(revision), undone)
	return past.catalog, err
}

// Item returns an item at a revision, or at [Latest].
func (r *Registry) Item(ctx context.Context, actor Actor, ref models.Ref, revision int64) (*models.Item, error) {
	published, err := r.Catalog(ctx, actor, revision)
	if err != nil {
		return nil, err
	}
	item := published.Item(ref)
	if item == nil {
		return nil, errNoItem(ref)
	}
	return item, nil
}

func errNoItem(ref models.Ref) error { return models.Refuse(models.NotFound, "there is no %s", ref) }

// List returns a page of the items that match a query, whose Offset and Limit come from
// the window. A cursor keeps to its revision, so a publish between pages skips nothing.
func (r *Registry) List(ctx context.Context, actor Actor, query catalog.Query, revision int64, w Window) (models.Page[*models.Item], error) {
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
	published, err := r.Catalog(ctx, actor, revision)
	if err != nil {
		return page, err
	}
	if err := r.ResolveUnread(ctx, actor, &query); err != nil {
		return page, err
	}
	result := published.Find(query)
	page.Items = result.Items()
	if page.Total = result.Total; query.Offset+query.Limit < page.Total {
		page.Next = strconv.FormatInt(published.Revision, 10) + "." + strconv.Itoa(query.Offset+query.Limit)
	}
	return page, nil
}

// ProblemFilter picks problems. Zero fields do not filter.
type ProblemFilter struct {
	Kind     models.Kind
	Severity models.Severity
	Team     string
}

// Problems lists what is wrong with the published catalog, by kind and id, and then the
// rows that cannot be items at all. It skips offset problems, and returns up to limit.
func (r *Registry) Problems(ctx context.Context, actor Actor, filter ProblemFilter, offset, limit int) (models.Page[models.Problem], error) {
	page := models.Page[models.Problem]{Items: []models.Problem{}}
	c, err := r.read(ctx, actor)
	if err != nil {
		return page, err
	}
	add := func(problem models.Problem, team string) {
		if filter.Kind != "" && problem.Kind != filter.Kind || filter.Severity != "" && problem.Severity != filter.Severity || team != filter.Team {
			return
		}
		if page.Total++; page.Total > offset && len(page.Items) < limit {
			page.Items = append(page.Items, problem)
		}
	}
	for problem := range c.catalog.AllProblems() {
		team := ""
		if filter.Team != "" {
			team = c.catalog.Item(problem.Ref()).Meta.Team
		}
		add(problem, team)
	}
	if scan := r.drift.Load(); scan != nil {
		for _, problem := range scan.strays {
			add(problem, "")
		}
	}
	if end := offset + len(page.Items); end < page.Total {
		page.Next = strconv.Itoa(end)
	}
	return page, nil
}
