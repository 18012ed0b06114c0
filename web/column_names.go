package web

import (
	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// columnNames names the members in a diff of a feature set, which itself has only their ids.
type columnNames struct {
	r *request
	// edits are those that the page is about. They may add or delete a member's registration.
	edits []models.Edit

	// These are found for the first name, since most pages need none.
	published *catalog.Masked
	edited    map[models.Ref]*models.Item
}

// nameColumnsWith lets the page name the registrations that are published, or among some edits.
func (r *request) nameColumnsWith(edits []models.Edit) {
	names := &columnNames{r: r, edits: edits}
	r.frame.ColumnName = names.of
}

func (c *columnNames) of(id int64) (name string, isPublished bool) {
	if c.published == nil {
		published, err := c.r.server.Browse.Catalog(c.r.ctx, c.r.actor, state.Latest)
		if err != nil {
			return "", false // the id is shown alone
		}
		c.published = published
		c.edited = map[models.Ref]*models.Item{}
		for _, edit := range c.edits {
			c.edited[edit.Ref()] = edit.Item()
		}
	}
	ref := models.Ref{Kind: models.Registration, ID: id}
	return models.ColumnName(c.find(ref), c.r.frame.Site, c.find), c.published.Item(ref) != nil
}

func (c *columnNames) find(ref models.Ref) *models.Item {
	if item := c.edited[ref]; item != nil {
		return item
	}
	return c.published.Item(ref)
}
