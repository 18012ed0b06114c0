package backup_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/backup"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestABackupOfEitherDatabaseRestoresToEither(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, source *testkit.Database) {
		original, open := inUse(t, source)
		token := original.Token(original.Viewer)
		path := backedUp(t, source)
		info := assert.Must(os.Stat(path))(t)
		assert.Equal(t, info.Mode().Perm(), 0o600)
		written := contents(t, filepath.Dir(path))
		testkit.EachDatabase(t, func(t *testing.T, target *testkit.Database) {
			assert.NoError(t, restore(t, path, target))
			if now := contents(t, filepath.Dir(path)); len(now) != 1 || now[0] != written[0] {
				t.Error("restoring changed the backup, or left files beside it")
			}
			sameRows(t, target, source, tableNames(t, source)...)

			restored := site.On(t, target, services.Config{})
			_, err := restored.ByToken(t.Context(), token, "")
			assert.NoError(t, err)
			restored.Shipped(open)
			restored.Published(site.Delete(models.Registration, 500231))
			if result := verified(t, restored); result.Releases != 4 {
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
			assert.NoError(t, err)
			names, err := rows.Columns()
			assert.NoError(t, err)
			assert.NoError(t, rows.Err())
			assert.NoError(t, rows.Close())
			all[table] = slices.Sorted(slices.Values(names))
		}
		return all
	}
	assert.Equal(t, columns(testkit.SQLite(t)), columns(testkit.MySQL(t)))
}

func TestMovingToMySQLTakesAlongATableThatItNeverHeardOf(t *testing.T) {
	source, target := testkit.SQLite(t), testkit.MySQL(t)
	inUse(t, source)
	const later = "CREATE TABLE featreg_later (note TEXT, body BLOB, share DOUBLE, done BOOLEAN, n BIGINT)"
	source.Exec(t, later)
	source.Exec(t, `INSERT INTO featreg_later VALUES
		('', x'', 0.1, 1, 9223372036854775807), (NULL, x'00ff27', NULL, 0, -1), ('007', NULL, 2, NULL, NULL)`)
	file := strings.TrimPrefix(source.URL, "sqlite:")

	assert.ErrorContains(t, restore(t, file, target), "featreg_later")
	if left := query(t, target, "SELECT id FROM featreg_audit"); left != nil {
		t.Fatal("a failed move left rows behind:", left)
	}
	target.Exec(t, later)
	assert.NoError(t, restore(t, file, target))
	sameRows(t, target, source, tableNames(t, source)...)
	verified(t, site.On(t, target, services.Config{}))
}

func TestHandMadeTablesComeBackWithTheirDefinitions(t *testing.T) {
	source, schema := testkit.Legacy(t)
	source.Exec(t, `ALTER TABLE t_feature_config
		ADD price DECIMAL(8,2) DEFAULT 1.50, ADD big BIGINT UNSIGNED DEFAULT 18446744073709551615,
		ADD flags BIT(8) DEFAULT b'101', ADD raw VARBINARY(4) DEFAULT x'ff00', ADD twice INT AS (source_id * 2) STORED`)
	site.On(t, source, services.Config{RegisterSchema: schema})
	path := backedUp(t, source)

	target, register := testkit.MySQL(t), testkit.MySQL(t)
	twoSchemas := backup.Target{DatabaseURL: target.URL, RegisterSchema: register.Schema}
	assert.NoError(t, backup.Restore(t.Context(), path, twoSchemas))
	sameRows(t, target, source, "t_feature_datasource", "t_feature_config")
	const showConfig = "SHOW CREATE TABLE t_feature_config"
	assert.Equal(t, query(t, target, showConfig), query(t, source, showConfig))
	restoredRegister := query(t, target, "SELECT * FROM "+register.Schema+".t_feature_register")
	assert.Equal(t, restoredRegister, query(t, source, "SELECT * FROM "+schema+".t_feature_register"))
	verified(t, site.On(t, target, services.Config{}))
}

