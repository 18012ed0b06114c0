package store

import (
	"database/sql"
	"fmt"
	"slices"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
)

// EachAmong runs a query that ends in "IN" for any number of values, a batch at a time.
func EachAmong[T any](tx *gorm.DB, query string, values []T, visit func(row []sql.RawBytes) error) error {
	for batch := range slices.Chunk(values, batchOfNames(tx)) {
		if err := database.Each(tx, query+" "+database.Placeholders(len(batch)), arguments(batch), visit); err != nil {
			return fmt.Errorf("run %q: %w", query, err)
		}
	}
	return nil
}

// ExecAmong is [EachAmong] for a statement that returns no rows.
func ExecAmong[T any](tx *gorm.DB, statement string, values []T) error {
	for batch := range slices.Chunk(values, batchOfNames(tx)) {
		if err := database.Exec(tx, statement+" "+database.Placeholders(len(batch)), arguments(batch)...); err != nil {
			return fmt.Errorf("run %q: %w", statement, err)
		}
	}
	return nil
}

// batchOfNames keeps a statement with the longest names within MySQL's smallest default packet.
func batchOfNames(tx *gorm.DB) int { return min(database.BatchArgs(tx), 2000) }

func arguments[T any](values []T) []any {
	args := make([]any, len(values))
	for i, value := range values {
		args[i] = value
	}
	return args
}
