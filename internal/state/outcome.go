package state

import (
	"fmt"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// OutcomeKey names a change's content together with the catalog that it is applied to.
func (c *Call) OutcomeKey(change *store.Change) string {
	return fmt.Sprint(c.Stamp, " ", change.Fingerprint, " ", change.Revision)
}

// BeforeAndAfter returns the catalog that a change was, or would be, published onto, and the one that it leaves.
// They hold secrets.
func (c *Call) BeforeAndAfter(
	change *store.Change, edits []models.Edit,
) (before, after *catalog.Catalog, err error) {
	before, err = c.baseOf(change)
	if err != nil {
		return nil, nil, err
	}
	applied := c.Weighed(func() (*catalog.Catalog, error) { return before.Apply(before.Revision, edits), nil })
	key := PartKey{Of: change.Fingerprint, Part: c.OutcomeKey(change)}
	outcome, err := CachedWithRoom(c.r.caches.Past, key, c.RoomFor(len(edits)), applied)
	return before, outcome.Catalog, err
}

// baseOf returns the catalog that a change was, or would be, published onto.
func (c *Call) baseOf(change *store.Change) (*catalog.Catalog, error) {
	if change.Status == models.Published {
		return c.CatalogAt(min(change.Revision-1, c.Catalog.Revision))
	}
	return c.Catalog, nil
}
