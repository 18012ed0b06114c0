package registry_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/backup"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// These tests change a server's global variables, so they take turns on a server of their own.
func TestTheServersSettingsChangeNoResult(t *testing.T) {
	t.Parallel()
	server := testkit.OwnMySQL(t)
	for name, test := range map[string]func(*testing.T, *testkit.MySQLServer){
		"unusual variables":              testUnusualVariables,
		"a new time zone":                testNewTimeZone,
		"a new time zone before upgrade": testNewTimeZoneBeforeUpgrade,
		"a time zone in the URL":         testTimeZoneInURL,
		"drift before upgrade":           testDriftBeforeUpgrade,
		"a restore in another time zone": testRestoreInAnotherTimeZone,
		"a generated invisible key":      testGeneratedInvisibleKey,
	} {
		t.Run(name, func(t *testing.T) { test(t, server) })
	}
}

// besideFeatreg returns a new schema. Its one connection is older than the settings that the test makes.
func besideFeatreg(t *testing.T, server *testkit.MySQLServer) *testkit.Database {
	t.Helper()
	db := server.NewSchema(t)
	db.SQL.SetMaxOpenConns(1)
	db.Exec(t, "SET time_zone = '+00:00'")
	return db
}

// setGlobal sets a variable until the test ends. It does nothing if this kind of server has no such variable.
func setGlobal(t *testing.T, db *testkit.Database, name, value string) {
	t.Helper()
	if rows(t, db, "SHOW GLOBAL VARIABLES WHERE Variable_name = '"+name+"'") == "" {
		return
	}
	db.Exec(t, "SET GLOBAL "+name+" = "+value)
	t.Cleanup(func() {
		assert.NoError(t, assert.ErrorOf(db.SQL.Exec("SET GLOBAL "+name+" = DEFAULT")))
	})
}

func assertNoDrift(t *testing.T, s *site.Site) {
	t.Helper()
	assert.Len(t, assert.Must(s.Drift(t.Context(), s.Viewer))(t), 0)
	assert.Len(t, assert.Must(s.Verify(t.Context(), state.Operator()))(t).Findings, 0)
}

func testUnusualVariables(t *testing.T, server *testkit.MySQLServer) {
	db := besideFeatreg(t, server)
	for name, value := range map[string]string{
		"autocommit": "0", "completion_type": "'RELEASE'", "sql_select_limit": "1", "sql_safe_updates": "1",
		"max_join_size": "1", "sql_auto_is_null": "1", "foreign_key_checks": "0", "unique_checks": "0",
		"tx_isolation": "'READ-UNCOMMITTED'", "transaction_isolation": "'READ-UNCOMMITTED'",
		"auto_increment_increment": "7", "auto_increment_offset": "3", "div_precision_increment": "0",
		"max_statement_time": "1", "max_execution_time": "1000", "max_sort_length": "8",
		"character_set_results": "latin1", "sql_quote_show_create": "0",
		"sql_mode": "'ANSI,NO_BACKSLASH_ESCAPES,PAD_CHAR_TO_FULL_LENGTH'", "check_constraint_checks": "0",
		"default_storage_engine": "MyISAM", "sql_require_primary_key": "1",
	} {
		setGlobal(t, db, name, value)
	}
	// conda's MySQL 5.7 finds no file of messages, and gives only an error's number.
	inEnglish := "Error 1451"
	if !strings.HasPrefix(rows(t, db, "SELECT VERSION()"), "5.7") {
		setGlobal(t, db, "lc_messages", "'de_DE'")
		inEnglish = "a foreign key constraint fails"
	}
	s := site.On(t, db, services.Config{})
	var slept int // 1 if the statement was cut short
	assert.NoError(t, s.Replica.DB().SQL.QueryRowContext(t.Context(), "SELECT SLEEP(1.2)").Scan(&slept))
	assert.Equal(t, slept, 0)
	s.Published(site.Many(500)...)
	s.Shipped(assert.Must(s.Revert(t.Context(), s.Owner, s.Published(site.Clicks()...).Revision))(t))
	assert.Equal(t, rows(t, db, "SELECT COUNT(*) FROM t_feature_register"), "500")
	assertNoDrift(t, s)
	assert.NoError(t, backup.Write(t.Context(), db.URL, filepath.Join(t.TempDir(), "backup")))

	// The site's own constraints hold, and their refusal is in the language of featreg's log.
	db.Exec(t, fmt.Sprintf(`CREATE TABLE readers (id BIGINT PRIMARY KEY,
			FOREIGN KEY (id) REFERENCES t_feature_register (register_id));
		INSERT INTO readers VALUES (%d)`, site.FirstRegistration))
	change := s.Approved(s.Proposed(site.Delete(models.Registration, site.FirstRegistration)))
	_, err := s.Publish(t.Context(), s.Owner, change.ID, models.Publication{})
	assert.Refused(t, err, models.Invalid, inEnglish)

	// What has not been committed is not seen.
	db.Exec(t, "BEGIN; UPDATE featreg_changes SET title = 'Not committed'")
	seen := assert.Must(s.Change(t.Context(), s.Viewer, change.ID))(t)
	db.Exec(t, "ROLLBACK")
	assert.Equal(t, seen.Title, change.Title)
}

