package backup_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/featreg/featreg/internal/backup"
	"github.com/featreg/featreg/internal/browse"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// query returns the rows of a query as sorted lines, in which NULL differs from any text.
func query(t *testing.T, db *testkit.Database, text string) []string {
	t.Helper()
	rows, err := db.SQL.QueryContext(t.Context(), text)
	site.Check(t, err)
	defer rows.Close()
	names, err := rows.Columns()
	site.Check(t, err)
	var lines []string
	for rows.Next() {
		cells, targets := make([]sql.NullString, len(names)), make([]any, len(names))
		for i := range cells {
			targets[i] = &cells[i]
		}
		site.Check(t, rows.Scan(targets...))
		var line []string
		for i, cell := range cells {
			line = append(line, fmt.Sprintf("%s=%q/%t", names[i], cell.String, cell.Valid))
		}
		slices.Sort(line)
		lines = append(lines, strings.Join(line, " "))
	}
	site.Check(t, rows.Err())
	slices.Sort(lines)
	return lines
}

func tableNames(t *testing.T, db *testkit.Database) (names []string) {
	t.Helper()
	list := "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name <> 'backup_definitions'"
	if db.Schema != "" {
		list = "SELECT table_name AS name FROM information_schema.tables WHERE table_schema = DATABASE()"
	}
	for _, line := range query(t, db, list) {
		names = append(names, strings.Split(line, `"`)[1])
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "featreg_migrations" })
}

var deliveryStamp = regexp.MustCompile(`delivery_stamp=\S+`)

// restoredRows leaves out what a restore sets on purpose: the hold, and the stamp by which replicas notice it.
func restoredRows(t *testing.T, db *testkit.Database, table string) []string {
	t.Helper()
	if table == "featreg_hold" {
		return nil
	}
	rows := query(t, db, "SELECT * FROM "+table)
	for i, row := range rows {
		rows[i] = deliveryStamp.ReplaceAllString(row, "")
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

func sound(t *testing.T, s *site.Site) browse.Verification {
	t.Helper()
	result, err := s.Verify(t.Context(), state.Operator())
	if err != nil || result.Faults > 0 {
		t.Fatal(err, result.Findings)
	}
	return result
}

func refused(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v, want an error that says %q", err, words)
	}
}

func backedUp(t *testing.T, db *testkit.Database) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "backup.db")
	site.Check(t, backup.Write(t.Context(), db.URL, path))
	return path
}

func contents(t *testing.T, dir string) (files []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	site.Check(t, err)
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		site.Check(t, err)
		files = append(files, string(data))
	}
	return files
}

func inUse(t *testing.T, db *testkit.Database) (s *site.Site, open *models.ChangeDetail) {
	t.Helper()
	s = site.On(t, db, services.Config{})
	s.Published(site.Clicks()...)
	s.Published(site.Put(models.Registration, 500231, `{"key_prefix": " U_🙂'\\ ", "key_suffix": null, "map_func": ""}`),
		site.Put(models.Datasource, 12, `{"source_config": {"clientId": "c", "bid": 127525757991925097, "password": "example"}}`))
	return s, s.Proposed(site.Put(models.Feature, 100231, `{"description": "近7天点击"}`))
}

func TestABackupOfEitherDatabaseRestoresToEither(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, source *testkit.Database) {
		original, open := inUse(t, source)
		token := original.Token(original.Viewer)
		path := backedUp(t, source)
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
			t.Fatal("the backup is not private:", info, err)
		}
		written := contents(t, filepath.Dir(path))
		testkit.EachDatabase(t, func(t *testing.T, target *testkit.Database) {
			site.Check(t, backup.Restore(t.Context(), path, backup.Target{DatabaseURL: target.URL}))
			if now := contents(t, filepath.Dir(path)); len(now) != 1 || now[0] != written[0] {
				t.Error("restoring changed the backup, or left files beside it")
			}
			sameRows(t, target, source, tableNames(t, source)...)

			restored := site.On(t, target, services.Config{})
			_, err := restored.ByToken(t.Context(), token, "")
			site.Check(t, err)
			restored.Shipped(open)
			restored.Published(site.Delete(models.Registration, 500231))
			if result := sound(t, restored); result.Releases != 4 {
				t.Fatalf("%+v", result)
			}
		})
	})
}

