package database

import (
	"database/sql/driver"
	"errors"
	"net"

	"github.com/go-sql-driver/mysql"
	sqlite3 "modernc.org/sqlite/lib"
)

// MySQL's error numbers for trouble that passes, or that an operator can mend.
const (
	errDiskFull            = 1021
	errStorageEngine       = 1030 // such as "Got error 28 from storage engine"
	errTooManyConnections  = 1040
	errNodeNotReady        = 1047 // a Galera node that is cut off, or is catching up
	errShuttingDown        = 1053
	errTableFull           = 1114
	errLockTimeout         = 1205
	errReadOnlyOption      = 1290
	errInterrupted         = 1317
	errReadOnlyTransaction = 1792
	errReadOnlyMode        = 1836
	errConnectionKilled    = 1927 // MariaDB's
)

// IsUnreachable reports whether a connection could not be made, or broke. A statement
// that was on its way may have run.
func IsUnreachable(err error) bool {
	_, network := errors.AsType[*net.OpError](err)
	return network || errors.Is(err, driver.ErrBadConn) || errors.Is(err, mysql.ErrInvalidConn) ||
		isMySQL(err, errTooManyConnections, errNodeNotReady, errShuttingDown, errInterrupted, errConnectionKilled)
}

// IsBusy reports whether another transaction's locks stopped a statement.
func IsBusy(err error) bool {
	return IsRetryable(err) || IsLockTimeout(err) || isSQLite(err, sqlite3.SQLITE_BUSY)
}

// IsLockTimeout reports whether MySQL gave up waiting for the lock on a row or a table.
func IsLockTimeout(err error) bool { return isMySQL(err, errLockTimeout) }

// IsUnwritable reports whether the database is full or read-only, or its disk fails.
func IsUnwritable(err error) bool {
	return isMySQL(err, errDiskFull, errStorageEngine, errTableFull) ||
		isMySQL(err, errReadOnlyOption, errReadOnlyTransaction, errReadOnlyMode) ||
		isSQLite(err, sqlite3.SQLITE_FULL) || isSQLite(err, sqlite3.SQLITE_IOERR) ||
		isSQLite(err, sqlite3.SQLITE_READONLY)
}
