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
	"github.com/golang-migrate/migrate/v4/database/sqlite"
	"github.com/golang-migrate/migrate/v4/source"
	"github.com/golang-migrate/migrate/v4/source/iofs"

	"github.com/featreg/featreg/internal/database"
)

//go:embed mysql/*.sql sqlite/*.sql
var files embed.FS

// versionTable has a name of its own, because the schema may hold another tool's.
const versionTable = "featreg_migrations"

// Up brings the database to this binary's version. If it is there already, Up only
// reads, so an account that cannot run DDL will do.
func Up(ctx context.Context, db *database.DB) error {
	steps, err := iofs.New(files, string(db.Dialect))
	if err != nil {
		return err
	}
	latest, err := latestVersion(steps)
	if err != nil {
		return err
	}
	var version uint
	var dirty bool
	// An error here is most likely a missing table. Any other will come up again below.
	if db.SQL.QueryRowContext(ctx, "SELECT version, dirty FROM "+versionTable).Scan(&version, &dirty) == nil {
		if version > latest {
			return fmt.Errorf("the database was migrated by a newer featreg (to version %d; this one knows %d): upgrade this binary", version, latest)
		}
		if version == latest && !dirty {
			return nil
		}
	}
	if err := run(db, steps); err != nil {
		return fmt.Errorf("migrate featreg's tables (if this account cannot run DDL, run `featreg migrate` with one that can): %w", err)
	}
	return nil
}

func latestVersion(steps source.Driver) (uint, error) {
	version, err := steps.First()
	for err == nil {
		var next uint
		if next, err = steps.Next(version); errors.Is(err, fs.ErrNotExist) {
			return version, nil
		}
		version = next
	}
	return 0, err
}

func run(db *database.DB, steps source.Driver) (err error) {
	pool, err := db.NewPool() // closing the migrator closes its pool
	if err != nil {
		return err
	}
	driver, err := driverFor(db.Dialect, pool)
	if err != nil {
		return errors.Join(err, pool.Close())
	}
	defer func() { err = errors.Join(err, driver.Close()) }()
	migrator, err := migrate.NewWithInstance("iofs", steps, string(db.Dialect), driver)
	if err != nil {
		return err
	}
	err = migrator.Up()
	if dirty, ok := errors.AsType[migrate.ErrDirty](err); ok && db.Dialect == database.MySQL {
		err = resume(migrator, steps, uint(dirty.Version)) //nolint:gosec // versions are small and positive
	}
	if errors.Is(err, migrate.ErrNoChange) {
		return nil
	}
	return err
}

// resume runs again the step that a crash or a missing privilege interrupted.
func resume(migrator *migrate.Migrate, steps source.Driver, interrupted uint) error {
	version := migratedb.NilVersion
	if previous, err := steps.Prev(interrupted); err == nil {
		version = int(previous) //nolint:gosec // versions are small
	}
	if err := migrator.Force(version); err != nil {
		return err
	}
	return migrator.Up()
}

func driverFor(dialect database.Dialect, pool *sql.DB) (migratedb.Driver, error) {
	if dialect == database.MySQL {
		return mysql.WithInstance(pool, &mysql.Config{MigrationsTable: versionTable})
	}
	return sqlite.WithInstance(pool, &sqlite.Config{MigrationsTable: versionTable})
}
