package backup

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/migrations"
)

// Target is where a backup is restored to. It must hold no registry.
type Target struct {
	DatabaseURL    string
	RegisterSchema string
	// KeepTables leaves the three tables as they are, and restores only featreg's own.
	KeepTables bool
}

// Restore fills a database from a backup, or from a SQLite database of featreg's, which
// it only reads. It restores all rows or none, and leaves timed work and notifications on hold.
func Restore(ctx context.Context, path string, target Target) error {
	original, err := openExisting(ctx, "sqlite:"+path)
	if err != nil {
		return err
	}
	defer original.Close()
	db, err := database.Open(ctx, target.DatabaseURL)
	if err != nil {
		return err
	}
	defer db.Close()
	if db.Dialect == database.SQLite {
		return restoreFile(ctx, original, db, target)
	}
	return withScratch("", func(scratch string) error {
		if err := prepareCopy(ctx, original, scratch); err != nil {
			return err
		}
		file, err := database.Open(ctx, "sqlite:"+scratch)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := migrations.Up(ctx, db); err != nil {
			return err
		}
		if err := store.UseTimeZone(db, file.WithContext(ctx)); err != nil {
			return err
		}
		return restoreMySQL(db.WithContext(ctx), file.WithContext(ctx), target)
	})
}

// prepareCopy makes the copy of a backup that is restored. It is migrated, since the backup may be an
// older featreg's. It also has the hold, so the target never has the backup's rows without that.
func prepareCopy(ctx context.Context, original *database.DB, path string) (err error) {
	if err := vacuumInto(ctx, original, path); err != nil {
		return err
	}
	file, err := database.Open(ctx, "sqlite:"+path)
	if err != nil {
		return err
	}
	// Closing moves the write-ahead log into the file, so its failure counts.
	defer func() { err = errors.Join(err, file.Close()) }()
	if err := migrations.Up(ctx, file); err != nil {
		return fmt.Errorf("%s: %w", original.Location, err)
	}
	if err := store.HoldRestored(file.WithContext(ctx), database.MillisOf(time.Now())); err != nil {
		return fmt.Errorf("put timed work and notifications on hold: %w", err)
	}
	return nil
}

func restoreFile(ctx context.Context, original, db *database.DB, target Target) error {
	if target.KeepTables || target.RegisterSchema != "" {
		return errors.New("--keep-tables and --register-schema need a MySQL database")
	}
	used, err := database.HasRows(db.WithContext(ctx), "sqlite_master")
	if err != nil {
		return fmt.Errorf("read %s: %w", db.Location, err)
	}
	if used {
		return fmt.Errorf("%s holds a database already; stop featreg and move it aside, or restore to another path",
			db.Location)
	}
	if err := db.Close(); err != nil {
		return err
	}
	return withScratch(filepath.Dir(db.Location), func(scratch string) error {
		if err := prepareCopy(ctx, original, scratch); err != nil {
			return err
		}
		return moveIntoPlace(scratch, db.Location)
	})
}

func restoreMySQL(db, file *gorm.DB, target Target) error {
	if target.KeepTables {
		return db.Transaction(func(tx *gorm.DB) error {
			return copyOwnTables(tx, file, target.RegisterSchema)
		})
	}
	source, err := describe(file, "")
	if err != nil {
		return err
	}
	definitions, err := definitionsIn(file)
	if err != nil {
		return err
	}
	// Copying checks this too, but by then tables would have been created, which cannot be rolled back.
	if err := requireUnused(db); err != nil {
		return err
	}
	created, err := createThreeTables(db, target.RegisterSchema, definitions)
	if err != nil {
		return err
	}
	return db.Transaction(func(tx *gorm.DB) error {
		if err := copyOwnTables(tx, file, target.RegisterSchema); err != nil {
			return err
		}
		return copyThreeTables(tx, created, file, source)
	})
}