func TestBothDialectsHaveTheSameTablesAndColumns(t *testing.T) {
	columns := func(db *testkit.Database) map[string][]string {
		site.On(t, db, services.Config{})
		all := map[string][]string{}
		for _, table := range tableNames(t, db) {
			rows, err := db.SQL.QueryContext(t.Context(), "SELECT * FROM "+table+" LIMIT 0")
			site.Check(t, err)
			names, err := rows.Columns()
			site.Check(t, err)
			site.Check(t, rows.Err())
			site.Check(t, rows.Close())
			all[table] = slices.Sorted(slices.Values(names))
		}
		return all
	}
	if onSQLite, onMySQL := fmt.Sprint(columns(testkit.SQLite(t))), fmt.Sprint(columns(testkit.MySQL(t))); onSQLite != onMySQL {
		t.Fatalf("SQLite has\n%s\nMySQL has\n%s", onSQLite, onMySQL)
	}
}

func TestMovingToMySQLTakesAlongATableThatItNeverHeardOf(t *testing.T) {
	source, target := testkit.SQLite(t), testkit.MySQL(t)
	inUse(t, source)
	const later = "CREATE TABLE featreg_later (note TEXT, body BLOB, share DOUBLE, done BOOLEAN, n BIGINT)"
	source.Exec(t, later)
	source.Exec(t, `INSERT INTO featreg_later VALUES ('', x'', 0.1, 1, 9223372036854775807), (NULL, x'00ff27', NULL, 0, -1), ('007', NULL, 2, NULL, NULL)`)
	move := func() error {
		return backup.Restore(t.Context(), strings.TrimPrefix(source.URL, "sqlite:"), backup.Target{DatabaseURL: target.URL})
	}

	refused(t, move(), "featreg_later")
	if left := query(t, target, "SELECT id FROM featreg_audit"); left != nil {
		t.Fatal("a failed move left rows behind:", left)
	}
	target.Exec(t, later)
	site.Check(t, move())
	sameRows(t, target, source, tableNames(t, source)...)
	sound(t, site.On(t, target, services.Config{}))
}

func TestHandMadeTablesComeBackWithTheirDefinitions(t *testing.T) {
	source, schema := testkit.Legacy(t)
	source.Exec(t, `ALTER TABLE t_feature_config ADD price DECIMAL(8,2) DEFAULT 1.50, ADD big BIGINT UNSIGNED DEFAULT 18446744073709551615,
		ADD flags BIT(8) DEFAULT b'101', ADD raw VARBINARY(4) DEFAULT x'ff00', ADD twice INT AS (source_id * 2) STORED`)
	site.On(t, source, services.Config{RegisterSchema: schema})
	path := backedUp(t, source)

	target, register := testkit.MySQL(t), testkit.MySQL(t)
	site.Check(t, backup.Restore(t.Context(), path, backup.Target{DatabaseURL: target.URL, RegisterSchema: register.Schema}))
	sameRows(t, target, source, "t_feature_datasource", "t_feature_config")
	for _, pair := range [][2]string{
		{"SHOW CREATE TABLE t_feature_config", "SHOW CREATE TABLE t_feature_config"},
		{"SELECT * FROM " + register.Schema + ".t_feature_register", "SELECT * FROM " + schema + ".t_feature_register"},
	} {
		if got, want := query(t, target, pair[0]), query(t, source, pair[1]); !slices.Equal(got, want) {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
	sound(t, site.On(t, target, services.Config{}))
}

func TestABackupTakenDuringPublishesIsOfOneMoment(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, source *testkit.Database) {
		s, _ := inUse(t, source)
		path, done := filepath.Join(t.TempDir(), "backup.db"), make(chan struct{})
		var writing sync.WaitGroup
		var err error
		writing.Go(func() {
			defer close(done)
			err = backup.Write(t.Context(), source.URL, path)
		})
		for id, busy := int64(1), true; busy; id++ {
			select {
			case <-done:
				busy = false
			default:
				s.Published(site.Put(models.Feature, id, fmt.Sprintf(`{"source_id": 12, "feature_config": {"field": "f%d"}}`, id)))
			}
		}
		writing.Wait()
		site.Check(t, err)
		sound(t, site.On(t, &testkit.Database{URL: "sqlite:" + path}, services.Config{}))
	})
}

