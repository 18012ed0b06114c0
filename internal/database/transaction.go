package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"gorm.io/gorm"
)

// pool is what gorm is given in place of a [sql.DB], so that every transaction is a [transaction].
type pool struct {
	*sql.DB
	// notice is told of each failure in a transaction.
	notice func(error)
}

// BeginTx implements [gorm.ConnPoolBeginner].
func (p *pool) BeginTx(ctx context.Context, options *sql.TxOptions) (gorm.ConnPool, error) {
	tx, err := p.DB.BeginTx(ctx, options)
	if err != nil {
		p.notice(err)
		return nil, err
	}
	return &transaction{tx: tx, notice: p.notice}, nil
}

// GetDBConn implements [gorm.GetDBConnector].
func (p *pool) GetDBConn() (*sql.DB, error) { return p.DB, nil }

// transaction ends at its first error, and refuses every statement after it. A deadlock or a
// trigger can make the database roll back by itself, and it would then commit each later
// statement alone.
type transaction struct {
	tx      *sql.Tx
	notice  func(error)
	failure error
	// lastRows are those of the latest query, which can still fail while they are read.
	lastRows *sql.Rows
}

// endIfFailed ends the transaction if err is its first error.
func (t *transaction) endIfFailed(err error) {
	if err == nil || t.failure != nil {
		return
	}
	t.failure = err
	t.notice(err)
	_ = t.tx.Rollback() // it fails if the database has rolled back already
}

// usable returns an error if an earlier statement has failed.
func (t *transaction) usable() error {
	if t.lastRows != nil {
		t.endIfFailed(t.lastRows.Err())
	}
	if t.failure != nil {
		return fmt.Errorf("the transaction ended at an earlier statement: %w", t.failure)
	}
	return nil
}

func (t *transaction) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	if err := t.usable(); err != nil {
		return nil, err
	}
	result, err := t.tx.ExecContext(ctx, query, args...)
	t.endIfFailed(err)
	return result, err
}

func (t *transaction) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if err := t.usable(); err != nil {
		return nil, err
	}
	rows, err := t.tx.QueryContext(ctx, query, args...)
	t.endIfFailed(err)
	t.lastRows = rows
	return rows, err
}

func (t *transaction) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	_ = t.usable() // after a failure the row holds sql.ErrTxDone
	row := t.tx.QueryRowContext(ctx, query, args...)
	t.endIfFailed(row.Err())
	return row
}

// PrepareContext is refused, because the statement's errors would go unseen.
func (t *transaction) PrepareContext(context.Context, string) (*sql.Stmt, error) {
	return nil, errors.New("a transaction takes no prepared statement")
}

func (t *transaction) Commit() error {
	if err := t.usable(); err != nil {
		return err
	}
	err := t.tx.Commit()
	t.endIfFailed(err)
	return err
}

func (t *transaction) Rollback() error { return t.tx.Rollback() }

// Snapshot runs reads that all see the database at one moment.
func (db *DB) Snapshot(ctx context.Context, read func(tx *gorm.DB) error) error {
	options := &sql.TxOptions{ReadOnly: true}
	if db.Dialect == MySQL {
		options.Isolation = sql.LevelRepeatableRead
	}
	tx := db.WithContext(ctx).Begin(options)
	if tx.Error != nil {
		return tx.Error
	}
	defer tx.Rollback() // there is nothing to commit
	return read(tx)
}

// BeginWrite starts a transaction that others will queue behind. On MySQL it soon gives up
// waiting for a lock.
func (db *DB) BeginWrite(ctx context.Context) (*gorm.DB, error) {
	tx := db.impatient.WithContext(ctx).Begin()
	return tx, tx.Error
}

// TryLocks runs statements outside any transaction, with the short wait for a lock that
// [DB.BeginWrite] has. However many callers wait here, a connection stays free for that.
func (db *DB) TryLocks(ctx context.Context, try func(conn *gorm.DB) error) error {
	if err := db.lockTriers.Acquire(ctx, 1); err != nil {
		return err
	}
	defer db.lockTriers.Release(1)
	return try(db.impatient.WithContext(ctx))
}
