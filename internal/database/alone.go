package database

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"gorm.io/gorm"
)

// aloneTimeout is how long to wait for another process's DDL.
const aloneTimeout = 10 * time.Minute

// Alone runs DDL while every other process that calls it on this database waits.
// On SQLite that is one transaction. MySQL has none for DDL, so there it is one
// connection that holds a named lock, which the server frees if the process dies.
func (db *DB) Alone(ctx context.Context, work func(tx *gorm.DB) error) error {
	if db.Dialect == SQLite {
		return db.WithContext(ctx).Transaction(work)
	}
	// Lock names are shared by a whole server, and have at most 64 characters.
	lock := fmt.Sprintf("featreg:%.16x", sha256.Sum256([]byte(db.Location)))
	return db.WithContext(ctx).Connection(func(tx *gorm.DB) error {
		if err := takeNamedLock(tx, lock); err != nil {
			return err
		}
		err := work(tx.Session(&gorm.Session{}))
		return errors.Join(err, Exec(tx.WithContext(context.WithoutCancel(ctx)), "DO RELEASE_LOCK(?)", lock))
	})
}

// takeNamedLock waits a second at a time, since a connection that is silent for long is given up.
func takeNamedLock(conn *gorm.DB, name string) error {
	deadline := time.Now().Add(aloneTimeout)
	for time.Now().Before(deadline) {
		var taken bool
		row := conn.Statement.ConnPool.QueryRowContext(conn.Statement.Context, "SELECT GET_LOCK(?, 1)", name)
		if err := row.Scan(&taken); err != nil {
			return fmt.Errorf("take the lock for migrating: %w", err)
		}
		if taken {
			return nil
		}
	}
	return fmt.Errorf("another featreg has been migrating this database for %v", aloneTimeout)
}
