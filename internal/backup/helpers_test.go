package backup_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/backup"
	"github.com/featreg/featreg/internal/browse"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// query returns the rows of a query as sorted lines, in which NULL differs from any text.
func query(t *testing.T, db *testkit.Database, text string) []string {
	t.Helper()
	rows, err := db.SQL.QueryContext(t.Context(), text)
	assert.NoError(t, err)
	defer rows.Close()
	names, err := rows.Columns()
	assert.NoError(t, err)
	var lines []string
	for rows.Next() {
		cells := make([]sql.NullString, len(names))
		targets := make([]any, len(names))
		for i := range cells {
			targets[i] = &cells[i]
		}
		assert.NoError(t, rows.Scan(targets...))
		var line []string
		for i, cell := range cells {
			line = append(line, fmt.Sprintf("%s=%q/%t", names[i], cell.String, cell.Valid))
		}
		slices.Sort(line)
		lines = append(lines, strings.Join(line, " "))
	}
	assert.NoError(t, rows.Err())
	slices.Sort(lines)
	return lines
}

func tableNames(t *testing.T, db *testkit.Database) (names []string) {
	t.Helper()
	list := "SELECT name FROM sqlite_master WHERE type = 'table' " +
		"AND name NOT LIKE 'sqlite%' AND name <> 'backup_definitions'"
	if db.Schema != "" {
		list = "SELECT table_name AS name FROM information_schema.tables WHERE table_schema = DATABASE()"
	}
	for _, line := range query(t, db, list) {
		names = append(names, strings.Split(line, `"`)[1])
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "featreg_migrations" })
}

var timetableStamp = regexp.MustCompile(`delivery_stamp=\S+`)

// restoredRows leaves out what a restore sets on purpose: the hold, and the stamp by which replicas notice it.
func restoredRows(t *testing.T, db *testkit.Database, table string) []string {
	t.Helper()
	if table == "featreg_hold" {
		return nil
	}
	rows := query(t, db, "SELECT * FROM "+table)
	for i, row := range rows {
		rows[i] = timetableStamp.ReplaceAllString(row, "")
	}
	return rows
}

func sameRows(t *testing.T, got, want *testkit.Database, tables ...string) {
	t.Helper()
	for _, table := range tables {
		if got, want := restoredRows(t, got, table), restoredRows(t, want, table); !slices.Equal(got, want) {
			t.Errorf("%s holds\n%s\nwant\n%s", table, strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
	}
}

// verified fails the test unless the registry passes `featreg verify`.
func verified(t *testing.T, s *site.Site) browse.Verification {
	t.Helper()
	result, err := s.Verify(t.Context(), state.Operator())
	if err != nil || result.Faults > 0 {
		t.Fatal(err, result.Findings)
	}
	return result
}

func backedUp(t *testing.T, db *testkit.Database) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "backup.db")
	assert.NoError(t, backup.Write(t.Context(), db.URL, path))
	return path
}

func contents(t *testing.T, dir string) (files []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	assert.NoError(t, err)
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		assert.NoError(t, err)
		files = append(files, string(data))
	}
	return files
}

// inUse starts a registry that has published awkward values, and has a change still open.
func inUse(t *testing.T, db *testkit.Database) (s *site.Site, open *models.ChangeDetail) {
	s = site.On(t, db, services.Config{})
	s.Published(site.Clicks()...)
	const oddKeys = `{"key_prefix": " U_🙂'\\ ", "key_suffix": null, "map_func": ""}`
	const oddConfig = `{"source_config": {"clientId": "c", "bid": 127525757991925097, "password": "example"}}`
	s.Published(site.Put(models.Registration, 500231, oddKeys), site.Put(models.Datasource, 12, oddConfig))
	return s, s.Proposed(site.Put(models.Feature, 100231, `{"description": "近7天点击"}`))
}

// restore restores a backup with no options.
func restore(t testing.TB, path string, target *testkit.Database) error {
	return backup.Restore(t.Context(), path, backup.Target{DatabaseURL: target.URL})
}
