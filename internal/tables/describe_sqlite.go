package tables

import (
	"database/sql"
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
		column := models.Column{
			SQLName: string(row[0]), SQLType: string(row[1]), Type: models.ColumnText,
			Nullable: string(row[2]) == "0", HasDefault: row[3] != nil,
		}
		switch {
		case string(row[4]) == "1": // generated, or the rowid
			column.Upkeep = models.Always
		case strings.EqualFold(string(row[3]), "current_timestamp"):
			column.Upkeep = models.OnInsert
		}
		switch column.SQLType {
		case "integer", "boolean":
			column.Type, column.Bits = models.ColumnInteger, 64
		case "real", "numeric":
			column.Type, column.Bits = models.ColumnFloat, 64
		case "", "text":
		default:
			setMySQLType(&column)
			column.TrimsBlanks, column.RoundsNumbers = false, false
		}
		columns = append(columns, column)
		return nil
	})
	if err == nil && len(columns) == 0 {
		return nil, errMissing
	}
	return columns, err
}
