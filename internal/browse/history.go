package browse

import (
	"context"
	"fmt"
	"time"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Releases lists releases, newest first: all, or only emergencies that await their review.
func (s *Service) Releases(
	ctx context.Context, actor state.Actor, flaggedOnly bool, w state.Window,
) (models.Page[models.Release], error) {
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return models.Page[models.Release]{}, err
	}
	return store.Releases(c.DB, c.Catalog.Revision, flaggedOnly, w)
}

// Release returns a release with each item before and after. Callers must not modify the edits.
func (s *Service) Release(
	ctx context.Context, actor state.Actor, revision int64,
) (models.Release, []models.Edit, error) {
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return models.Release{}, nil, err
	}
	release, err := c.LoadRelease(revision)
	if err != nil {
		return models.Release{}, nil, err
	}
	room := c.RoomForReleases(revision-1, revision)
	key := state.PartKey{Of: release.Stamp}
	masked, err := state.CachedWithRoom(s.replica.Caches().Diffs, key, room, func() ([]models.Edit, error) {
		edits, err := store.ReleaseEdits(c.DB, revision)
		if err != nil {
			return nil, err
		}
		return models.MaskEdits(edits), nil
	})
	if err != nil {
		return models.Release{}, nil, err
	}
	return release.Model(), masked, nil
}

// ReleaseSummary is [Service.Release] without the items.
func (s *Service) ReleaseSummary(ctx context.Context, actor state.Actor, revision int64) (models.Release, error) {
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return models.Release{}, err
	}
	release, err := c.LoadRelease(revision)
	if err != nil {
		return models.Release{}, err
	}
	return release.Model(), nil
}

// Versions lists what each release did to an item, newest first. The item may be deleted by now.
func (s *Service) Versions(
	ctx context.Context, actor state.Actor, ref models.Ref, w state.Window,
) (models.Page[models.ItemVersion], error) {
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return models.Page[models.ItemVersion]{}, err
	}
	page, err := store.Versions(c.DB, ref, w)
	if err != nil {
		return models.Page[models.ItemVersion]{}, err
	}
	if page.Total == 0 {
		return models.Page[models.ItemVersion]{}, state.ErrNoItem(ref)
	}
	return page, nil
}

// Compare returns the edits that lead from one revision to another, which may be [state.Latest].
// Callers must not modify them.
func (s *Service) Compare(ctx context.Context, actor state.Actor, from, to int64) ([]models.Edit, error) {
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return nil, err
	}
	earliest := c.Catalog.Revision
	for _, revision := range []int64{from, to} {
		if revision != state.Latest {
			earliest = min(earliest, revision)
		}
	}
	key := state.PartKey{Of: fmt.Sprint(c.Stamp, " between ", from, to)}
	room := c.RoomSince(earliest)
	return state.CachedWithRoom(s.replica.Caches().Diffs, key, room, func() ([]models.Edit, error) {
		before, err := c.CatalogAt(from)
		if err != nil {
			return nil, err
		}
		after, err := c.CatalogAt(to)
		if err != nil {
			return nil, err
		}
		return catalog.Diff(before, after), nil
	})
}

// RevisionAt returns the revision that was the latest at a time, or 0 if there was none.
func (s *Service) RevisionAt(ctx context.Context, actor state.Actor, at time.Time) (int64, error) {
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return 0, err
	}
	revision, err := store.RevisionAt(c.DB, at)
	if err != nil {
		return 0, err
	}
	return min(revision, c.Catalog.Revision), nil
}