func TestABackupTakenDuringPublishesIsOfOneMoment(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, source *testkit.Database) {
		s, _ := inUse(t, source)
		path := filepath.Join(t.TempDir(), "backup.db")
		outcome := make(chan error, 1)
		go func() { outcome <- backup.Write(t.Context(), source.URL, path) }()
		for id := int64(1); len(outcome) == 0; id++ {
			feature := fmt.Sprintf(`{"source_id": 12, "feature_config": {"field": "f%d"}}`, id)
			s.Published(site.Put(models.Feature, id, feature))
		}
		assert.NoError(t, <-outcome)
		verified(t, site.On(t, &testkit.Database{URL: "sqlite:" + path}, services.Config{}))
	})
}

func TestNothingIsOverwritten(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s, _ := inUse(t, db)
		path := backedUp(t, db)
		s.Person("newcomer")
		before := verified(t, s).End
		assert.ErrorContains(t, backup.Write(t.Context(), db.URL, path), "exists already")
		assert.ErrorContains(t, backup.Restore(t.Context(), path, backup.Target{DatabaseURL: db.URL}), "already")
		if after := verified(t, s).End; after != before {
			t.Fatal("the database changed")
		}
	})
}

func TestTablesThatHaveRowsAreKeptOnlyIfAsked(t *testing.T) {
	source, target := testkit.SQLite(t), testkit.MySQL(t)
	inUse(t, source)
	path := backedUp(t, source)
	assert.NoError(t, restore(t, path, target))
	for _, table := range tableNames(t, target) {
		if strings.HasPrefix(table, "featreg_") {
			target.Exec(t, "DELETE FROM "+table)
		}
	}
	assert.ErrorContains(t, restore(t, path, target), "--keep-tables")
	assert.NoError(t, backup.Restore(t.Context(), path, backup.Target{DatabaseURL: target.URL, KeepTables: true}))
	sameRows(t, target, source, tableNames(t, source)...)
}

func TestAWrongFileIsNamed(t *testing.T) {
	dir := t.TempDir()
	target := backup.Target{DatabaseURL: testkit.SQLite(t).URL}
	missing := filepath.Join(dir, "missing")
	text := filepath.Join(dir, "text")
	empty := filepath.Join(dir, "empty")
	assert.NoError(t, os.WriteFile(text, []byte(strings.Repeat("-- a SQL dump\n", 100)), 0o600))
	assert.NoError(t, os.WriteFile(empty, nil, 0o600))
	assert.ErrorContains(t, backup.Write(t.Context(), "sqlite:"+missing, filepath.Join(dir, "backup")), "no such file")
	assert.ErrorContains(t, backup.Restore(t.Context(), missing, target), "no such file")
	assert.ErrorContains(t, backup.Restore(t.Context(), text, target), "not a database")
	assert.ErrorContains(t, backup.Restore(t.Context(), empty, target), "not a database of featreg's")
}

// BenchmarkWholeRegistry times the commands that read everything, on SQLite and MySQL.
func BenchmarkWholeRegistry(b *testing.B) {
	for _, features := range []int{1000, 10_000} {
		s := site.New(b)
		s.Published(site.Many(features)...)
		b.Run(fmt.Sprint("verify/", features), func(b *testing.B) {
			for b.Loop() {
				_, err := s.Verify(b.Context(), state.Operator())
				assert.NoError(b, err)
			}
		})
		b.Run(fmt.Sprint("move-and-back-up/", features), func(b *testing.B) {
			for b.Loop() {
				onMySQL := testkit.MySQL(b)
				assert.NoError(b, restore(b, strings.TrimPrefix(s.DB.URL, "sqlite:"), onMySQL))
				assert.NoError(b, backup.Write(b.Context(), onMySQL.URL, filepath.Join(b.TempDir(), "backup.db")))
			}
		})
	}
}
