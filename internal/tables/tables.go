// Package tables is the only code that touches the three tables that routers read.
//
// It assumes nothing about them beyond their required columns: it reads their real
// definition, never alters a table that exists, and writes only the columns that change.
package tables

import (
	"errors"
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
	definitions    [3]string // as the database prints them, for noticing an ALTER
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
	next := *t
	next.charsets = t.charsets.clone()
	for _, kind := range models.Kinds() {
		err := next.describeIfAltered(tx, kind)
		if errors.Is(err, errMissing) {
			return nil, models.Refuse(models.Unavailable,
				"the table %s does not exist. If it is in another schema, pass --register-schema; "+
					"to create it, run `featreg migrate --create-missing`",
				t.name(kind))
		}
		if err != nil {
			return nil, err
		}
	}
	if next.definitions == t.definitions {
		return t, nil
	}
	return &next, nil
}

// describeIfAltered reads the definition before the columns, so that an ALTER between the two is noticed next time.
func (t *Tables) describeIfAltered(tx *gorm.DB, kind models.Kind) error {
	definition, err := t.currentDefinition(tx, kind)
	if err != nil {
		return err
	}
	if definition == t.definitions[kind.Index()] {
		return nil
	}
	columns, err := t.describe(tx, kind)
	if err != nil {
		return err
	}
	table := models.Table{Kind: kind, Name: kind.Spec().Table, Columns: nameColumns(kind, columns)}
	if err := checkColumns(&table); err != nil {
		return err
	}
	t.Schema[kind.Index()] = table
	t.definitions[kind.Index()] = definition
	return nil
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
		lower := strings.ToLower(column.SQLName)
		if kind.Spec().IsExtra(lower) {
			column.Name = models.FieldForColumn(column.SQLName)
			continue
		}
		column.Name = lower
		if lower == kind.Spec().Key {
			column.Upkeep = "" // featreg gives ids, even if the column could count by itself
		}
	}
	return columns
}

func checkColumns(table *models.Table) error {
	for _, name := range table.Kind.Spec().Columns {
		switch column := table.Column(name); {
		case column == nil:
			return models.Refuse(models.Unavailable,
				"the table %s has no column %s, which routers read. featreg never alters your tables: "+
					"add it with ALTER TABLE, or check that this is the right schema",
				table.Name, name)
		case column.Upkeep != "":
			return models.Refuse(models.Unavailable,
				"the database computes %s.%s itself, so featreg cannot write it. Make it an ordinary column",
				table.Name, name)
		}
	}
	return nil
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