func TestNothingIsOverwritten(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s, _ := inUse(t, db)
		path := backedUp(t, db)
		s.Person("newcomer")
		before := sound(t, s).End
		refused(t, backup.Write(t.Context(), db.URL, path), "exists already")
		refused(t, backup.Restore(t.Context(), path, backup.Target{DatabaseURL: db.URL}), "already")
		if after := sound(t, s).End; after != before {
			t.Fatal("the database changed")
		}
	})
}

func TestTablesThatHaveRowsAreKeptOnlyIfAsked(t *testing.T) {
	source, target := testkit.SQLite(t), testkit.MySQL(t)
	inUse(t, source)
	path := backedUp(t, source)
	site.Check(t, backup.Restore(t.Context(), path, backup.Target{DatabaseURL: target.URL}))
	for _, table := range tableNames(t, target) {
		if strings.HasPrefix(table, "featreg_") {
			target.Exec(t, "DELETE FROM "+table)
		}
	}
	refused(t, backup.Restore(t.Context(), path, backup.Target{DatabaseURL: target.URL}), "--keep-tables")
	site.Check(t, backup.Restore(t.Context(), path, backup.Target{DatabaseURL: target.URL, KeepTables: true}))
	sameRows(t, target, source, tableNames(t, source)...)
}

func TestAWrongFileIsNamed(t *testing.T) {
	dir, target := t.TempDir(), backup.Target{DatabaseURL: testkit.SQLite(t).URL}
	missing, text, empty := filepath.Join(dir, "missing"), filepath.Join(dir, "text"), filepath.Join(dir, "empty")
	site.Check(t, os.WriteFile(text, []byte(strings.Repeat("-- a SQL dump\n", 100)), 0o600))
	site.Check(t, os.WriteFile(empty, nil, 0o600))
	refused(t, backup.Write(t.Context(), "sqlite:"+missing, filepath.Join(dir, "backup")), "no such file")
	refused(t, backup.Restore(t.Context(), missing, target), "no such file")
	refused(t, backup.Restore(t.Context(), text, target), "not a database")
	refused(t, backup.Restore(t.Context(), empty, target), "not a database of featreg's")
}

// BenchmarkWholeRegistry times the commands that read everything, on SQLite and MySQL.
func BenchmarkWholeRegistry(b *testing.B) {
	for _, features := range []int{1000, 10_000} {
		s := site.New(b)
		s.Published(site.Many(features)...)
		b.Run(fmt.Sprint("verify/", features), func(b *testing.B) {
			for b.Loop() {
				_, err := s.Verify(b.Context(), state.Operator())
				site.Check(b, err)
			}
		})
		b.Run(fmt.Sprint("move-and-back-up/", features), func(b *testing.B) {
			for b.Loop() {
				onMySQL := testkit.MySQL(b)
				site.Check(b, backup.Restore(b.Context(), strings.TrimPrefix(s.DB.URL, "sqlite:"), backup.Target{DatabaseURL: onMySQL.URL}))
				site.Check(b, backup.Write(b.Context(), onMySQL.URL, filepath.Join(b.TempDir(), "backup.db")))
			}
		})
	}
}
