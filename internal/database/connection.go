package database

import (
	"context"
	"database/sql/driver"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/go-sql-driver/mysql"
)

const (
	// primaryCheckInterval is how long a connection is trusted to still lead to the primary.
	primaryCheckInterval = time.Second
	// endTimeout is how long the end of a short transaction may go unanswered.
	endTimeout = 5 * time.Second
)

// primary is what a database's connections know together about its address. A switchover points
// the address at another server, but leaves open connections with the old one, which is read-only.
type primary struct {
	// opened counts connections. A new one may have reached a new server, so the others check theirs.
	opened atomic.Int64
	// reconnects counts the times that all connections had to be opened again.
	reconnects atomic.Int64
	// readOnly is what the latest check found.
	readOnly atomic.Bool
}

// noteCheck has all connections opened again if the server has become read-only, or a writable one has been found.
func (p *primary) noteCheck(readOnly bool) {
	if p.readOnly.Swap(readOnly) != readOnly {
		p.reconnects.Add(1)
	}
}

// Notice takes an error of the database. If it says that the server is no longer the one to
// use, all connections are opened again.
func (db *DB) Notice(err error) {
	refusedAsReadOnly := isMySQL(err, errReadOnlyOption, errReadOnlyTransaction, errReadOnlyMode)
	newlyReadOnly := refusedAsReadOnly && !db.primary.readOnly.Load()
	if newlyReadOnly || isMySQL(err, errNodeNotReady) {
		db.reconnect()
	}
}

// reconnect has each connection of both pools replaced before its next use.
func (db *DB) reconnect() { db.primary.reconnects.Add(1) }

// connector opens a [connection].
type connector struct {
	driver.Connector
	primary *primary
}

// driverConnection is what MySQL's driver implements.
type driverConnection interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.NamedValueChecker
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

// Connect implements [driver.Connector].
func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	reconnects := c.primary.reconnects.Load()
	opened, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	conn := &connection{driverConnection: opened.(driverConnection), primary: c.primary, reconnects: reconnects}
	if err := conn.check(ctx); err != nil {
		_ = conn.Close() // err says more
		return nil, fmt.Errorf("ask whether the server is read-only: %w", err)
	}
	conn.opened = c.primary.opened.Add(1)
	return conn, nil
}

// connection is the driver's, except that it leaves a server that is no longer the primary,
// and does not wait long for the end of a transaction.
type connection struct {
	driverConnection
	primary *primary
	// reconnects and opened are the primary's counts as this connection last saw them.
	reconnects, opened int64
	checkedAt          time.Time
	readOnly           bool
}

// ResetSession runs before each reuse. With [driver.ErrBadConn] the pool takes another connection.
func (c *connection) ResetSession(ctx context.Context) error {
	if c.reconnects != c.primary.reconnects.Load() {
		return driver.ErrBadConn
	}
	if err := c.driverConnection.ResetSession(ctx); err != nil {
		return err
	}
	checkIsDue := time.Since(c.checkedAt) >= primaryCheckInterval
	if c.readOnly {
		// It serves reads for a moment. Then another is opened, in case the address has moved on.
		if checkIsDue {
			return driver.ErrBadConn
		}
		return nil
	}
	if !checkIsDue && c.opened == c.primary.opened.Load() {
		return nil
	}
	if err := c.check(ctx); err != nil || c.readOnly {
		return driver.ErrBadConn
	}
	return nil
}

// check asks whether the server is read-only, and tells the other connections.
func (c *connection) check(ctx context.Context) error {
	c.opened = c.primary.opened.Load()
	readOnly, err := c.isReadOnly(ctx)
	if err != nil {
		return err
	}
	c.readOnly = readOnly
	c.checkedAt = time.Now()
	c.primary.noteCheck(readOnly)
	return nil
}

func (c *connection) isReadOnly(ctx context.Context) (bool, error) {
	// Some versions give a number and some a word.
	const query = "SELECT CONCAT(@@read_only) NOT IN ('0', 'OFF') OR CONCAT(@@innodb_read_only) NOT IN ('0', 'OFF')"
	rows, err := c.QueryContext(ctx, query, nil)
	if err != nil {
		return false, err
	}
	defer rows.Close()
	answer := make([]driver.Value, 1)
	if err := rows.Next(answer); err != nil {
		return false, err
	}
	return answer[0] == int64(1), nil
}

// BeginTx implements [driver.ConnBeginTx].
func (c *connection) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	if _, err := c.driverConnection.BeginTx(ctx, options); err != nil {
		return nil, err
	}
	return timedTx{conn: c, began: time.Now()}, nil
}

// timedTx stands in for the driver's transaction, whose commit and rollback no context can end.
type timedTx struct {
	conn  *connection
	began time.Time
}

func (t timedTx) Commit() error   { return t.end("COMMIT") }
func (t timedTx) Rollback() error { return t.end("ROLLBACK") }

func (t timedTx) end(statement string) error {
	// A long transaction, such as a restore, may take as long again to commit.
	patience := max(endTimeout, time.Since(t.began))
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_, err := t.conn.ExecContext(ctx, statement, nil)
	if err != nil && ctx.Err() != nil {
		_ = t.conn.Close() // so that it is never used with its transaction still open
		return fmt.Errorf("%s was not answered in %v: %w", statement, patience.Round(time.Second), mysql.ErrInvalidConn)
	}
	return err
}
