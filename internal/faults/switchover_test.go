package faults_test

import (
	"net/url"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func TestAReplicaLeavesAPrimaryThatWasMadeReadOnly(t *testing.T) {
	t.Parallel()
	old, promoted := testkit.OwnMySQL(t), testkit.OwnMySQL(t)
	// Not root, whom read_only does not bind.
	old.Exec(t, "CREATE USER 'app'@'127.0.0.1'; GRANT ALL ON "+old.Schema+".* TO 'app'@'127.0.0.1'")
	p := newProxy(t, old.Database)
	address := assert.Must(url.Parse(p.URL))(t)
	address.User = url.User("app")
	writer := newRig(t, old.Database, address.String())
	reader := newRig(t, old.Database, address.String())
	id := writer.sourceChange("new", 1)
	old.Exec(t, "CREATE DATABASE "+promoted.Schema) // which its own connection selects
	promoted.Restore(old.Dump())
	// This opens connections to the old primary again, after its restart for the copy.
	testkit.Eventually(t, func() error { return assert.ErrorOf(writer.addFreeze()) })
	testkit.Eventually(t, func() error { return assert.ErrorOf(reader.addFreeze()) })

	old.Exec(t, "SET GLOBAL read_only = ON")
	assert.Refused(t, writer.publish(id), models.Unavailable, "read-only")
	p.server.Store(new(assert.Must(url.Parse(promoted.URL))(t).Host))

	switched := time.Now()
	testkit.Eventually(t, func() error { return writer.publish(id) })
	source := models.Ref{Kind: models.Datasource, ID: 1}
	testkit.Eventually(t, func() error { return assert.ErrorOf(reader.owner.Item(t.Context(), source)) })
	// It takes a second or two. A connection that was left to grow old would take minutes.
	assert.True(t, time.Since(switched) < 20*time.Second, "it took %v", time.Since(switched))
}

func TestAServerWhoseTransactionsAreReadOnlyGives503(t *testing.T) {
	t.Parallel()
	db := testkit.MySQL(t)
	r := newRig(t, db, db.URL)
	db.Exec(t, `CREATE TRIGGER read_only BEFORE INSERT ON featreg_freezes FOR EACH ROW
		SIGNAL SQLSTATE '25006' SET MYSQL_ERRNO = 1792,
		MESSAGE_TEXT = 'Cannot execute statement in a READ ONLY transaction'`)
	assert.Refused(t, assert.ErrorOf(r.addFreeze()), models.Unavailable, "read-only")
}

func TestAGaleraNodeThatIsNotReadyGives503(t *testing.T) {
	t.Parallel()
	node := testkit.Galera(t)
	s := newSeries(t, node.Database, node.URL)
	id := s.next()
	// The node turns queries away after featreg has last heard from it, as the publish is under way.
	admin := assert.Must(node.SQL.Conn(t.Context()))(t)
	defer admin.Close()
	blocker := s.hold("SELECT 1 FROM featreg_state WHERE id = 1 FOR UPDATE")
	answer := s.publishAside(id)
	s.awaitStatement("%featreg_state%FOR UPDATE")
	assert.Must(admin.ExecContext(t.Context(), "SET GLOBAL wsrep_reject_queries = ALL"))(t)
	assert.Refused(t, answer(), models.Unavailable, unreachable)
	promptly(t, "fetch a snapshot", s.fetchSnapshot)

	assert.Must(admin.ExecContext(t.Context(), "SET GLOBAL wsrep_reject_queries = NONE"))(t)
	assert.NoError(t, blocker.Rollback())
	testkit.Eventually(t, func() error { return s.reachable(id) })
	s.finish(id)
	s.allAgree()
}