const (
	expiries      = "SELECT source_id, expires FROM t_feature_datasource ORDER BY source_id"
	expiriesInUTC = "1|2030-01-01 00:00:00\n2|2030-07-01 12:00:00"
)

// adoptExpiries starts a registry in China's time zone, on two sources that have a TIMESTAMP column.
func adoptExpiries(t *testing.T, server *testkit.MySQLServer) *testkit.Database {
	t.Helper()
	db := besideFeatreg(t, server)
	setGlobal(t, db, "time_zone", "'+08:00'")
	adoptExpiriesIn(t, db)
	return db
}

func adoptExpiriesIn(t *testing.T, db *testkit.Database) {
	t.Helper()
	ownTables(t, db, ", expires TIMESTAMP NULL, touched DATETIME DEFAULT CURRENT_TIMESTAMP")
	db.Exec(t, `INSERT INTO t_feature_datasource (source_id, source_type, source_config, expires) VALUES
		(1, 3, '{"clientId":"a"}', '2030-01-01 00:00:00'), (2, 3, '{"clientId":"b"}', '2030-07-01 12:00:00')`)
	reg := assert.Must(services.Open(t.Context(), services.Config{DatabaseURL: db.URL}))(t)
	assert.NoError(t, reg.Load(t.Context()))
	assert.NoError(t, reg.Close())
}

// forgetTimeZone leaves the database as the first release would have, which recorded no zone.
func forgetTimeZone(t *testing.T, db *testkit.Database) {
	t.Helper()
	db.Exec(t, "DELETE FROM featreg_time_zone")
}

func assertExpiriesStay(t *testing.T, db *testkit.Database) {
	t.Helper()
	s := site.On(t, db, services.Config{})
	assertNoDrift(t, s)
	assert.Equal(t, item(t, s, models.Datasource, 1).Text("expires"), "2030-01-01 08:00:00")
	deletion := s.Published(site.Delete(models.Datasource, 1))
	s.Shipped(assert.Must(s.Revert(t.Context(), s.Owner, deletion.Revision))(t))
	assert.Equal(t, rows(t, db, expiries), expiriesInUTC)

	// The database still fills the site's DATETIME columns with the site's time of day.
	s.Published(source(3, "c"))
	const hoursAhead = `SELECT ROUND(TIMESTAMPDIFF(MINUTE, UTC_TIMESTAMP(), touched) / 60)
		FROM t_feature_datasource WHERE source_id = 3`
	assert.Equal(t, rows(t, db, hoursAhead), "8")
}

