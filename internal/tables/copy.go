package tables

import (
	"errors"
	"fmt"
	"strings"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// Definition returns what follows the name in a MySQL table's CREATE TABLE.
func (t *Tables) Definition(tx *gorm.DB, kind models.Kind) (string, error) {
	statement, err := t.createStatement(tx, kind)
	if err != nil {
		return "", err
	}
	_, columns, _ := strings.Cut(statement, "(")
	return "(" + columns, nil
}

// StandIn returns the definition of a SQLite table that holds a described table's values
// exactly. It has no keys, and no type by which SQLite would rewrite a decimal.
func (t *Tables) StandIn(kind models.Kind) string {
	var columns []string
	for _, column := range t.Schema.Table(kind).Columns {
		columns = append(columns, database.Quote(column.SQLName)+" "+standInType(column))
	}
	return "(" + strings.Join(columns, ", ") + ")"
}

// CreateAs makes a table, unless it exists, by a definition or else by featreg's own.
func (t *Tables) CreateAs(db *gorm.DB, kind models.Kind, definition string) error {
	if _, err := t.describe(db, kind); !errors.Is(err, errMissing) {
		return err
	}
	if definition == "" {
		return t.createDefault(db, kind)
	}
	return t.create(db, kind, definition)
}

// CopyFrom fills an empty table with every row of another database's, including the
// rows and columns that featreg does not manage. Both must have been described.
func (t *Tables) CopyFrom(tx *gorm.DB, kind models.Kind, source *Tables, sourceTx *gorm.DB) error {
	filled, err := database.HasRows(tx, t.name(kind))
	if err != nil {
		return fmt.Errorf("read %s: %w", t.name(kind), err)
	}
	if filled {
		return fmt.Errorf("%s has rows already, and featreg overwrites none; "+
			"to leave the three tables as they are, pass --keep-tables", t.name(kind))
	}
	var selected, names []string
	var targets []*models.Column
	for _, from := range source.Schema.Table(kind).Columns {
		to := t.Schema.Table(kind).Column(from.Name)
		if to == nil {
			return fmt.Errorf("%s has no column %s, whose values would be lost; add it, then try again",
				t.name(kind), from.SQLName)
		}
		if to.Generated {
			continue
		}
		selected = append(selected, source.selection(&from))
		names = append(names, database.Quote(to.SQLName))
		targets = append(targets, to)
	}
	query := "SELECT " + strings.Join(selected, ", ") + " FROM " + source.name(kind)
	rows := database.NewInserter(tx, t.name(kind)+" ("+strings.Join(names, ", ")+")")
	err = rows.AddAll(sourceTx, query, func(i int, text string) any {
		return t.argument(targets[i], models.Text(text))
	})
	if err != nil {
		return fmt.Errorf("copy %s: %w", t.name(kind), err)
	}
	return nil
}

func standInType(column models.Column) string {
	fitsInt64 := !column.Unsigned || column.Bits < 64
	switch {
	case column.Type == models.ColumnBinary:
		return "BLOB"
	case column.Type == models.ColumnInteger && fitsInt64:
		return "BIGINT"
	default:
		return "TEXT"
	}
}
