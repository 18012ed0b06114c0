// Package backup copies a whole registry, with its history, to a file and back.
//
// A backup is itself a SQLite database of featreg's, whichever database it came from.
// So moving from SQLite to MySQL is a restore of the SQLite file.
package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/featreg/featreg/internal/database"
)

// Write saves the database, as it is at one moment, in a new file. Replicas may keep running.
func Write(ctx context.Context, databaseURL, path string) error {
	source, err := openExisting(ctx, databaseURL)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := requireNoFile(path); err != nil {
		return err
	}
	// The file gets its name last, so that half a backup never passes for a whole one.
	return withScratch(filepath.Dir(path), func(scratch string) error {
		if err := dump(ctx, source, scratch); err != nil {
			return err
		}
		return moveIntoPlace(scratch, path)
	})
}

func requireNoFile(path string) error {
	_, err := os.Lstat(path)
	if err == nil {
		return fmt.Errorf("%s exists already; a backup never overwrites a file", path)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot write the backup there: %w", err)
	}
	return nil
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

func dump(ctx context.Context, source *database.DB, path string) error {
	if source.Dialect == database.SQLite {
		return vacuumInto(ctx, source, path)
	}
	return dumpMySQL(ctx, source, path)
}
