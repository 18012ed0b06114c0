package browse

import (
	"context"
	"fmt"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Outcome returns the catalog as a change leaves it.
func (s *Service) Outcome(ctx context.Context, actor state.Actor, id int64) (*catalog.Masked, error) {
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return nil, err
	}
	change, edits, err := c.LoadChange(id)
	if err != nil {
		return nil, err
	}
	_, after, err := s.BeforeAndAfter(c, change, edits)
	if err != nil {
		return nil, err
	}
	return after.Masked(), nil
}

// OutcomeKey names a change's content together with the catalog that it is applied to.
func OutcomeKey(c *state.Call, change *store.Change) string {
	return fmt.Sprint(c.Stamp, " ", change.Fingerprint, " ", change.Revision)
}

// BeforeAndAfter returns the catalog that a change was, or would be, published onto, and the one that it leaves.
// They hold secrets, so it is for other use cases, which have authorised the call.
func (s *Service) BeforeAndAfter(
	c *state.Call, change *store.Change, edits []models.Edit,
) (before, after *catalog.Catalog, err error) {
	before, err = baseOf(c, change)
	if err != nil {
		return nil, nil, err
	}
	applied := c.Weighed(func() (*catalog.Catalog, error) { return before.Apply(before.Revision, edits), nil })
	key := state.PartKey{Of: change.Fingerprint, Part: OutcomeKey(c, change)}
	outcome, err := state.CachedWithRoom(s.replica.Caches().Past, key, c.RoomFor(len(edits)), applied)
	return before, outcome.Catalog, err
}

// baseOf returns the catalog that a change was, or would be, published onto.
func baseOf(c *state.Call, change *store.Change) (*catalog.Catalog, error) {
	if change.Status == models.Published {
		return c.CatalogAt(min(change.Revision-1, c.Catalog.Revision))
	}
	return c.Catalog, nil
}
