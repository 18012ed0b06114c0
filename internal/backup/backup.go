// Package backup copies a whole registry, with its history, to a file and back.
//
// A backup is itself a SQLite database of featreg's, whichever database it came from.
// So moving from SQLite to MySQL is a restore of the SQLite file.
package backup

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/internal/tables"
	"github.com/featreg/featreg/migrations"
	"github.com/featreg/featreg/models"
)

// definition is how MySQL defined one of the three tables. Only a backup has these.
type definition struct {
	Kind models.Kind
	Text string
}

const definitionsTable = "backup_definitions"

// Write saves the database, as it is at one moment, in a new file. Replicas may keep running.
func Write(ctx context.Context, databaseURL, path string) error {
	source, err := openExisting(ctx, databaseURL)
	if err != nil {
		return err
	}
	defer source.Close()
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s exists already; a backup never overwrites a file", path)
	}
	// The file gets its name last, so that half a backup never passes for a whole one.
	return withScratch(filepath.Dir(path), func(scratch string) error {
		if source.Dialect == database.SQLite {
			err = vacuumInto(ctx, source, scratch)
		} else {
			err = dumpMySQL(ctx, source, scratch)
		}
		if err != nil {
			return err
		}
		return publish(scratch, path)
	})
}

// openExisting opens a database that featreg has used, without migrating it.
func openExisting(ctx context.Context, databaseURL string) (db *database.DB, err error) {
	if path, isFile := strings.CutPrefix(databaseURL, "sqlite:"); isFile {
		db, err = database.ReadFile(ctx, path)
	} else {
		db, err = database.Open(ctx, databaseURL)
	}
	if err != nil {
		return nil, err
	}
	if _, err := database.HasRows(db.WithContext(ctx), stateTable); err != nil {
		return nil, errors.Join(fmt.Errorf("%s is not a database of featreg's: %w", db.Location, err), db.Close())
	}
	return db, nil
}

// withScratch lends out an empty SQLite file, in a private directory under dir.
func withScratch(dir string, work func(path string) error) error {
	private, err := os.MkdirTemp(dir, ".featreg-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(private)
	path := filepath.Join(private, "featreg.db")
	if err := database.CreateFile(path); err != nil {
		return err
	}
	return work(path)
}

// publish flushes a finished file to disk, which VACUUM INTO need not, and moves it into place.
func publish(scratch, path string) error {
	file, err := os.OpenFile(scratch, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(scratch, path)
}

func vacuumInto(ctx context.Context, source *database.DB, path string) error {
	return database.Exec(source.WithContext(ctx), "VACUUM INTO ?", path)
}

func dumpMySQL(ctx context.Context, source *database.DB, path string) (err error) {
	if err := migrations.RequireCurrent(ctx, source); err != nil {
		return err
	}
	if err := store.UseTimeZone(source, source.WithContext(ctx)); err != nil {
		return err
	}
	file, err := database.Open(ctx, "sqlite:"+path)
	if err != nil {
		return err
	}
	file.SQL.SetMaxOpenConns(1) // leaving WAL mode needs the only connection
	defer func() {
		// Without a write-ahead log it is one file, which can be read where nothing can be written.
		err = errors.Join(err, database.Exec(file.WithContext(ctx), "PRAGMA journal_mode = DELETE"), file.Close())
	}()
	if err := migrations.Up(ctx, file); err != nil {
		return err
	}
	return source.Snapshot(ctx, func(from *gorm.DB) error {
		return file.WithContext(ctx).Transaction(func(to *gorm.DB) error {
			// The file has no schemas, and a restore must not reach into the old one unasked.
			if err := copyOwnTables(to, from, ""); err != nil {
				return err
			}
			return dumpThreeTables(to, from)
		})
	})
}

func dumpThreeTables(to, from *gorm.DB) error {
	state, err := store.ReadState(from.Statement.Context, from.Statement.ConnPool)
	if err != nil {
		return err
	}
	source, err := describe(from, state.RegisterSchema)
	if err != nil {
		return err
	}
	if err := database.Exec(to, "CREATE TABLE "+definitionsTable+" (kind TEXT NOT NULL, text TEXT NOT NULL)"); err != nil {
		return err
	}
	standIns := map[models.Kind]string{}
	for _, kind := range models.Kinds() {
		text, err := source.Definition(from, kind)
		if err != nil {
			return err
		}
		if err := to.Table(definitionsTable).Create(&definition{kind, text}).Error; err != nil {
			return err
		}
		standIns[kind] = source.StandIn(kind)
	}
	target, err := createThreeTables(to, "", standIns)
	if err != nil {
		return err
	}
	return copyThreeTables(to, target, from, source)
}

// definitionsIn returns none for a database that never was on MySQL.
func definitionsIn(file *gorm.DB) (map[models.Kind]string, error) {
	definitions := map[models.Kind]string{}
	if !file.Migrator().HasTable(definitionsTable) {
		return definitions, nil
	}
	return definitions, database.Each(file, "SELECT kind, text FROM "+definitionsTable, nil, func(row []sql.RawBytes) error {
		definitions[models.Kind(row[0])] = string(row[1])
		return nil
	})
}

func describe(tx *gorm.DB, registerSchema string) (*tables.Tables, error) {
	located, err := tables.At(database.Dialect(tx.Name()), registerSchema)
	if err != nil {
		return nil, err
	}
	return located.Describe(tx)
}
