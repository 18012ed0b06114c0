package tables_test

import (
	"testing"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/tables"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func TestATableThatIsRebuiltDuringATransactionCountsAsAltered(t *testing.T) {
	server, registerSchema := testkit.Legacy(t)
	db := assert.Must(database.Open(t.Context(), server.URL))(t)
	defer db.Close()
	located := assert.Must(tables.At(db.Dialect, registerSchema))(t)
	site := assert.Must(located.Describe(db.WithContext(t.Context())))(t)

	tx := assert.Must(db.BeginWrite(t.Context()))(t)
	defer tx.Rollback()
	assert.Must(site.Read(tx, models.Datasource, []int64{1}))(t) // this fixes the moment that the transaction sees
	server.Exec(t, "ALTER TABLE t_feature_config ADD COLUMN note TEXT, ALGORITHM = COPY")

	_, err := site.LockUnaltered(tx, models.Feature, []int64{100001})
	assert.ErrorIs(t, err, tables.ErrAltered)
}
