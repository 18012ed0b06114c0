// Package database opens MySQL or SQLite from a URL, and hides the few ways in which
// they differ from the code above it.
package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/sync/semaphore"
	gormmysql "gorm.io/driver/mysql"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"
	_ "modernc.org/sqlite" // the pure-Go driver, so that featreg builds without cgo
	sqlite3 "modernc.org/sqlite/lib"
)

// Dialect is a family of databases, and the name of its driver.
type Dialect string

// The dialects. MariaDB counts as MySQL.
const (
	MySQL  Dialect = "mysql"
	SQLite Dialect = "sqlite"
)

const (
	maxConnections = 16
	// maxLockTriers is how many callers of [DB.TryLocks] may wait on the server at once.
	maxLockTriers = 8
	// connectionLifetime stays below the idle timeouts of common proxies.
	connectionLifetime = 3 * time.Minute
	dialTimeout        = 5 * time.Second
)

// DB is an open database.
type DB struct {
	*gorm.DB
	SQL     *sql.DB
	Dialect Dialect
	// Location is MySQL's schema, or the path of SQLite's file.
	Location string

	dsn      string    // SQLite's
	sessions *sessions // MySQL's
	primary  primary

	// impatient is a second pool, which soon gives up on a lock, for [DB.BeginWrite] and [DB.TryLocks].
	// On SQLite it is the same pool as SQL.
	impatient    *gorm.DB
	impatientSQL *sql.DB
	lockTriers   *semaphore.Weighted
}

// Open connects to "sqlite:PATH" or "mysql://user:password@host:port/schema".
func Open(ctx context.Context, rawURL string) (*DB, error) {
	path, isFile := strings.CutPrefix(rawURL, "sqlite:")
	if !isFile || path == "" {
		return openMySQL(ctx, rawURL)
	}
	db, err := createSQLite(path)
	if err != nil {
		return nil, err
	}
	return db.open(ctx)
}

// ReadFile opens a SQLite database that exists, and changes no byte of it.
func ReadFile(ctx context.Context, path string) (*DB, error) {
	if _, err := os.Stat(path); err != nil { // SQLite would not say why it cannot open it
		return nil, err
	}
	return sqliteAt(path, "mode=ro&"+sqliteWait).open(ctx)
}

func (db *DB) open(ctx context.Context) (*DB, error) {
	if err := db.openPools(); err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	if err := db.start(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("connect to the database: %w", err), db.Close())
	}
	return db, nil
}

func (db *DB) openPools() (err error) {
	db.lockTriers = semaphore.NewWeighted(maxLockTriers)
	if db.Dialect == MySQL {
		db.SQL = sql.OpenDB(connector{Connector: db.sessions, primary: &db.primary})
		limitPool(db.SQL, maxConnections)
		db.impatientSQL = sql.OpenDB(connector{Connector: shortLockWaits{sessions: db.sessions}, primary: &db.primary})
		limitPool(db.impatientSQL, maxLockTriers+1)
		return nil
	}
	if db.SQL, err = sql.Open(string(SQLite), db.dsn); err != nil {
		return err
	}
	limitPool(db.SQL, maxConnections)
	db.impatientSQL = db.SQL
	return nil
}

func limitPool(connections *sql.DB, size int) {
	connections.SetMaxOpenConns(size)
	connections.SetMaxIdleConns(size)
	connections.SetConnMaxLifetime(connectionLifetime)
}

func (db *DB) start(ctx context.Context) (err error) {
	if err := db.connect(ctx); err != nil {
		return err
	}
	if db.DB, err = db.openGorm(db.SQL); err != nil {
		return err
	}
	db.impatient, err = db.openGorm(db.impatientSQL)
	return err
}

func (db *DB) openGorm(connections *sql.DB) (*gorm.DB, error) {
	// The logger is off because statements hold secrets.
	config := &gorm.Config{SkipDefaultTransaction: true, Logger: logger.Discard}
	return gorm.Open(db.dialector(&pool{DB: connections, notice: db.Notice}), config)
}

// connect makes the first connection. When two processes put a new SQLite file into WAL
// mode at once, one is told that it is busy without the usual wait.
func (db *DB) connect(ctx context.Context) error {
	ping := func() (struct{}, error) {
		err := db.SQL.PingContext(ctx)
		if err != nil && !isSQLite(err, sqlite3.SQLITE_BUSY) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}
	pause := backoff.NewConstantBackOff(10 * time.Millisecond)
	_, err := backoff.Retry(ctx, ping, backoff.WithBackOff(pause), backoff.WithMaxElapsedTime(dialTimeout))
	return err
}

func (db *DB) dialector(connections *pool) gorm.Dialector {
	if db.Dialect == MySQL {
		return gormmysql.New(gormmysql.Config{Conn: connections})
	}
	return sqliteDialector{pool: connections}
}

// Close closes the pools.
func (db *DB) Close() error {
	err := errors.Join(db.SQL.Close(), db.impatientSQL.Close())
	if db.Dialect == MySQL {
		return nil // its only error is a goodbye on a connection that the server has dropped
	}
	return err
}

// CreateFile makes an empty SQLite database, unless there is a file already. SQLite
// would make it readable by everyone, and it holds secrets.
func CreateFile(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}
