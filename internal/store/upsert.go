package store

import (
	"fmt"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/featreg/featreg/internal/database"
)

// Upsert returns the end of an INSERT that updates a row whose key is there already. Each column is set to
// expression, in which OLD stands for the column's stored value and NEW for the one that was to be inserted.
func Upsert(tx *gorm.DB, key, expression string, columns ...string) string {
	onConflict := "ON CONFLICT (" + key + ") DO UPDATE SET "
	incoming := "excluded.%s"
	if tx.Name() == string(database.MySQL) {
		onConflict = "ON DUPLICATE KEY UPDATE "
		incoming = "VALUES(%s)"
	}
	assignments := make([]string, len(columns))
	for i, column := range columns {
		values := strings.NewReplacer("OLD", column, "NEW", fmt.Sprintf(incoming, column))
		assignments[i] = column + " = " + values.Replace(expression)
	}
	return onConflict + strings.Join(assignments, ", ")
}

// Replace inserts a record, or overwrites the row that has its primary key.
func Replace[R any](tx *gorm.DB, record *R) error {
	return tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(record).Error
}
