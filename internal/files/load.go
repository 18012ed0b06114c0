package files

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/featreg/featreg/models"
)

// Load reads files, and every file of a known format in folders and below them.
// There it leaves out hidden files and folders, and Excel's lock files.
func Load(roots ...string) ([]models.File, error) {
	var paths []string
	for _, root := range roots {
		found, err := filesUnder(root)
		if err != nil {
			return nil, err
		}
		paths = append(paths, found...)
	}
	var loaded []models.File
	var size int64
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		size += info.Size()
		if err := CheckSize(len(paths), size); err != nil {
			return nil, err
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		loaded = append(loaded, models.File{Name: filepath.ToSlash(path), Data: data})
	}
	return loaded, nil
}

func filesUnder(root string) ([]string, error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, err // it names the path and the operation
	}
	if !info.IsDir() {
		return []string{root}, nil
	}
	var paths []string
	err = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		hidden := strings.HasPrefix(entry.Name(), ".") || strings.HasPrefix(entry.Name(), "~$")
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if _, known := FormatOf(path); known && !hidden && !entry.IsDir() {
			paths = append(paths, filepath.Join(root, path))
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("list the files in %s: %w", root, err)
	}
	if len(paths) == 0 {
		return nil, models.Refuse(models.Invalid, "%s holds no YAML, JSON, CSV or xlsx file", root)
	}
	return paths, nil
}
