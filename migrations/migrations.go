// Package migrations creates and upgrades featreg's own tables, whose names start
// with featreg_. The three tables that routers read are not among them.
//
// MySQL cannot roll back DDL, so each of its files holds one statement that is safe
// to run twice. Times are stored as Unix milliseconds, so no time zone can shift them.
package migrations

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/golang-migrate/migrate/v4"
	migratedb "github.com/golang-migrate/migrate/v4/database"
	"github.com/golang-migrate/migrate/v4/database/mysql"
	"github.com/golang-migrate/migrate/v4/source"
	"github.com/golang-migrate/migrate/v4/source/iofs"
	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
)

//go:embed mysql/*.sql sqlite/*.sql
var files embed.FS

// VersionTable has a name of its own, because the schema may hold another tool's.
const VersionTable = "featreg_migrations"

// Up brings the database to this binary's version. If it is there already, Up only
// reads, so an account that cannot run DDL will do.
func Up(ctx context.Context, db *database.DB) error {
	if err := RequireCurrent(ctx, db); !errors.Is(err, errBehind) {
		return err
	}
	if err := db.Alone(ctx, run); err != nil {
		return fmt.Errorf("migrate featreg's tables "+
			"(if this account cannot run DDL, run `featreg migrate` with one that can): %w", err)
	}
	return nil
}

var errBehind = errors.New("the database is at an older version than this featreg: " +
	"use the binary that serves it, or run `featreg migrate`")

// RequireCurrent returns an error unless the database is at this binary's version.
func RequireCurrent(ctx context.Context, db *database.DB) error {
	steps, err := iofs.New(files, string(db.Dialect))
	if err != nil {
		return fmt.Errorf("read the migrations: %w", err)
	}
	latest, err := latestVersion(steps)
	if err != nil {
		return fmt.Errorf("find the latest migration: %w", err)
	}
	var version uint
	var dirty bool
	// An error here is most likely a missing table. Any other will come up again in migrating.
	err = db.SQL.QueryRowContext(ctx, "SELECT version, dirty FROM "+VersionTable).Scan(&version, &dirty)
	switch {
	case version > latest:
		return fmt.Errorf("the database was migrated by a newer featreg (to version %d; this one knows %d): "+
			"upgrade this binary", version, latest)
	case err != nil || version < latest || dirty:
		return errBehind
	}
	return nil
}

func latestVersion(steps source.Driver) (uint, error) {
	version, err := steps.First()
	if err != nil {
		return 0, err
	}
	for {
		next, err := steps.Next(version)
		if errors.Is(err, fs.ErrNotExist) {
			return version, nil
		}
		if err != nil {
			return 0, err
		}
		version = next
	}
}

// run migrates on tx, whose lock keeps other processes waiting. golang-migrate's own lock
// gives up after ten seconds on MySQL, and does not reach other processes on SQLite.
func run(tx *gorm.DB) error {
	steps, err := iofs.New(files, tx.Name())
	if err != nil {
		return fmt.Errorf("read the migrations: %w", err)
	}
	driver, err := driverFor(tx)
	if err != nil {
		return fmt.Errorf("prepare %s: %w", VersionTable, err)
	}
	migrator, err := migrate.NewWithInstance("iofs", steps, tx.Name(), driver)
	if err != nil {
		return fmt.Errorf("start migrating: %w", err)
	}
	err = migrator.Up()
	if dirty, ok := errors.AsType[migrate.ErrDirty](err); ok {
		err = resume(migrator, steps, uint(dirty.Version)) // versions are small and positive
	}
	if errors.Is(err, migrate.ErrNoChange) {
		return nil
	}
	if failure, ok := errors.AsType[migratedb.Error](err); ok {
		return failure.OrigErr // the outer error would print the whole statement
	}
	return err
}

// resume runs again the step that a crash or a missing privilege interrupted.
func resume(migrator *migrate.Migrate, steps source.Driver, interrupted uint) error {
	version := migratedb.NilVersion
	if previous, err := steps.Prev(interrupted); err == nil {
		version = int(previous) // versions are small
	}
	if err := migrator.Force(version); err != nil {
		return fmt.Errorf("go back to before the interrupted step %d: %w", interrupted, err)
	}
	return migrator.Up()
}

func driverFor(tx *gorm.DB) (migratedb.Driver, error) {
	if conn, isMySQL := tx.Statement.ConnPool.(*sql.Conn); isMySQL {
		config := &mysql.Config{MigrationsTable: VersionTable, NoLock: true}
		driver, err := mysql.WithConnection(tx.Statement.Context, conn, config)
		return mysqlDriver{Driver: driver}, err
	}
	const create = "CREATE TABLE IF NOT EXISTS " + VersionTable + " (version INTEGER NOT NULL, dirty BOOLEAN NOT NULL)"
	if err := database.Exec(tx, create); err != nil {
		return nil, err
	}
	return sqliteDriver{tx: tx}, nil
}