func testNewTimeZone(t *testing.T, server *testkit.MySQLServer) {
	db := adoptExpiries(t, server)
	setGlobal(t, db, "time_zone", "'-05:00'")
	assertExpiriesStay(t, db)
}

func TestMovingTheServerToAHostInAnotherTimeZoneIsNoDrift(t *testing.T) {
	// This process reads its own zone once, and must do so before TZ changes.
	ownZone, _ := time.Now().Zone()
	t.Logf("featreg stays in the time zone %s", ownZone)
	t.Setenv("TZ", "CST-8")
	server := testkit.OwnMySQL(t)
	db := besideFeatreg(t, server)
	adoptExpiriesIn(t, db)

	server.Stop()
	t.Setenv("TZ", "UTC0")
	server.Start()
	assertExpiriesStay(t, db)
}

func testTimeZoneInURL(t *testing.T, server *testkit.MySQLServer) {
	db := adoptExpiries(t, server)
	db.Exec(t, "UPDATE featreg_time_zone SET name = 'No/Such_Zone'")
	_, err := services.Open(t.Context(), services.Config{DatabaseURL: db.URL})
	assert.ErrorContains(t, err, "use the time zone No/Such_Zone")

	db.URL += "?time_zone='%2B08:00'"
	assertExpiriesStay(t, db)
}

func testNewTimeZoneBeforeUpgrade(t *testing.T, server *testkit.MySQLServer) {
	db := adoptExpiries(t, server)
	forgetTimeZone(t, db)
	setGlobal(t, db, "time_zone", "'SYSTEM'")
	assertExpiriesStay(t, db)
}

func testDriftBeforeUpgrade(t *testing.T, server *testkit.MySQLServer) {
	db := adoptExpiries(t, server)
	forgetTimeZone(t, db)
	db.Exec(t, "UPDATE t_feature_datasource SET expires = expires + INTERVAL 1 HOUR WHERE source_id = 2")
	s := site.On(t, db, services.Config{})
	drift := assert.Must(s.Drift(t.Context(), s.Viewer))(t)
	assert.Len(t, drift, 1)
	assert.Equal(t, drift[0].ID, 2)
}

func testRestoreInAnotherTimeZone(t *testing.T, server *testkit.MySQLServer) {
	db := adoptExpiries(t, server)
	setGlobal(t, db, "time_zone", "'-05:00'")
	file := filepath.Join(t.TempDir(), "backup")
	assert.NoError(t, backup.Write(t.Context(), db.URL, file))

	// A registry that was started and never used is no obstacle, and its zone does not count.
	restored := besideFeatreg(t, server)
	ownTables(t, restored, ", expires TIMESTAMP NULL, touched DATETIME DEFAULT CURRENT_TIMESTAMP")
	reg := assert.Must(services.Open(t.Context(), services.Config{DatabaseURL: restored.URL}))(t)
	assert.NoError(t, reg.Load(t.Context()))
	assert.NoError(t, reg.Close())
	assert.NoError(t, backup.Restore(t.Context(), file, backup.Target{DatabaseURL: restored.URL}))
	assert.Equal(t, rows(t, restored, expiries), expiriesInUTC)
	assertExpiriesStay(t, restored)
}

// Only MySQL 8 generates such keys. On the other servers this publishes to tables without one.
func testGeneratedInvisibleKey(t *testing.T, server *testkit.MySQLServer) {
	setGlobal(t, besideFeatreg(t, server), "sql_generate_invisible_primary_key", "1")
	db := besideFeatreg(t, server)
	ownTables(t, db, "")
	s := site.On(t, db, services.Config{})
	release := s.Published(site.Clicks()...)

	setGlobal(t, db, "show_gipk_in_create_table_and_information_schema", "0")
	s = site.On(t, db, services.Config{})
	reverted := s.Shipped(assert.Must(s.Revert(t.Context(), s.Owner, release.Revision))(t))
	assert.Equal(t, reverted.Revision, release.Revision+1)
	assertNoDrift(t, s)
}
