package database

import (
	"database/sql"
	"strings"

	"gorm.io/gorm"
)

// Quote quotes an identifier for both dialects: SQLite accepts MySQL's backticks.
func Quote(identifier string) string { return "`" + strings.ReplaceAll(identifier, "`", "``") + "`" }

// HasRows reports whether a table, whose name is quoted, has any row.
func HasRows(tx *gorm.DB, table string) (found bool, err error) {
	err = Each(tx, "SELECT 1 FROM "+table+" LIMIT 1", nil, func([]sql.RawBytes) error {
		found = true
		return nil
	})
	return found, err
}

// AddAll writes every row that a query finds in another database. argument converts each
// value that is not NULL, given the position of its column.
func (in *Inserter) AddAll(source *gorm.DB, query string, argument func(column int, text string) any) error {
	// Not RawBytes, which is nil for an empty text at the start of a row from SQLite.
	err := each(source, query, nil, func(row []sql.NullString) error {
		values := make([]any, len(row))
		for i, value := range row {
			if value.Valid {
				values[i] = argument(i, value.String)
			}
		}
		return in.Add(values...)
	})
	if err != nil {
		return err
	}
	return in.Flush()
}
