package database_test

import (
	"database/sql"
	"testing"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
)

func TestATransactionRefusesStatementsAfterItsFirstError(t *testing.T) {
	failures := map[string]func(tx *gorm.DB) error{
		"a statement": func(tx *gorm.DB) error { return database.Exec(tx, "INSERT INTO numbers VALUES (1)") },
		"a query":     func(tx *gorm.DB) error { return tx.Raw("SELECT no_such FROM numbers").Scan(new(int)).Error },
		"a later row": func(tx *gorm.DB) error {
			const overflowing = "SELECT ABS(-9223372036854775806 - n) FROM numbers ORDER BY n"
			return database.Each(tx, overflowing, nil, func([]sql.RawBytes) error { return nil })
		},
	}
	testkit.EachDatabase(t, func(t *testing.T, server *testkit.Database) {
		server.Exec(t, "CREATE TABLE numbers (n BIGINT PRIMARY KEY); INSERT INTO numbers VALUES (1), (2)")
		db := assert.Must(database.Open(t.Context(), server.URL))(t)
		defer db.Close()
		for name, fail := range failures {
			err := db.WithContext(t.Context()).Transaction(func(tx *gorm.DB) error {
				assert.NoError(t, database.Exec(tx, "INSERT INTO numbers VALUES (3)"))
				assert.True(t, fail(tx) != nil, "%s did not fail", name)
				assert.ErrorContains(t, database.Exec(tx, "INSERT INTO numbers VALUES (4)"), "earlier statement")
				return nil
			})
			assert.ErrorContains(t, err, "earlier statement")
			var count int
			assert.NoError(t, server.SQL.QueryRowContext(t.Context(), "SELECT COUNT(*) FROM numbers").Scan(&count))
			assert.Equal(t, count, 2)
		}
	})
}
