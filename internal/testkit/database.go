package testkit

import (
	"context"
	"crypto/rand"
	"database/sql"
	_ "embed"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
	_ "modernc.org/sqlite" // registers the "sqlite" driver

	"github.com/featreg/featreg/internal/testkit/assert"
)

// Database is an empty database of a test's own.
type Database struct {
	// URL is what featreg's --db takes.
	URL string
	// Schema is empty for SQLite.
	Schema string
	// SQL is a connection beside featreg's, as a router or a person with a SQL
	// client has. It accepts several statements in one call.
	SQL *sql.DB
}

// Exec runs SQL and fails the test on an error.
func (d *Database) Exec(t testing.TB, query string, args ...any) {
	t.Helper()
	if _, err := d.SQL.ExecContext(t.Context(), query, args...); err != nil {
		t.Fatalf("%.200s: %v", query, err)
	}
}

// SQLite returns a new database file.
func SQLite(t testing.TB) *Database {
	t.Helper()
	path := filepath.Join(t.TempDir(), "featreg.db")
	return &Database{URL: "sqlite:" + path, SQL: open(t, "sqlite", path+"?_pragma=busy_timeout(5000)")}
}

var sharedMySQL shared

// MySQL returns a new schema, dropped when the test ends. It is on the server
// that FEATREG_TEST_MYSQL names, or else on one started for this test process.
func MySQL(t testing.TB) *Database {
	t.Helper()
	server := os.Getenv("FEATREG_TEST_MYSQL")
	if server == "" {
		server = sharedMySQL.get(t, func(dir string) (string, []string) { return installMySQL(t, chosenMySQL(t), dir) })
	}
	db, admin := newSchema(t, server)
	t.Cleanup(func() {
		if _, err := admin.ExecContext(context.Background(), "DROP DATABASE IF EXISTS "+db.Schema); err != nil {
			t.Error(err)
		}
	})
	return db
}

// EachDatabase runs test as a subtest on SQLite and as another on MySQL.
func EachDatabase(t *testing.T, test func(t *testing.T, db *Database)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, SQLite(t)) })
	t.Run("mysql", func(t *testing.T) { test(t, MySQL(t)) })
}

var (
	//go:embed legacy/featuredb.sql
	legacyRouterTables string
	//go:embed legacy/register.sql
	legacyRegisterTable string
)

// Legacy returns the three tables as years of hand edits leave them: the
// router's two in db, and t_feature_register in a second schema on the same
// server. legacy/README.md lists their faults.
func Legacy(t testing.TB) (db *Database, registerSchema string) {
	t.Helper()
	db = MySQL(t)
	register := MySQL(t)
	db.Exec(t, legacyRouterTables)
	register.Exec(t, legacyRegisterTable)
	return db, register.Schema
}

// newSchema waits for the server at a mysql:// URL and creates a schema on it.
// admin is a connection that has no schema selected.
func newSchema(t testing.TB, server string) (db *Database, admin *sql.DB) {
	t.Helper()
	address, err := url.Parse(server)
	assert.NoError(t, err)
	config := mysql.NewConfig()
	config.User = address.User.Username()
	config.Passwd, _ = address.User.Password()
	config.Net = "tcp"
	config.Addr = address.Host
	config.MultiStatements = true

	schema := "featreg_test_" + strings.ToLower(rand.Text()[:12])
	admin = open(t, "mysql", config.FormatDSN())
	Eventually(t, func() error { return admin.PingContext(t.Context()) })
	_, err = admin.ExecContext(t.Context(), "CREATE DATABASE "+schema+" CHARACTER SET utf8mb4")
	assert.NoError(t, err)

	config.DBName = schema
	address.Path = "/" + schema
	return &Database{URL: address.String(), Schema: schema, SQL: open(t, "mysql", config.FormatDSN())}, admin
}

func open(t testing.TB, driver, dsn string) *sql.DB {
	t.Helper()
	db, err := sql.Open(driver, dsn)
	assert.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}
