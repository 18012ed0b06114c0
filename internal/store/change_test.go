package store_test

import (
	"testing"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/migrations"
	"github.com/featreg/featreg/models"
)

func TestAChangeThatWasStoredAsApprovedIsReadAsInReview(t *testing.T) {
	db := assert.Must(database.Open(t.Context(), testkit.SQLite(t).URL))(t)
	defer db.Close()
	assert.NoError(t, migrations.Up(t.Context(), db))
	tx := db.WithContext(t.Context())
	change := &store.Change{Version: 1, Status: models.Approved}
	assert.NoError(t, store.SaveChange(tx, change))

	assert.Equal(t, assert.Must(store.FindChange(tx, change.ID))(t).Status, models.InReview)

	statusAsRead := func(c *store.Change) models.Status { return c.Status }
	page := assert.Must(store.Changes(tx, store.ChangeFilter{}, store.Window{}, statusAsRead))(t)
	assert.Len(t, page.Items, 1)
	assert.Equal(t, page.Items[0].Status, models.InReview)
}
