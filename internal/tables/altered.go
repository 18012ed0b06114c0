package tables

import (
	"database/sql"
	"errors"
	"fmt"
	"regexp"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// Altered reports whether a table is no longer as it was described: in its columns, visible or not,
// in its engine, or by being gone. It keeps any later ALTER waiting until tx ends.
func (t *Tables) Altered(tx *gorm.DB, kind models.Kind) (bool, error) {
	if t.dialect == database.MySQL { // on SQLite a write transaction holds the whole file
		err := database.Exec(tx, "SELECT 1 FROM "+t.name(kind)+" LIMIT 0 FOR UPDATE")
		if database.IsMissingTable(err) {
			return true, nil
		}
		if err != nil {
			return false, fmt.Errorf("lock the definition of %s: %w", t.name(kind), err)
		}
	}
	definition, err := t.currentDefinition(tx, kind)
	if errors.Is(err, errMissing) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	return definition != t.definitions[kind.Index()], nil
}

// nextAutoIncrement is the one part of a MySQL table's definition that changes with its rows.
var nextAutoIncrement = regexp.MustCompile(` AUTO_INCREMENT=\d+`)

// currentDefinition returns a text that changes when the table is altered.
func (t *Tables) currentDefinition(tx *gorm.DB, kind models.Kind) (string, error) {
	statement, err := t.createStatement(tx, kind)
	if err != nil {
		return "", err
	}
	return nextAutoIncrement.ReplaceAllString(statement, ""), nil
}

// createStatement returns the statement that would create the table as it is now, or errMissing.
func (t *Tables) createStatement(tx *gorm.DB, kind models.Kind) (string, error) {
	query := "SHOW CREATE TABLE " + t.name(kind)
	if t.dialect == database.SQLite {
		query = `SELECT name, sql FROM sqlite_master
			WHERE type IN ('table', 'view') AND lower(name) = '` + kind.Spec().Table + "'"
	}
	var statement string
	err := database.Each(tx, query, nil, func(row []sql.RawBytes) error {
		statement = string(row[1])
		return nil
	})
	if err != nil && !database.IsMissingTable(err) {
		return "", fmt.Errorf("read the definition of %s: %w", t.name(kind), err)
	}
	if statement == "" {
		return "", errMissing
	}
	return statement, nil
}
