package database

import (
	"database/sql"
	"strings"

	"gorm.io/gorm"
)

// Exec runs SQL on tx's connection as it is. gorm would look for placeholders inside a
// site's column names, and is slow with thousands of arguments.
func Exec(tx *gorm.DB, query string, args ...any) error {
	_, err := tx.Statement.ConnPool.ExecContext(tx.Statement.Context, query, args...)
	return err
}

// Each runs a query as [Exec] does, and calls visit with the columns of each row.
// They are nil for NULL, and valid only during the call.
func Each(tx *gorm.DB, query string, args []any, visit func(columns []sql.RawBytes) error) error {
	return each(tx, query, args, visit)
}

func each[Column any](tx *gorm.DB, query string, args []any, visit func(columns []Column) error) error {
	rows, err := tx.Statement.ConnPool.QueryContext(tx.Statement.Context, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return err
	}
	columns, targets := make([]Column, len(names)), make([]any, len(names))
	for i := range columns {
		targets[i] = &columns[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		if err := visit(columns); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Placeholders returns "(?,?,?)" for n values.
func Placeholders(n int) string { return "(" + strings.Repeat(",?", n)[1:] + ")" }

const (
	// batchBytes leaves room for escaping within MySQL 5.7's default packet of 4 MiB.
	batchBytes = 1 << 20
	// mysqlBatchArgs is well within the 65,535 placeholders that a statement may have.
	mysqlBatchArgs = 10_000
	// sqliteBatchArgs is small because its driver binds arguments in quadratic time.
	sqliteBatchArgs = 200
)

// BatchArgs is how many arguments one statement on tx should have at most.
func BatchArgs(tx *gorm.DB) int {
	if tx.Name() == string(SQLite) {
		return sqliteBatchArgs
	}
	return mysqlBatchArgs
}

// Inserter writes many rows in few statements.
type Inserter struct {
	// OnConflict ends each statement. It is in the database's own dialect.
	OnConflict string

	tx    *gorm.DB
	into  string
	args  []any
	rows  int
	bytes int
}

// NewInserter starts inserting into "table (column, ...)".
func NewInserter(tx *gorm.DB, into string) *Inserter { return &Inserter{tx: tx, into: into} }

// Add queues one row, and writes the queue if it is full.
func (in *Inserter) Add(values ...any) error {
	for _, value := range values {
		switch value := value.(type) {
		case string:
			in.bytes += len(value)
		case []byte:
			in.bytes += len(value)
		}
	}
	in.args = append(in.args, values...)
	in.rows++
	if in.bytes >= batchBytes || len(in.args) >= BatchArgs(in.tx) {
		return in.Flush()
	}
	return nil
}

// Flush writes the rows that are queued.
func (in *Inserter) Flush() error {
	if in.rows == 0 {
		return nil
	}
	tuples := strings.Repeat(","+Placeholders(len(in.args)/in.rows), in.rows)[1:]
	err := Exec(in.tx, "INSERT INTO "+in.into+" VALUES "+tuples+" "+in.OnConflict, in.args...)
	in.args, in.rows, in.bytes = in.args[:0], 0, 0
	return err
}
