// Package interactions writes logs and Parquet files for the graph, and works out by brute force what they say.
package interactions

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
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
	return FileAt(t, filepath.Join(t.TempDir(), "part-0.parquet"), rows...)
}

// FileAt is [File] at a path, whose folders it creates.
func FileAt[T any](t testing.TB, path string, rows ...T) string {
	t.Helper()
	assert.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	err := parquet.WriteFile(path, rows, parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(700))
	assert.NoError(t, err)
	return path
}

// Counts returns the rows of all the files that `featreg graph count` has written to a folder, as sorted lines
// such as "2027-01-04 u1 click u2 3". The rows of one day, user, action and target are added up.
func Counts(t testing.TB, folder string) []string {
	t.Helper()
	type countRow struct {
		Row
		Action     string `parquet:"action"`
		TargetType string `parquet:"target_type"`
	}
	sums := map[string]int64{}
	for _, path := range assert.Must(filepath.Glob(filepath.Join(folder, "date=*", "*.parquet")))(t) {
		date := strings.TrimPrefix(filepath.Base(filepath.Dir(path)), "date=")
		for _, row := range assert.Must(parquet.ReadFile[countRow](path))(t) {
			target := strings.TrimPrefix(row.TargetType+":"+row.Target, ":")
			sums[strings.Join([]string{date, row.User, row.Action, target}, " ")] += row.Count
		}
	}
	return linesOf(sums)
}

func linesOf(sums map[string]int64) []string {
	var lines []string
	for name, sum := range sums {
		lines = append(lines, name+" "+strconv.FormatInt(sum, 10))
	}
	slices.Sort(lines)
	return lines
}
