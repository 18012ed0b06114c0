package migrations

import (
	"errors"
	"io"

	migratedb "github.com/golang-migrate/migrate/v4/database"

	"github.com/featreg/featreg/internal/database"
)

// mysqlDriver makes a step that adds a column safe to run twice, since MySQL has no ADD COLUMN IF NOT EXISTS.
type mysqlDriver struct{ migratedb.Driver }

func (d mysqlDriver) Run(step io.Reader) error {
	err := d.Driver.Run(step)
	if failure, ok := errors.AsType[migratedb.Error](err); ok && database.IsDuplicateColumn(failure.OrigErr) {
		return nil
	}
	return err
}
