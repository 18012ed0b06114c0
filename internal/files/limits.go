package files

import "github.com/featreg/featreg/models"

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

// count adds values and bytes to those that have been read. Aliases, shared strings and zip all let
// a small file stand for a huge one, so the files' own size does not bound them.
func (r *reader) count(values, size int) {
	r.valueCount += values
	r.expandedBytes += size
	switch {
	case r.valueCount > maxValues:
		r.exceed(tooManyValues())
	case r.expandedBytes > maxExpandedBytes:
		r.exceed(tooLargeExpanded())
	}
}

// keep is [reader.count] for values that stay in memory.
func (r *reader) keep(values, size int) {
	r.count(values, size)
	r.reserveText(size)
	r.reserve(values * valueBytes)
}

func tooManyValues() error {
	return models.Refuse(models.TooLarge,
		"an import can have up to %s cells or values, counting each use of a YAML alias; split it", maxValues)
}

func tooLargeExpanded() error {
	return models.Refuse(models.TooLarge,
		"an import can have up to %s MiB once unzipped or with its YAML aliases written out; split it",
		maxExpandedBytes>>20)
}

// exceed ends the import because a limit was passed. The first such error is the one returned.
func (r *reader) exceed(err error) {
	if r.exceeded == nil {
		r.exceeded = err
	}
}
