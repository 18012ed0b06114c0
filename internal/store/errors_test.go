package store_test

import (
	"context"
	"testing"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
)

func TestAnErrorSaysWhatWasBeingDoneAndKeepsItsCause(t *testing.T) {
	db := assert.Must(database.Open(t.Context(), testkit.SQLite(t).URL))(t)
	defer db.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	tx := db.WithContext(ctx)

	errorsByAction := map[string]error{
		"read featreg_changes":            assert.ErrorOf(store.FindChange(tx, 7)),
		"count the rows of featreg_audit": assert.ErrorOf(store.Audit(tx, store.AuditFilter{}, store.Window{})),
		"read the edits of release 7":     assert.ErrorOf(store.ReleaseEdits(tx, 7)),
		"read the registry's state":       assert.ErrorOf(store.LockState(tx)),
		"delete freeze 7":                 store.DeleteFreeze(tx, 7),
	}
	for action, err := range errorsByAction {
		assert.ErrorContains(t, err, action+": ")
		assert.ErrorIs(t, err, context.Canceled)
	}
}
