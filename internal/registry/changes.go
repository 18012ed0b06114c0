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
func (r *Registry) Changes(
	ctx context.Context, actor state.Actor, filter state.ChangeFilter, w state.Window,
) (models.Page[models.Change], error) {
	c, err := r.read(ctx, actor)
	if err != nil {
		return models.Page[models.Change]{}, err
	}
	page, err := c.listChanges(ctx, filter, w)
	if err != nil {
		return models.Page[models.Change]{}, err
	}
	return page, c.addStandings(ctx, page.Items)
}

func (c *call) listChanges(
	ctx context.Context, filter state.ChangeFilter, w state.Window,
) (models.Page[models.Change], error) {
	if !filter.DependsOnApprovals() {
		return store.Changes(c.DB, filter, w, c.ChangeStatus)
	}
	// One query picks the changes and another reads them, so both must see the same approvals.
	var page models.Page[models.Change]
	err := c.r.replica.DB().Snapshot(ctx, func(db *gorm.DB) (err error) {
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
		before, after, err := c.BeforeAndAfter(change, edits)
		if err != nil {
			return nil, err
		}
		return catalog.Diff(before.Apply(0, earlier), after), nil
	})
}

func (c *call) outcomeKey(change *store.Change) string { return c.OutcomeKey(change) }
