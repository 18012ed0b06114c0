package faults_test

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func lockStatement(kind models.Kind) string {
	return fmt.Sprintf("SELECT 1 FROM %s WHERE %s = 1 FOR UPDATE", kind.Spec().Table, kind.Spec().Key)
}

// lock holds a row, as a person's open transaction would.
func (s *series) lock(kind models.Kind) *sql.Tx {
	tx := must(s.witness.DB.SQL.BeginTx(s.t.Context(), nil))(s.t)
	must(tx.ExecContext(s.t.Context(), lockStatement(kind)))(s.t)
	return tx
}

func (s *series) awaitBlockedOn(kind models.Kind) {
	testkit.Eventually(s.t, func() error {
		return s.witness.DB.SQL.QueryRowContext(s.t.Context(),
			"SELECT id FROM information_schema.processlist WHERE db = DATABASE() AND id <> CONNECTION_ID() AND info LIKE ?",
			"%`"+kind.Spec().Table+"`%FOR UPDATE").Scan(new(int64))
	})
}

func TestAPublishThatLosesADeadlockStartsAgain(t *testing.T) {
	t.Parallel()
	db := testkit.MySQL(t)
	s := newSeries(t, db, db.URL)
	db.Exec(t, "CREATE TABLE ballast (n INT) ENGINE = InnoDB")
	id, rival := s.next(), s.lock(models.Registration)
	// InnoDB rolls back whichever transaction has written less.
	must(rival.ExecContext(t.Context(), "INSERT INTO ballast VALUES (0)"+strings.Repeat(", (0)", 1000)))(t)
	answer := s.publishAside(id)
	s.awaitBlockedOn(models.Registration)
	must(rival.ExecContext(t.Context(), lockStatement(models.Datasource)))(t) // the publish holds it
	site.Check(t, rival.Rollback())
	s.acknowledged(id, answer())
	s.allAgree()
}

func TestAPublishThatWaitsTooLongForALockIsRefused(t *testing.T) {
	t.Parallel()
	db := testkit.MySQL(t)
	s := newSeries(t, db, db.URL+"?innodb_lock_wait_timeout=2")
	id, blocker := s.next(), s.lock(models.Registration)
	s.unavailable(s.publish(id), "is busy")
	site.Check(t, blocker.Rollback())
	s.acknowledged(id, s.publish(id))
	s.allAgree()
}

func TestAPublishIsRefusedWhileTheDiskIsFull(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := newSeries(t, db, db.URL)
		// A test cannot fill a disk. SQLite has its writes refused by the kernel, and
		// MySQL gives its error for a full disk once two of the tables are written.
		fill, free := func() { s.limit("fsize", "0") }, func() { s.limit("fsize", "unlimited") }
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
			site.Check(t, r.publish(r.approved(r.propose(site.Put(models.Datasource, 1, `{"source_type":3,"source_config":`+config+`}`)))))
		}
		r.verify(2)
	})
}
