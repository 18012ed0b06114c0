package store

import (
	"context"
	"database/sql"
	"fmt"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
)

// Prepare readies a migrated database for use.
func Prepare(ctx context.Context, db *database.DB) error {
	tx := db.WithContext(ctx)
	if db.Dialect == database.MySQL {
		if err := requireTransactions(tx); err != nil {
			return err
		}
		if err := UseTimeZone(db, tx); err != nil {
			return err
		}
	}
	return ensureState(tx)
}

// requireTransactions refuses one of featreg's own tables that has been given an engine that cannot
// roll back. The table of migrations has the server's default engine, and is in no transaction.
func requireTransactions(tx *gorm.DB) error {
	const query = `SELECT t.TABLE_NAME, t.ENGINE
		FROM information_schema.TABLES t JOIN information_schema.ENGINES e ON e.ENGINE = t.ENGINE
		WHERE t.TABLE_SCHEMA = DATABASE() AND t.TABLE_NAME LIKE 'featreg\_%' AND t.TABLE_NAME <> 'featreg_migrations'
			AND e.TRANSACTIONS <> 'YES'`
	var refusal error
	err := database.Each(tx, query, nil, func(row []sql.RawBytes) error {
		if refusal == nil {
			refusal = database.RefuseEngine(database.Quote(string(row[0])), string(row[1]))
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("read the engines of featreg's tables: %w", err)
	}
	return refusal
}
