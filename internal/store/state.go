// Package store reads and writes featreg's own record of the registry: its state,
// changes, releases and audit log. It decides nothing; each function runs on the
// caller's transaction.
package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/featreg/featreg/internal/database"
)

// State is the one row that every write locks and every replica polls. Its stamps are
// random, so a database restored from a backup never passes for the one that was lost.
type State struct {
	// Identity tells this registry from others, such as test from production.
	Identity      string
	Revision      int64
	ReleaseStamp  string // that of the release with that revision
	AccessStamp   string // new whenever users, teams, tokens or endpoints change
	DeliveryStamp string // new whenever a canary, a schedule or a freeze window changes
	// Activity rises with every write.
	Activity       int64
	RegisterSchema string
	// Audit is the end of the audit log, by which a log that was cut short is noticed.
	Audit Anchor `gorm:"embedded;embeddedPrefix:audit_"`
}

// NewStamp returns a value that no other release or state has.
func NewStamp() string { return rand.Text() }

// The WHERE clause matters: without it MySQL 5.7 locks a gap too, and deadlocks.
const selectState = `SELECT identity, revision, release_stamp, access_stamp, delivery_stamp, activity, register_schema, audit_id, audit_hash
	FROM featreg_state WHERE id = 1`

func scanState(row *sql.Row) (s State, err error) {
	err = row.Scan(&s.Identity, &s.Revision, &s.ReleaseStamp, &s.AccessStamp, &s.DeliveryStamp, &s.Activity, &s.RegisterSchema, &s.Audit.ID, &s.Audit.Hash)
	return s, err
}

// Probe reads the state for every request, so it is prepared once and goes around gorm.
type Probe struct{ statement *sql.Stmt }

// NewProbe prepares a probe, which lasts as long as the pool.
func NewProbe(ctx context.Context, pool *sql.DB) (Probe, error) {
	statement, err := pool.PrepareContext(ctx, selectState)
	return Probe{statement}, err
}

// Read reads the state.
func (p Probe) Read(ctx context.Context) (State, error) {
	return scanState(p.statement.QueryRowContext(ctx))
}

// ReadState reads the state as a transaction sees it.
func ReadState(ctx context.Context, conn gorm.ConnPool) (State, error) {
	return scanState(conn.QueryRowContext(ctx, selectState))
}

// LockState reads the state, and keeps every other write waiting until tx ends.
func LockState(tx *gorm.DB) (State, error) {
	query := selectState
	if tx.Name() == string(database.MySQL) { // SQLite's write transaction is the lock
		query += " FOR UPDATE"
	}
	return scanState(tx.Statement.ConnPool.QueryRowContext(tx.Statement.Context, query))
}

// SaveState writes the locked state.
func SaveState(tx *gorm.DB, s State) error {
	return database.Exec(tx,
		`UPDATE featreg_state SET revision = ?, release_stamp = ?, access_stamp = ?, delivery_stamp = ?, activity = ?, register_schema = ?,
			audit_id = ?, audit_hash = ? WHERE id = 1`,
		s.Revision, s.ReleaseStamp, s.AccessStamp, s.DeliveryStamp, s.Activity, s.RegisterSchema, s.Audit.ID, s.Audit.Hash)
}

// EnsureState gives a new database its state row.
func EnsureState(db *gorm.DB) error {
	if _, err := ReadState(db.Statement.Context, db.Statement.ConnPool); !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	row := struct {
		ID int
		State
	}{1, State{Identity: NewStamp(), AccessStamp: NewStamp()}}
	return db.Table("featreg_state").Clauses(clause.OnConflict{DoNothing: true}).Create(&row).Error
}
