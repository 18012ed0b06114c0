package registry

import (
	"context"
	"fmt"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Releases lists releases, newest first: all, or only emergencies that await their review.
func (r *Registry) Releases(ctx context.Context, actor Actor, flaggedOnly bool, w Window) (models.Page[models.Release], error) {
	c, err := r.read(ctx, actor)
	if err != nil {
		return models.Page[models.Release]{}, err
	}
	return store.Releases(c.db, c.catalog.Revision, flaggedOnly, w)
}

// Release returns a release with each item before and after. Callers must not modify the edits.
func (r *Registry) Release(ctx context.Context, actor Actor, revision int64) (models.Release, []models.Edit, error) {
	c, err := r.read(ctx, actor)
	if err != nil {
		return models.Release{}, nil, err
	}
	release, err := c.loadRelease(revision)
	if err != nil {
		return models.Release{}, nil, err
	}
	room := c.roomFor(release.Tally.Total())
	edits, err := cachedWithRoom(r.caches.diffs, partKey{of: release.Stamp}, room, func() ([]models.Edit, error) {
		edits, err := store.ReleaseEdits(c.db, revision)
		return models.MaskEdits(edits), err
	})
	return release.Model(), edits, err
}

// ReleaseSummary is [Registry.Release] without the items.
func (r *Registry) ReleaseSummary(ctx context.Context, actor Actor, revision int64) (models.Release, error) {
	c, err := r.read(ctx, actor)
	if err != nil {
		return models.Release{}, err
	}
	release, err := c.loadRelease(revision)
	if err != nil {
		return models.Release{}, err
	}
	return release.Model(), nil
}

func (c *call) loadRelease(revision int64) (*store.Release, error) {
	if err := c.require(auth.Read, auth.Anywhere); err != nil {
		return nil, err
	}
	release, err := store.FindRelease(c.db, revision)
	if err == nil && (release == nil || revision > c.catalog.Revision) {
		err = models.Refuse(models.NotFound, "there is no revision %s; the latest is %s", revision, c.catalog.Revision)
	}
	return release, err
}

// Versions lists what each release did to an item, newest first. The item may be deleted by now.
func (r *Registry) Versions(ctx context.Context, actor Actor, ref models.Ref, w Window) (models.Page[models.ItemVersion], error) {
	c, err := r.read(ctx, actor)
	if err != nil {
		return models.Page[models.ItemVersion]{}, err
	}
	page, err := store.Versions(c.db, ref, w)
	if err == nil && page.Total == 0 {
		err = errNoItem(ref)
	}
	return page, err
}

// Compare returns the edits that lead from one revision to another, which may be [Latest].
// Callers must not modify them.
func (r *Registry) Compare(ctx context.Context, actor Actor, from, to int64) ([]models.Edit, error) {
	c, err := r.read(ctx, actor)
	if err != nil {
		return nil, err
	}
	earliest := c.catalog.Revision
	for _, revision := range []int64{from, to} {
		if revision != Latest {
			earliest = min(earliest, revision)
		}
	}
	key := partKey{of: fmt.Sprint(c.stamp, " between ", from, to)}
	return cachedWithRoom(r.caches.diffs, key, c.roomSince(earliest), func() ([]models.Edit, error) {
		before, err := c.catalogAt(from)
		if err != nil {
			return nil, err
		}
		after, err := c.catalogAt(to)
		if err != nil {
			return nil, err
		}
		return catalog.Diff(before, after), nil
	})
}

// RevisionAt returns the revision that was the latest at a time, or 0 if there was none.
func (r *Registry) RevisionAt(ctx context.Context, actor Actor, at time.Time) (int64, error) {
	c, err := r.read(ctx, actor)
	if err != nil {
		return 0, err
	}
	revision, err := store.RevisionAt(c.db, at)
	return min(revision, c.catalog.Revision), err
}
