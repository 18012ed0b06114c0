package registry

import (
	"context"
	"fmt"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Changes lists changes, newest first.
func (r *Registry) Changes(ctx context.Context, actor state.Actor, filter state.ChangeFilter, w state.Window) (models.Page[models.Change], error) {
	c, err := r.read(ctx, actor)
	if err != nil {
		return models.Page[models.Change]{}, err
	}
	if !filter.DependsOnApprovals() {
		return store.Changes(c.DB, filter, w, c.ChangeStatus)
	}
	// One query picks the changes and another reads them, so both must see the same approvals.
	var page models.Page[models.Change]
	err = r.replica.DB().Snapshot(ctx, func(db *gorm.DB) (err error) {
		page, err = store.Changes(db, filter, w, c.ChangeStatus)
		return err
	})
	return page, err
}

// Change returns a change with its edits, checks and approvals. Callers must not modify its lists.
func (r *Registry) Change(ctx context.Context, actor state.Actor, id int64) (*models.ChangeDetail, error) {
	c, err := r.read(ctx, actor)
	if err != nil {
		return nil, err
	}
	change, err := c.FindChange(id)
	if err != nil {
		return nil, err
	}
	assessed, err := c.assess(change)
	if err != nil {
		return nil, err
	}
	return assessed.finish(ctx), nil
}

// ChangedSince compares what an earlier version of a change would have left with what the
// current one would: what a reviewer has not yet seen.
func (r *Registry) ChangedSince(ctx context.Context, actor state.Actor, id int64, version int) ([]models.Edit, error) {
	c, err := r.read(ctx, actor)
	if err != nil {
		return nil, err
	}
	change, edits, err := c.LoadChange(id)
	if err != nil {
		return nil, err
	}
	if version < 1 || version > change.Version {
		return nil, models.Refuse(models.NotFound, "change %s has no version %s", id, version)
	}
	key := state.PartKey{Of: fmt.Sprint(c.outcomeKey(change), " since ", id, version)}
	room := c.RoomForChange(id, version, 2*len(edits))
	return state.CachedWithRoom(r.replica.Caches().Diffs, key, room, func() ([]models.Edit, error) {
		earlier, err := store.ChangeEdits(c.DB, id, version)
		if err != nil {
			return nil, err
		}
		before, after, err := c.outcome(change, edits)
		if err != nil {
			return nil, err
		}
		return catalog.Diff(before.Apply(0, earlier), after), nil
	})
}

// Outcome returns the catalog as a change leaves it.
func (r *Registry) Outcome(ctx context.Context, actor state.Actor, id int64) (*catalog.Masked, error) {
	c, err := r.read(ctx, actor)
	if err != nil {
		return nil, err
	}
	change, edits, err := c.LoadChange(id)
	if err != nil {
		return nil, err
	}
	_, after, err := c.outcome(change, edits)
	if err != nil {
		return nil, err
	}
	return after.Masked(), nil
}

// outcomeKey names a change's content together with the catalog that it is applied to.
func (c *call) outcomeKey(change *store.Change) string {
	return fmt.Sprint(c.Stamp, " ", change.Fingerprint, " ", change.Revision)
}

func (c *call) outcome(change *store.Change, edits []models.Edit) (before, after *catalog.Catalog, err error) {
	if before, err = c.baseOf(change); err != nil {
		return nil, nil, err
	}
	applied := c.Weighed(func() (*catalog.Catalog, error) { return before.Apply(before.Revision, edits), nil })
	key := state.PartKey{Of: change.Fingerprint, Part: c.outcomeKey(change)}
	outcome, err := state.CachedWithRoom(c.r.replica.Caches().Past, key, c.RoomFor(len(edits)), applied)
	return before, outcome.Catalog, err
}

// baseOf returns the catalog that a change was, or would be, published onto.
func (c *call) baseOf(change *store.Change) (*catalog.Catalog, error) {
	if change.Status == models.Published {
		return c.CatalogAt(min(change.Revision-1, c.Catalog.Revision))
	}
	return c.Catalog, nil
}
