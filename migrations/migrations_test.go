package migrations_test

import (
	"context"
	"errors"
	"net/url"
	"sync"
	"testing"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
)

// start does what `featreg serve` does before it listens.
func start(ctx context.Context, databaseURL string) (identity string, err error) {
	reg, err := services.Open(ctx, services.Config{DatabaseURL: databaseURL})
	if err != nil {
		return "", err
	}
	identity = reg.Replica.Identity()
	err = reg.Load(ctx)
	return identity, errors.Join(err, reg.Close())
}

func startTogether(t *testing.T, db *testkit.Database) {
	t.Helper()
	var identities [4]string
	var failures [4]error
	var starting sync.WaitGroup
	for i := range identities {
		starting.Go(func() { identities[i], failures[i] = start(t.Context(), db.URL) })
	}
	starting.Wait()
	assert.NoError(t, errors.Join(failures[:]...))
	for _, identity := range identities {
		assert.True(t, identity == identities[0], "the replicas belong to different registries: %v", identities)
	}
}

func TestReplicasStartTogetherOnAnEmptyDatabase(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		startTogether(t, db)
		site.On(t, db, services.Config{}).Published(site.Clicks()...)
	})
}

func TestReplicasThatStartTogetherAdoptOnce(t *testing.T) {
	db, schema := testkit.Legacy(t)
	db.Exec(t, "RENAME TABLE "+schema+".t_feature_register TO t_feature_register")
	startTogether(t, db)
	result, err := site.On(t, db, services.Config{}).Verify(t.Context(), state.Operator())
	assert.NoError(t, err)
	assert.True(t, result.Releases == 1 && result.Faults == 0, "%+v", result)
}

func TestAnInterruptedMigrationIsResumed(t *testing.T) {
	db := testkit.MySQL(t)
	startTogether(t, db)
	db.Exec(t, "DROP TABLE featreg_audit; UPDATE featreg_migrations SET version = 9, dirty = 1")
	startTogether(t, db)
	site.On(t, db, services.Config{}).Published(site.Clicks()...)
}

func TestANewerDatabaseIsRefused(t *testing.T) {
	db := testkit.SQLite(t)
	startTogether(t, db)
	db.Exec(t, "UPDATE featreg_migrations SET version = 9999")
	_, err := start(t.Context(), db.URL)
	assert.ErrorContains(t, err, "upgrade this binary")
}

func TestAnAccountWithoutDDLServesOnceMigrated(t *testing.T) {
	db := testkit.MySQL(t)
	// The server may take a loopback client for localhost, where it has an anonymous account.
	for _, account := range []string{"'" + db.Schema + "'@'%'", "'" + db.Schema + "'@'localhost'"} {
		db.Exec(t, "CREATE USER "+account+" IDENTIFIED BY 'example'")
		db.Exec(t, "GRANT SELECT, INSERT, UPDATE, DELETE ON "+db.Schema+".* TO "+account)
		t.Cleanup(func() {
			_, err := db.SQL.ExecContext(context.Background(), "DROP USER "+account)
			assert.NoError(t, err)
		})
	}
	address, err := url.Parse(db.URL)
	assert.NoError(t, err)
	address.User = url.UserPassword(db.Schema, "example")
	limited := &testkit.Database{URL: address.String()}

	_, err = start(t.Context(), limited.URL)
	assert.ErrorContains(t, err, "run `featreg migrate`")
	_, err = start(t.Context(), db.URL)
	assert.NoError(t, err)

	s := site.On(t, limited, services.Config{})
	s.Published(site.Clicks()...)
	result, err := s.Verify(t.Context(), state.Operator())
	assert.NoError(t, err)
	assert.True(t, result.Items == 3 && result.Faults == 0, "%+v", result)
}
