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
	// endTimeout is how long the end of a transaction may go unanswered, where giving up is safe.
	endTimeout = 5 * time.Second
)

// primary is what a database's connections know together about its address. A switchover points
// the address at another server, but leaves open connections with the old one, which is read-only.
type primary struct {
	// opened counts connections. A new one may have reached a new server, so the others check theirs.
	opened atomic.Int64
	// departures counts the times that a server was found unfit. Connections from before are closed.
	departures atomic.Int64
}

// Notice takes an error of the database. If it says that the server is no longer the one to
// use, all connections are opened again.
func (db *DB) Notice(err error) {
	if isMySQL(err, errNodeNotReady, errReadOnlyOption, errReadOnlyTransaction, errReadOnlyMode) {
		db.reconnect()
	}
}

// reconnect has each connection of both pools replaced before its next use.
func (db *DB) reconnect() { db.primary.departures.Add(1) }

// connector opens a [connection].
type connector struct {
	driver.Connector
	primary *primary
	// impatient connections give up on a commit after endTimeout.
	impatient bool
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

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	departures := c.primary.departures.Load()
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	opened := c.primary.opened.Add(1)
	return &connection{
		driverConnection: conn.(driverConnection),
		primary:          c.primary,
		impatient:        c.impatient,
		departures:       departures,
		opened:           opened,
		checkedAt:        time.Now(),
	}, nil
}

// connection is the driver's, except that it leaves a server that is no longer the primary,
// and does not wait long for the end of a transaction.
type connection struct {
	driverConnection
	primary   *primary
	impatient bool
	// departures and opened are the primary's counts as this connection last saw them.
	departures, opened int64
	checkedAt          time.Time
}

// ResetSession runs before each reuse. With [driver.ErrBadConn] the pool takes another connection.
func (c *connection) ResetSession(ctx context.Context) error {
	if c.departures != c.primary.departures.Load() {
		return driver.ErrBadConn
	}
	if err := c.driverConnection.ResetSession(ctx); err != nil {
		return err
	}
	opened := c.primary.opened.Load()
	if opened == c.opened && time.Since(c.checkedAt) < primaryCheckInterval {
		return nil
	}
	readOnly, err := c.isReadOnly(ctx)
	if err != nil {
		return driver.ErrBadConn
	}
	if readOnly {
		c.primary.departures.Add(1)
		return driver.ErrBadConn
	}
	c.opened = opened
	c.checkedAt = time.Now()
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

func (c *connection) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	tx, err := c.driverConnection.BeginTx(ctx, options)
	if err != nil {
		return nil, err
	}
	if c.impatient || options.ReadOnly {
		return timedTx{conn: c}, nil
	}
	return tx, nil
}

// timedTx stands in for the driver's transaction, whose commit and rollback no context can end.
type timedTx struct{ conn *connection }

func (t timedTx) Commit() error   { return t.end("COMMIT") }
func (t timedTx) Rollback() error { return t.end("ROLLBACK") }

func (t timedTx) end(statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), endTimeout)
	defer cancel()
	_, err := t.conn.ExecContext(ctx, statement, nil)
	if err != nil && ctx.Err() != nil {
		_ = t.conn.Close() // so that it is never used with its transaction still open
		return fmt.Errorf("%s was not answered in %v: %w", statement, endTimeout, mysql.ErrInvalidConn)
	}
	return err
}
