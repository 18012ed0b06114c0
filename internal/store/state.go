package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/featreg/featreg/internal/database"
)

// State is the one row that every write locks and every replica polls. Its stamps are
// random, so a database restored from a backup never passes for the one that was lost.
type State struct {
	// Identity tells this registry from others, such as test from production.
	Identity     string
	Revision     int64
	ReleaseStamp string // the Stamp of the latest release
	AccessStamp  string // new whenever users, teams, tokens or endpoints change
	// TimetableStamp is new whenever a rollout, a freeze or the hold changes.
	TimetableStamp string `gorm:"column:delivery_stamp"`
	// Activity rises with every write.
	Activity       int64
	RegisterSchema string
	// Audit is the end of the audit log, by which a log that was cut short is noticed.
	Audit Anchor `gorm:"embedded;embeddedPrefix:audit_"`
}

// NewStamp returns a value that no other release or state has.
func NewStamp() string { return rand.Text() }

// The WHERE clause matters: without it MySQL 5.7 locks a gap too, and deadlocks.
const selectState = `SELECT identity, revision, release_stamp, access_stamp, delivery_stamp, activity,
		register_schema, audit_id, audit_hash
	FROM featreg_state WHERE id = 1`

func scanState(row *sql.Row) (State, error) {
	var s State
	err := row.Scan(&s.Identity, &s.Revision, &s.ReleaseStamp, &s.AccessStamp, &s.TimetableStamp, &s.Activity,
		&s.RegisterSchema, &s.Audit.ID, &s.Audit.Hash)
	if err != nil {
		return State{}, fmt.Errorf("read the registry's state: %w", err)
	}
	return s, nil
}

// Probe reads the state for every request, so it is prepared once and goes around gorm.
type Probe struct{ statement *sql.Stmt }

// NewProbe prepares a probe, which lasts as long as the pool.
func NewProbe(ctx context.Context, pool *sql.DB) (Probe, error) {
	statement, err := pool.PrepareContext(ctx, selectState)
	if err != nil {
		return Probe{}, fmt.Errorf("prepare to read the registry's state: %w", err)
	}
	return Probe{statement: statement}, nil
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
	const update = `UPDATE featreg_state SET revision = ?, release_stamp = ?, access_stamp = ?, delivery_stamp = ?,
			activity = ?, register_schema = ?, audit_id = ?, audit_hash = ?
		WHERE id = 1`
	err := database.Exec(tx, update, s.Revision, s.ReleaseStamp, s.AccessStamp, s.TimetableStamp,
		s.Activity, s.RegisterSchema, s.Audit.ID, s.Audit.Hash)
	if err != nil {
		return fmt.Errorf("save the registry's state: %w", err)
	}
	return nil
}

// ensureState gives a new database its state row.
func ensureState(db *gorm.DB) error {
	if _, err := ReadState(db.Statement.Context, db.Statement.ConnPool); !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	row := struct {
		ID int
		State
	}{ID: 1, State: State{Identity: NewStamp(), AccessStamp: NewStamp()}}
	// Another replica may be starting too, and the first row stays.
	if err := db.Table("featreg_state").Clauses(clause.OnConflict{DoNothing: true}).Create(&row).Error; err != nil {
		return fmt.Errorf("create the registry's state: %w", err)
	}
	return nil
}
