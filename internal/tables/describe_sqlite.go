package tables

import (
	"database/sql"
	"fmt"
	"strings"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// describeSQLite reads declared types as MySQL's. SQLite would not enforce their
// lengths, but featreg does, so that a catalog can move to MySQL whole.
func describeSQLite(tx *gorm.DB, kind models.Kind) ([]models.Column, error) {
	const query = `SELECT name, lower(type), "notnull", dflt_value,
			hidden > 0 OR (pk = 1 AND lower(type) = 'integer' AND sum(pk) OVER () = 1)
		FROM pragma_table_xinfo(?) ORDER BY cid`
	var columns []models.Column
	err := database.Each(tx, query, []any{kind.Spec().Table}, func(row []sql.RawBytes) error {
		columns = append(columns, sqliteColumn(row))
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the columns of %s: %w", kind.Spec().Table, err)
	}
	if len(columns) == 0 {
		return nil, errMissing
	}
	return columns, nil
}

func sqliteColumn(row []sql.RawBytes) models.Column {
	name, sqlType, notNull, defaultValue, generatedOrRowID := row[0], row[1], row[2], row[3], row[4]
	column := models.Column{
		SQLName:    string(name),
		SQLType:    string(sqlType),
		Type:       models.ColumnText,
		Nullable:   string(notNull) == "0",
		HasDefault: defaultValue != nil,
	}
	switch {
	case string(generatedOrRowID) == "1":
		column.Upkeep = models.Always
	case strings.EqualFold(string(defaultValue), "current_timestamp"):
		column.Upkeep = models.OnInsert
	}
	switch column.SQLType {
	case "integer", "boolean":
		column.Type = models.ColumnInteger
		column.Bits = 64
	case "real", "numeric":
		column.Type = models.ColumnFloat
		column.Bits = 64
	case "", "text":
	// Text of any length.
	default:
		setMySQLType(&column)
		// SQLite stores a value as it is given, whatever the declared type.
		column.TrimsBlanks = false
		column.RoundsNumbers = false
	}
	return column
}
