package state

import (
	"strconv"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/cache"
	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// FindChange returns a change. It refuses an actor who may not read, and an id that no change has.
func (c *Call) FindChange(id int64) (*store.Change, error) {
	if err := c.Require(auth.Read, auth.Anywhere); err != nil {
		return nil, err
	}
	change, err := store.FindChange(c.DB, id)
	if err != nil {
		return nil, err
	}
	if change == nil {
		return nil, models.Refuse(models.NotFound, "there is no change %s", id)
	}
	return change, nil
}

// EditsOf returns a change's edits, unmasked. They are shared, and must not be modified.
func (c *Call) EditsOf(change *store.Change) ([]models.Edit, error) {
	if canary := c.r.View().CanaryOf(change.ID); canary != nil && canary.Fingerprint == change.Fingerprint {
		return canary.Edits, nil // a canary's edits stay in memory, whatever the cache drops
	}
	room := c.RoomForChange(change.ID, change.Version, change.Tally.Total())
	return CachedWithRoom(c.r.caches.Edits, PartKey{Of: change.Fingerprint}, room, func() ([]models.Edit, error) {
		return store.ChangeEdits(c.DB, change.ID, change.Version)
	})
}

// LoadChange is [Call.FindChange] together with [Call.EditsOf].
func (c *Call) LoadChange(id int64) (*store.Change, []models.Edit, error) {
	change, err := c.FindChange(id)
	if err != nil {
		return nil, nil, err
	}
	edits, err := c.EditsOf(change)
	if err != nil {
		return nil, nil, err
	}
	return change, edits, nil
}

// MaskedEdits returns edits with their secrets hidden, working that out once for each key.
func (c *Call) MaskedEdits(key string, edits []models.Edit) ([]models.Edit, error) {
	return cache.GetOrCompute(c.r.caches.Diffs, PartKey{Of: key, Part: "masked"}, func() ([]models.Edit, error) {
		return models.MaskEdits(edits), nil
	})
}

// LoadRelease returns a release. It refuses an actor who may not read, and a revision that the view does not have.
func (c *Call) LoadRelease(revision int64) (*store.Release, error) {
	if err := c.Require(auth.Read, auth.Anywhere); err != nil {
		return nil, err
	}
	release, err := store.FindRelease(c.DB, revision)
	if err != nil {
		return nil, err
	}
	latest := c.Catalog.Revision
	if release == nil || revision > latest {
		return nil, models.Refuse(models.NotFound, "there is no revision %s; the latest is %s", revision, latest)
	}
	return release, nil
}

// Latest stands for the newest revision.
const Latest int64 = -1

// CatalogAt returns the catalog as of a revision. It undoes the releases since then, so the recent past
// is cheap at any size.
func (c *Call) CatalogAt(revision int64) (*catalog.Catalog, error) {
	switch revision {
	case c.Catalog.Revision, Latest:
		return c.Catalog, nil
	case 0:
		return catalog.Empty(c.r.config.Assumptions), nil
	}
	release, err := c.LoadRelease(revision)
	if err != nil {
		return nil, err
	}
	undone := c.Weighed(func() (*catalog.Catalog, error) {
		undo, err := store.Undo(c.DB, c.Catalog.Revision, revision)
		if err != nil {
			return nil, err
		}
		return c.Catalog.Apply(revision, undo), nil
	})
	key := PartKey{Of: "catalog at " + release.Stamp}
	past, err := CachedWithRoom(c.r.caches.Past, key, c.RoomSince(revision), undone)
	return past.Catalog, err
}

// ErrNoItem refuses a request for an item that does not exist.
func ErrNoItem(ref models.Ref) error { return models.Refuse(models.NotFound, "there is no %s", ref) }

// ChangeSubject names a change in the audit log.
func ChangeSubject(id int64) string {
	return "change/" + strconv.FormatInt(id, 10)
}

type (
	// Window picks a page of a list that runs from newest to oldest.
	Window = store.Window
	// ChangeFilter picks changes.
	ChangeFilter = store.ChangeFilter
)
