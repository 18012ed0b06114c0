package database

import "github.com/featreg/featreg/models"

// RefuseEngine is the refusal of a MySQL table whose engine cannot roll back.
func RefuseEngine(table, engine string) error {
	return models.Refuse(models.Unavailable,
		"%s uses the %s engine, which has no transactions, so a publish could be left half done. Run: ALTER TABLE %s ENGINE = InnoDB",
		table, engine, table)
}
