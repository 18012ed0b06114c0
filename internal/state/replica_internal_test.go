package state

import (
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
)

func TestOnlyAWatchedReplicaThatSharesItsDatabasePollsOften(t *testing.T) {
	db := testkit.MySQL(t)
	load := func() *Replica {
		replica := assert.Must(Open(t.Context(), Config{DatabaseURL: db.URL}))(t)
		t.Cleanup(func() { assert.NoError(t, replica.Close()) })
		assert.NoError(t, replica.Load(t.Context()))
		return replica
	}
	watched := load()
	writeOn := func(writer *Replica) {
		audit := func(tx *Tx) error { return tx.Audit("thing.done", "thing/1", "") }
		assert.NoError(t, writer.Write(t.Context(), System(), audit))
		assert.NoError(t, watched.Sync(t.Context()))
	}
	removeWatcher := watched.AddWatcher()

	writeOn(watched)
	assert.Equal(t, watched.pollPause(), pollInterval)
	writeOn(load())
	assert.Equal(t, watched.pollPause(), watchedPollInterval)
	removeWatcher()
	assert.Equal(t, watched.pollPause(), pollInterval)
}
