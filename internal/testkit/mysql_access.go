package testkit

import (
	"context"
	"crypto/rand"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
)

// AddAccount makes a MySQL account that has every right on the schema and none on the server.
// It returns the account's name.
func (d *Database) AddAccount(t testing.TB, password string) string {
	t.Helper()
	name := "featreg_" + strings.ToLower(rand.Text()[:12])
	quoted := "'" + strings.NewReplacer(`\`, `\\`, "'", "''").Replace(password) + "'"
	// The server may take a loopback client for localhost, where it has an anonymous account.
	for _, account := range []string{name + "@'%'", name + "@'localhost'"} {
		d.Exec(t, "CREATE USER "+account+" IDENTIFIED BY "+quoted)
		d.Exec(t, "GRANT ALL ON "+d.Schema+".* TO "+account)
		t.Cleanup(func() {
			_, err := d.SQL.ExecContext(context.Background(), "DROP USER "+account)
			assert.NoError(t, err)
		})
	}
	return name
}
