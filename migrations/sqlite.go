package migrations

import (
	"database/sql"
	"errors"
	"io"

	migratedb "github.com/golang-migrate/migrate/v4/database"
	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
)

// sqliteDriver runs all steps in its caller's transaction, so that a crash leaves none
// of them done. golang-migrate's own driver commits each step apart from its version.
type sqliteDriver struct {
	migratedb.Driver // Open, Close and Drop are never called
	tx               *gorm.DB
}

func (sqliteDriver) Lock() error   { return nil }
func (sqliteDriver) Unlock() error { return nil }

func (d sqliteDriver) Run(step io.Reader) error {
	statements, err := io.ReadAll(step)
	if err != nil {
		return err
	}
	return database.Exec(d.tx, string(statements))
}

func (d sqliteDriver) SetVersion(version int, dirty bool) error {
	if err := database.Exec(d.tx, "DELETE FROM "+VersionTable); err != nil {
		return err
	}
	return database.Exec(d.tx, "INSERT INTO "+VersionTable+" (version, dirty) VALUES (?, ?)", version, dirty)
}

func (d sqliteDriver) Version() (version int, dirty bool, err error) {
	err = d.tx.Raw("SELECT version, dirty FROM "+VersionTable).Row().Scan(&version, &dirty)
	if errors.Is(err, sql.ErrNoRows) {
		return migratedb.NilVersion, false, nil
	}
	return version, dirty, err
}
