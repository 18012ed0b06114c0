package backup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/featreg/featreg/internal/database"
)

// withScratch calls work with an empty SQLite file in a private directory under dir, and then removes that.
func withScratch(dir string, work func(path string) error) error {
	private, err := os.MkdirTemp(dir, ".featreg-")
	if err != nil {
		return fmt.Errorf("make a temporary directory: %w", err)
	}
	defer os.RemoveAll(private)
	path := filepath.Join(private, "featreg.db")
	if err := database.CreateFile(path); err != nil {
		return err
	}
	return work(path)
}

// moveIntoPlace flushes a finished file to disk, which VACUUM INTO does not promise, and gives it its name.
func moveIntoPlace(scratch, path string) error {
	file, err := os.OpenFile(scratch, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	syncErr := file.Sync()
	if err := errors.Join(syncErr, file.Close()); err != nil {
		return fmt.Errorf("flush the copy to disk: %w", err)
	}
	return os.Rename(scratch, path)
}

func vacuumInto(ctx context.Context, source *database.DB, path string) error {
	if err := database.Exec(source.WithContext(ctx), "VACUUM INTO ?", path); err != nil {
		return fmt.Errorf("copy %s: %w", source.Location, err)
	}
	return nil
}
