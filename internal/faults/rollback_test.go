package faults_test

import (
	"testing"
	"time"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func (r *rig) addFreeze() (models.Freeze, error) {
	tomorrow := time.Now().Add(24 * time.Hour)
	freeze := models.NewFreeze{Reason: "A sale", From: tomorrow, Until: tomorrow.Add(time.Hour)}
	return r.admin.AddFreeze(r.t.Context(), freeze)
}

func (r *rig) audited(action string) (entries []models.AuditEntry) {
	for entry, err := range r.admin.Audit(r.t.Context(), client.AuditFilter{Action: action}) {
		assert.NoError(r.t, err)
		entries = append(entries, entry)
	}
	return entries
}

func TestAWriteThatTheDatabaseRollsBackLeavesNothing(t *testing.T) {
	t.Parallel()
	db := testkit.SQLite(t)
	r := newRig(t, db, db.URL)
	freeze := assert.Must(r.addFreeze())(t)
	db.Exec(t, "CREATE TRIGGER refuse BEFORE DELETE ON featreg_freezes BEGIN SELECT RAISE(ROLLBACK, 'no'); END")
	assert.True(t, r.admin.DeleteFreeze(t.Context(), freeze.ID) != nil, "the freeze was lifted")
	assert.Len(t, r.audited("freeze.deleted"), 0)

	db.Exec(t, "DROP TRIGGER refuse")
	assert.NoError(t, r.admin.DeleteFreeze(t.Context(), freeze.ID))
	r.verify(0)
}

// strandAuditEntry stores an entry without the rest of its transaction.
func strandAuditEntry(t *testing.T, url string) {
	db := assert.Must(database.Open(t.Context(), url))(t)
	defer db.Close()
	state := assert.Must(store.ReadState(t.Context(), db.SQL))(t)
	entry := store.AuditEntry{
		At:      database.MillisOf(time.Now()),
		Actor:   "admin",
		Action:  "freeze.deleted",
		Subject: "freeze/1",
	}
	assert.Must(store.AppendAudit(db.WithContext(t.Context()), state.Audit, entry))(t)
}

func TestAnAuditEntryThatWasCommittedAloneIsMarkedAndBlocksNothing(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db *testkit.Database) {
		r := newRig(t, db, db.URL)
		strandAuditEntry(t, db.URL)
		assert.Must(r.addFreeze())(t)
		r.verify(0)

		r.kill()
		strandAuditEntry(t, db.URL)
		r.start()
		r.verify(0)
		assert.Len(t, r.audited("freeze.deleted"), 2)
		assert.Len(t, r.audited("audit.repaired"), 2)
	})
}
