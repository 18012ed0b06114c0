// Package files turns YAML, JSON, CSV and xlsx files into operations, and items
// into such files. It owns what a cell or a missing id means and which items
// pruning may delete. Whether the operations are valid is the registry's business.
//
// Reading has two steps. Each format's reader yields entries that remember their
// place in the file; then entries are matched with the catalog and become operations.
package files

import (
	"iter"
	"mime"
	"path"
	"strings"

	"github.com/featreg/featreg/models"
)

// Limits on one import, all its files together. docs/files.md lists them for users.
const (
	MaxBytes = 128 << 20
	MaxFiles = 10_000

	maxExpandedBytes = 512 << 20 // once unzipped, or with YAML aliases written out
	maxValues        = 8_000_000 // cells, or YAML keys and values
	maxColumns       = 1000
	maxFindings      = 1000
	// maxDepth leaves room for the levels around an item's JSON column.
	maxDepth = models.MaxConfigDepth + 4
)

// Catalog is the published state that files are written from or compared with.
type Catalog struct {
	// Registry tells this registry's exports from another's.
	Registry string
	Revision int64
	Schema   *models.Schema
	Site     models.Assumptions
	// Partial is set if All yields only some of the items, such as a search's results.
	Partial bool
	// Get returns an item, or nil.
	Get func(models.Ref) *models.Item
	// All yields a kind's items in order of id.
	All func(models.Kind) iter.Seq[*models.Item]
}

// FormatOf returns the format that a file's extension names.
func FormatOf(name string) (models.Format, bool) {
	switch extension := strings.ToLower(strings.TrimPrefix(path.Ext(name), ".")); extension {
	case "yaml", "yml":
		return models.YAML, true
	case "csv", "tsv":
		return models.CSV, true
	case "json", "xlsx":
		return models.Format(extension), true
	}
	return "", false
}

// MediaType returns the Content-Type of a format.
func MediaType(format models.Format) string {
	return map[models.Format]string{
		models.YAML:     "application/yaml",
		models.JSONFile: "application/json",
		models.CSV:      "text/csv; charset=utf-8",
		models.XLSX:     "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
	}[format]
}

// DownloadHeaders returns the Content-Type and Content-Disposition of an exported file.
func DownloadHeaders(name string) (mediaType, disposition string) {
	format, _ := FormatOf(name)
	return MediaType(format), mime.FormatMediaType("attachment", map[string]string{"filename": name})
}

// CheckSize refuses an import of too many files or bytes. Callers that are still
// receiving the files use it to stop early.
func CheckSize(files int, bytes int64) error {
	if files > MaxFiles {
		return models.Refuse(models.TooLarge, "an import can have up to %s files; split it", MaxFiles)
	}
	if bytes > MaxBytes {
		return models.Refuse(models.TooLarge, "an import can have up to %s MiB; split it", MaxBytes>>20)
	}
	return nil
}
