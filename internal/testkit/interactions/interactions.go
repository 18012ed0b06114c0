// Package interactions writes Parquet files for the graph loader.
package interactions

import (
	"path/filepath"
	"strconv"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/featreg/featreg/internal/testkit/assert"
)

// Row has the required columns.
type Row struct {
	User   string `parquet:"user_id"`
	Target string `parquet:"target_id"`
	Count  int64  `parquet:"interaction_count"`
}

// Many returns n different rows, whose counts go round from least to most.
func Many(n, least, most int) []Row {
	rows := make([]Row, n)
	for i := range rows {
		rows[i] = Row{
			User:   "u" + strconv.Itoa(i),
			Target: "u" + strconv.Itoa(i%7),
			Count:  int64(least + i%(most-least+1)),
		}
	}
	return rows
}

// File writes rows in several compressed row groups, as Hadoop does, and returns the path.
func File[T any](t testing.TB, rows ...T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "part-0.parquet")
	err := parquet.WriteFile(path, rows, parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(700))
	assert.NoError(t, err)
	return path
}
