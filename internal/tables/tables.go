// Package tables is the only code that touches the three tables that routers read.
//
// It assumes nothing about them beyond their required columns: it reads their real
// definition, never alters a table that exists, and writes only the columns that change.
package tables

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// Tables is the three tables as they were when described. It is immutable.
type Tables struct {
	Schema models.Schema

	dialect        database.Dialect
	registerSchema string
	charsets       charsets
	definitions    [3]string // for noticing an ALTER
}

// At locates the tables. registerSchema is "" unless t_feature_register is in a schema of its own.
func At(dialect database.Dialect, registerSchema string) (*Tables, error) {
	if registerSchema != "" && dialect != database.MySQL {
		return nil, errors.New("--register-schema needs a MySQL database")
	}
	return &Tables{dialect: dialect, registerSchema: registerSchema, charsets: charsets{}}, nil
}

// errMissing is what describing a table that does not exist returns.
var errMissing = errors.New("no such table")

// Describe reads the tables' current definition, and checks that they can be written
// safely. It returns t itself if nothing has changed.
func (t *Tables) Describe(tx *gorm.DB) (*Tables, error) {
	next := &Tables{dialect: t.dialect, registerSchema: t.registerSchema, charsets: t.charsets.clone()}
	for i, kind := range models.Kinds() {
		columns, err := next.describe(tx, kind)
		if errors.Is(err, errMissing) {
			return nil, models.Refuse(models.Unavailable,
				"the table %s does not exist. If it is in another schema, pass --register-schema; to create it, run `featreg migrate --create-missing`",
				t.name(kind))
		} else if err != nil {
			return nil, err
		}
		table := models.Table{Kind: kind, Name: kind.Spec().Table, Columns: nameColumns(kind, columns)}
		if err := checkColumns(&table); err != nil {
			return nil, err
		}
		next.Schema[i] = table
		for _, c := range table.Columns {
			next.definitions[i] += fmt.Sprintln(c.Name, c.SQLType, c.Charset, c.Nullable, c.HasDefault, c.Upkeep, c.Comment)
		}
	}
	if next.definitions == t.definitions {
		return t, nil
	}
	return next, nil
}

func (t *Tables) describe(tx *gorm.DB, kind models.Kind) ([]models.Column, error) {
	if t.dialect == database.MySQL {
		return t.describeMySQL(tx, kind)
	}
	return describeSQLite(tx, kind)
}

// nameColumns gives columns the names that items show. SQL ignores the case of column names.
func nameColumns(kind models.Kind, columns []models.Column) []models.Column {
	for i := range columns {
		column := &columns[i]
		if lower := strings.ToLower(column.SQLName); !kind.Spec().IsExtra(lower) {
			column.Name = lower
			if lower == kind.Spec().Key {
				column.Upkeep = "" // featreg gives ids, even if the column could count by itself
			}
		} else {
			column.Name = models.FieldForColumn(column.SQLName)
		}
	}
	return columns
}

func checkColumns(table *models.Table) error {
	for _, name := range table.Kind.Spec().Columns {
		switch column := table.Column(name); {
		case column == nil:
			return models.Refuse(models.Unavailable,
				"the table %s has no column %s, which routers read. featreg never alters your tables: add it with ALTER TABLE, or check that this is the right schema",
				table.Name, name)
		case column.Upkeep != "":
			return models.Refuse(models.Unavailable,
				"the database computes %s.%s itself, so featreg cannot write it. Make it an ordinary column", table.Name, name)
		}
	}
	return nil
}

// Altered reports whether a table no longer has the columns that were described.
// It costs far less than Describe.
func (t *Tables) Altered(tx *gorm.DB, kind models.Kind) (bool, error) {
	rows, err := tx.Statement.ConnPool.QueryContext(tx.Statement.Context, "SELECT * FROM "+t.name(kind)+" LIMIT 0")
	if err != nil {
		return false, err
	}
	defer rows.Close()
	names, err := rows.Columns()
	same := slices.EqualFunc(names, t.Schema.Table(kind).Columns, func(name string, c models.Column) bool { return name == c.SQLName })
	return !same, errors.Join(err, rows.Err())
}

// name is a table's quoted name, with its schema if that is not the connection's.
func (t *Tables) name(kind models.Kind) string {
	if schema := t.schemaOf(kind); schema != "" {
		return database.Quote(schema) + "." + database.Quote(kind.Spec().Table)
	}
	return database.Quote(kind.Spec().Table)
}

func (t *Tables) schemaOf(kind models.Kind) string {
	if kind == models.Registration {
		return t.registerSchema
	}
	return ""
}
