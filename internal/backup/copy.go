package backup

import (
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/internal/tables"
	"github.com/featreg/featreg/migrations"
	"github.com/featreg/featreg/models"
)

const stateTable = "featreg_state"

// ownTables asks the database which tables are featreg's, so a new one cannot be forgotten.
func ownTables(tx *gorm.DB) ([]string, error) {
	query := "SELECT name FROM sqlite_master WHERE type = 'table'"
	if tx.Name() == string(database.MySQL) {
		query = "SHOW TABLES"
	}
	var names []string
	if err := tx.Raw(query).Scan(&names).Error; err != nil {
		return nil, fmt.Errorf("list the database's tables: %w", err)
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return !strings.HasPrefix(name, "featreg_") || name == migrations.VersionTable
	}), nil
}

// requireUnused refuses a database in which featreg's tables have rows. It allows the state row,
// which `featreg migrate` leaves, and the time zone, which a start records.
func requireUnused(tx *gorm.DB) error {
	names, err := ownTables(tx)
	if err != nil {
		return err
	}
	for _, name := range names {
		if name == stateTable || name == store.TimeZoneTable {
			continue
		}
		used, err := database.HasRows(tx, database.Quote(name))
		if err != nil {
			return fmt.Errorf("read %s: %w", name, err)
		}
		if used {
			return fmt.Errorf("the database holds a registry already (%s has rows); restore into an empty schema",
				name)
		}
	}
	return nil
}

// copyOwnTables needs both databases to be at the same version.
func copyOwnTables(to, from *gorm.DB, registerSchema string) error {
	// Deleting the state first takes the lock that every write of a running replica needs.
	if err := database.Exec(to, "DELETE FROM "+stateTable); err != nil {
		return fmt.Errorf("clear %s: %w", stateTable, err)
	}
	if err := requireUnused(to); err != nil {
		return err
	}
	if err := database.Exec(to, "DELETE FROM "+store.TimeZoneTable); err != nil {
		return fmt.Errorf("clear %s: %w", store.TimeZoneTable, err)
	}
	// A table may be copied before one that it refers to. The source has checked those references already.
	unchecked := "PRAGMA defer_foreign_keys = ON"
	if to.Name() == string(database.MySQL) {
		unchecked = "SET foreign_key_checks = 0"
	}
	if err := database.Exec(to, unchecked); err != nil {
		return fmt.Errorf("suspend the checks of foreign keys: %w", err)
	}
	names, err := ownTables(from)
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := copyOwnTable(to, from, database.Quote(name)); err != nil {
			return fmt.Errorf("copy %s: %w", name, err)
		}
	}
	if err := database.Exec(to, "UPDATE "+stateTable+" SET register_schema = ?", registerSchema); err != nil {
		return fmt.Errorf("record the register's schema: %w", err)
	}
	return nil
}

// copyOwnTable passes values as text, which both databases convert by the column's type,
// except that SQLite keeps bytes apart from text.
func copyOwnTable(to, from *gorm.DB, table string) error {
	names, _, err := columnsOf(from, table)
	if err != nil {
		return err
	}
	_, binary, err := columnsOf(to, table)
	if err != nil {
		return err
	}
	selected := strings.Join(names, ", ")
	rows := database.NewInserter(to, table+" ("+selected+")")
	if from.Name() == string(database.SQLite) {
		selected = "+" + strings.Join(names, ", +") // hides the declared types, by which the driver would convert
	}
	return rows.AddAll(from, "SELECT "+selected+" FROM "+table, func(i int, text string) any {
		if binary[names[i]] {
			return []byte(text)
		}
		return text
	})
}

// columnsOf returns a table's quoted column names, and which of them hold bytes.
func columnsOf(tx *gorm.DB, table string) (names []string, binary map[string]bool, err error) {
	rows, err := tx.Statement.ConnPool.QueryContext(tx.Statement.Context, "SELECT * FROM "+table+" LIMIT 0")
	if err != nil {
		return nil, nil, err
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return nil, nil, err
	}
	binary = map[string]bool{}
	for _, column := range columns {
		name := database.Quote(column.Name())
		sqlType := column.DatabaseTypeName()
		names = append(names, name)
		binary[name] = strings.HasSuffix(sqlType, "BLOB") || strings.HasSuffix(sqlType, "BINARY")
	}
	return names, binary, rows.Err()
}

// createThreeTables makes those that are missing, and describes them all.
func createThreeTables(db *gorm.DB, registerSchema string, definitions map[models.Kind]string) (*tables.Tables, error) {
	located, err := tables.At(database.Dialect(db.Name()), registerSchema)
	if err != nil {
		return nil, err
	}
	for _, kind := range models.Kinds() {
		if err := located.CreateAs(db, kind, definitions[kind]); err != nil {
			return nil, err
		}
	}
	return located.Describe(db)
}

func copyThreeTables(to *gorm.DB, target *tables.Tables, from *gorm.DB, source *tables.Tables) error {
	for _, kind := range models.Kinds() {
		if err := target.CopyFrom(to, kind, source, from); err != nil {
			return err
		}
	}
	return nil
}

func describe(tx *gorm.DB, registerSchema string) (*tables.Tables, error) {
	located, err := tables.At(database.Dialect(tx.Name()), registerSchema)
	if err != nil {
		return nil, err
	}
	return located.Describe(tx)
}
