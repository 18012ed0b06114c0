package state_test

import (
	"errors"
	"testing"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func openReplica(t *testing.T, db *testkit.Database) *state.Replica {
	replica := assert.Must(state.Open(t.Context(), state.Config{DatabaseURL: db.URL}))(t)
	t.Cleanup(func() { assert.NoError(t, replica.Close()) })
	return replica
}

func audit(tx *state.Tx) error { return tx.Audit("thing.done", "thing/1", "") }

const auditLog = "SELECT id, actor, action FROM featreg_audit ORDER BY id"

func TestAWriteCommitsWithItsAuditEntryOrNotAtAll(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		replica := openReplica(t, db)
		failure := errors.New("the use case failed")
		err := replica.Write(t.Context(), state.As("ann"), func(tx *state.Tx) error {
			assert.NoError(t, audit(tx))
			return failure
		})
		assert.ErrorIs(t, err, failure)
		assert.NoError(t, replica.Write(t.Context(), state.As("bob"), audit))
		assert.Equal(t, db.Rows(t, auditLog), "1|bob|thing.done")
	})
}

func TestAnotherReplicaSeesAWriteOnceItHasSynced(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		writer, reader := openReplica(t, db), openReplica(t, db)
		assert.NoError(t, writer.Write(t.Context(), state.System(), audit))
		assert.Equal(t, reader.Activity(), 0)
		assert.NoError(t, reader.Sync(t.Context()))
		assert.Equal(t, reader.Activity(), 1)
	})
}

func TestAQuietWriteIsSavedButIsNoActivity(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		db.Exec(t, "CREATE TABLE numbers (n INT)")
		replica := openReplica(t, db)
		err := replica.Write(t.Context(), state.System(), func(tx *state.Tx) error {
			tx.Quietly()
			return tx.DB.Exec("INSERT INTO numbers VALUES (7)").Error
		})
		assert.NoError(t, err)
		assert.Equal(t, db.Rows(t, "SELECT n FROM numbers"), "7")
		assert.NoError(t, replica.Sync(t.Context()))
		assert.Equal(t, replica.Activity(), 0)
	})
}

func TestARequestWithAKeyTakesEffectOnceOnAnyReplica(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		send := func(replica *state.Replica, fingerprint string) (*state.Answer, error) {
			run := func(actor state.Actor) (state.Answer, error) {
				return state.Answer{Status: 201}, replica.Write(t.Context(), actor, audit)
			}
			return replica.Once(t.Context(), state.As("ann"), "key", fingerprint, run)
		}
		first, second := openReplica(t, db), openReplica(t, db)
		assert.True(t, assert.Must(send(first, "request"))(t) == nil, "the first request was taken for a repeat")
		assert.Equal(t, assert.Must(send(second, "request"))(t).Status, 201)
		assert.Refused(t, assert.ErrorOf(send(second, "another request")), models.Invalid, "different request")
		assert.Equal(t, db.Rows(t, auditLog), "1|ann|thing.done")
	})
}
