package database

import (
	"errors"
	"slices"

	"github.com/go-sql-driver/mysql"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// MySQL's error numbers.
const (
	errRecordChanged = 1020 // MariaDB's snapshot isolation
	errNoSuchSchema  = 1049
	errNoSuchColumn  = 1054
	errColumnExists  = 1060
	errDuplicateKey  = 1062
	errNoSuchTable   = 1146
	errDeadlock      = 1213
	errTableRebuilt  = 1412
	errCheckFailed   = 3819
	errTruncated     = 1265
	errWrongValue    = 1366
)

func isMySQL(err error, numbers ...uint16) bool {
	failure, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && slices.Contains(numbers, failure.Number)
}

func isSQLite(err error, primaryCode int) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && failure.Code()&0xff == primaryCode
}

// IsRetryable reports whether the server rolled the transaction back, and a second try may pass.
func IsRetryable(err error) bool { return isMySQL(err, errDeadlock, errRecordChanged) }

// IsDuplicateKey reports whether a table already has a row with that primary key.
func IsDuplicateKey(err error) bool {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() == sqlite3.SQLITE_CONSTRAINT_PRIMARYKEY
	}
	return isMySQL(err, errDuplicateKey)
}

// IsDuplicateColumn reports whether MySQL was asked to add a column that the table has.
func IsDuplicateColumn(err error) bool { return isMySQL(err, errColumnExists) }

// IsMissingTable reports whether MySQL has no such table.
func IsMissingTable(err error) bool { return isMySQL(err, errNoSuchTable, errNoSuchSchema) }

// IsChangedTable reports whether MySQL lacks a column, or has rebuilt the table since the transaction began.
func IsChangedTable(err error) bool { return isMySQL(err, errNoSuchColumn, errTableRebuilt) }

// IsRefusedData reports whether the database refused a value: by a unique or foreign
// key, a check, a trigger or the column's type.
func IsRefusedData(err error) bool {
	if failure, ok := errors.AsType[*mysql.MySQLError](err); ok {
		// SQLSTATE classes: data exception, integrity constraint, a trigger's SIGNAL.
		return slices.Contains([]string{"22", "23", "45"}, string(failure.SQLState[:2])) ||
			isMySQL(err, errCheckFailed, errTruncated, errWrongValue)
	}
	return isSQLite(err, sqlite3.SQLITE_CONSTRAINT)
}
