package faults_test

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func lockStatement(kind models.Kind) string {
	return fmt.Sprintf("SELECT 1 FROM %s WHERE %s = 1 FOR UPDATE", kind.Spec().Table, kind.Spec().Key)
}

// patiently is the option with which a publish waits at a gate for as long as a test needs.
const patiently = "innodb_lock_wait_timeout=50"

// hold runs a statement in a transaction that stays open, as a person's forgotten one would.
func (r *rig) hold(statement string) *sql.Tx {
	tx := assert.Must(r.witness.DB.SQL.BeginTx(r.t.Context(), nil))(r.t)
	assert.Must(tx.ExecContext(r.t.Context(), statement))(r.t)
	return tx
}

// closeGate stops publishes in the middle, with two of the three tables written, until the
// transaction that it returns ends.
func (s *series) closeGate() *sql.Tx {
	db := s.witness.DB
	db.Exec(s.t, `DROP TRIGGER IF EXISTS pass_gate; DROP TABLE IF EXISTS gate;
		CREATE TABLE gate (passes INT) ENGINE = InnoDB; INSERT INTO gate VALUES (0);
		CREATE TRIGGER pass_gate BEFORE UPDATE ON t_feature_register FOR EACH ROW UPDATE gate SET passes = passes + 1`)
	return s.hold("SELECT passes FROM gate FOR UPDATE")
}

// awaitStatement waits until another connection is running a statement that is LIKE the pattern.
func (r *rig) awaitStatement(pattern string) {
	const query = `SELECT id FROM information_schema.processlist
		WHERE db = DATABASE() AND id <> CONNECTION_ID() AND info LIKE ?`
	testkit.Eventually(r.t, func() error {
		return r.witness.DB.SQL.QueryRowContext(r.t.Context(), query, pattern).Scan(new(int64))
	})
}

func (s *series) awaitPublishAtGate() { s.awaitStatement("UPDATE gate %") }

func TestAPublishThatLosesADeadlockStartsAgain(t *testing.T) {
	t.Parallel()
	db := testkit.MySQL(t)
	s := newSeries(t, db, db.URL+"?"+patiently)
	db.Exec(t, "CREATE TABLE ballast (n INT) ENGINE = InnoDB")
	id := s.next()
	rival := s.closeGate()
	// InnoDB rolls back whichever transaction has written less.
	assert.Must(rival.ExecContext(t.Context(), "INSERT INTO ballast VALUES (0)"+strings.Repeat(", (0)", 1000)))(t)
	answer := s.publishAside(id)
	s.awaitPublishAtGate()
	assert.Must(rival.ExecContext(t.Context(), lockStatement(models.Datasource)))(t) // the publish holds it
	assert.NoError(t, rival.Rollback())
	s.acknowledged(id, answer())
	s.allAgree()
}

func TestAPublishThatWaitsTooLongForALockIsRefused(t *testing.T) {
	t.Parallel()
	db := testkit.MySQL(t)
	s := newSeries(t, db, db.URL)
	id := s.next()
	blocker := s.closeGate()
	s.unavailable(s.publish(id), "another transaction holds a lock")
	assert.NoError(t, blocker.Rollback())
	s.acknowledged(id, s.publish(id))
	s.allAgree()
}

func TestAPublishIsRefusedWhileTheDiskIsFull(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := newSeries(t, db, db.URL)
		// A test cannot fill a disk. SQLite has its writes refused by the kernel, and
		// MySQL gives its error for a full disk once two of the tables are written.
		fill := func() { s.limit("fsize", "0") }
		free := func() { s.limit("fsize", "unlimited") }
		if db.Schema != "" {
			fill = func() {
				db.Exec(t, `CREATE TRIGGER no_room BEFORE UPDATE ON t_feature_register FOR EACH ROW
					SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 1114, MESSAGE_TEXT = 'The table is full'`)
			}
			free = func() { db.Exec(t, "DROP TRIGGER no_room") }
		}
		id := s.next()
		fill()
		s.unavailable(s.publish(id), "may be full")
		s.catalogsHold(generation(s.done))
		free()
		s.acknowledged(id, s.publish(id))
		s.allAgree()
	})
}

// History keeps a row before and after, and SQL doubles each quote and backslash.
// Together that is more than MySQL 5.7 takes in one statement.
func TestTheLargestValueCanBeReplaced(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db *testkit.Database) {
		r := newRig(t, db, db.URL)
		for _, name := range []string{"first", "second"} {
			config := fmt.Sprintf(`{"clientId":%q,"quotes":"%s"}`, name, strings.Repeat("'", models.MaxConfigBytes-40))
			source := site.Put(models.Datasource, 1, `{"source_type":3,"source_config":`+config+`}`)
			assert.NoError(t, r.publish(r.approved(r.propose(source))))
		}
		r.verify(2)
	})
}
