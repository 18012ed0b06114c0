package database

import (
	"math"

	gormmysql "gorm.io/driver/mysql"
	"gorm.io/gorm"
	"gorm.io/gorm/callbacks"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/logger"
	"gorm.io/gorm/migrator"
	"gorm.io/gorm/schema"
)

// sqliteDialector teaches gorm SQLite's SQL. gorm's own imports SQLite in C, which a build with cgo
// compiles for minutes although it never runs, and glebarez/sqlite brings a second, older driver.
type sqliteDialector struct {
	pool gorm.ConnPool
}

func (sqliteDialector) Name() string { return string(SQLite) }

func (d sqliteDialector) Initialize(db *gorm.DB) error {
	db.ConnPool = d.pool
	// With RETURNING, gorm reads the ids of new rows and does not work them out from the last one.
	callbacks.RegisterDefaultCallbacks(db, &callbacks.Config{
		CreateClauses: []string{"INSERT", "VALUES", "ON CONFLICT", "RETURNING"},
	})
	db.ClauseBuilders["LIMIT"] = limitBeforeOffset
	// SQLite has no FOR UPDATE: a write transaction holds the whole file.
	db.ClauseBuilders["FOR"] = func(clause.Clause, clause.Builder) {}
	return nil
}

// limitBeforeOffset supplies the LIMIT without which SQLite takes no OFFSET.
func limitBeforeOffset(c clause.Clause, builder clause.Builder) {
	if limit, ok := c.Expression.(clause.Limit); ok && limit.Offset > 0 && (limit.Limit == nil || *limit.Limit < 0) {
		limit.Limit = new(math.MaxInt)
		c.Expression = limit
	}
	c.Build(builder)
}

// QuoteTo quotes as for MySQL, whose backticks SQLite accepts.
func (sqliteDialector) QuoteTo(writer clause.Writer, name string) {
	gormmysql.Dialector{}.QuoteTo(writer, name)
}

func (sqliteDialector) BindVarTo(writer clause.Writer, _ *gorm.Statement, _ any) {
	_ = writer.WriteByte('?') // it writes to memory
}

// DefaultValueOf is NULL, for which SQLite gives a row the next id. It has no DEFAULT in VALUES.
func (sqliteDialector) DefaultValueOf(*schema.Field) clause.Expression {
	return clause.Expr{SQL: "NULL"}
}

func (sqliteDialector) Explain(query string, args ...any) string {
	return logger.ExplainSQL(query, nil, "'", args...)
}

func (sqliteDialector) DataTypeOf(field *schema.Field) string { return string(field.DataType) }

func (d sqliteDialector) Migrator(db *gorm.DB) gorm.Migrator {
	return sqliteMigrator{Migrator: migrator.Migrator{Config: migrator.Config{DB: db, Dialector: d}}}
}

// sqliteMigrator can only tell whether a table exists. featreg's migrations are SQL files.
type sqliteMigrator struct {
	migrator.Migrator
}

func (m sqliteMigrator) HasTable(name any) bool {
	var count int
	err := m.DB.Raw("SELECT COUNT(*) FROM sqlite_master WHERE type = 'table' AND name = ?", name).Scan(&count).Error
	return err == nil && count > 0
}
