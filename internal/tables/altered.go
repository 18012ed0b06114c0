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

// ErrAltered says that a table is no longer as it was described: in its columns, visible or not, in its
// engine, or by being gone. The transaction may have ended.
var ErrAltered = errors.New("a table was altered during the publish")

// LockUnaltered is [Tables.Lock] for a table that is still as it was described. It keeps any later ALTER
// waiting until tx ends.
func (t *Tables) LockUnaltered(tx *gorm.DB, kind models.Kind, ids []int64) (map[int64]*models.Item, error) {
	if t.dialect == database.SQLite { // the write transaction holds the whole file already
		if err := t.requireUnaltered(tx, kind); err != nil {
			return nil, err
		}
		return t.Lock(tx, kind, ids)
	}
	// Locking a row also locks the table's definition, so that comes first.
	rows, err := t.Lock(tx, kind, ids)
	if database.IsMissingTable(err) || database.IsChangedTable(err) {
		return nil, ErrAltered
	}
	if err != nil {
		return nil, err
	}
	if err := t.requireUnaltered(tx, kind); err != nil {
		return nil, err
	}
	return rows, nil
}

func (t *Tables) requireUnaltered(tx *gorm.DB, kind models.Kind) error {
	definition, err := t.currentDefinition(tx, kind)
	if errors.Is(err, errMissing) {
		return ErrAltered
	}
	if err != nil {
		return err
	}
	if definition != t.definitions[kind.Index()] {
		return ErrAltered
	}
	return nil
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
