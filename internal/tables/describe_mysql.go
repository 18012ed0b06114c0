package tables

import (
	"cmp"
	"database/sql"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// The columns of SHOW FULL COLUMNS, which MySQL 5.7, 8 and MariaDB all answer alike.
const (
	showField = iota
	showType
	showCollation
	showNull
	_ // Key
	showDefault
	showExtra
	_ // Privileges
	showComment
)

func (t *Tables) describeMySQL(tx *gorm.DB, kind models.Kind) ([]models.Column, error) {
	var columns []models.Column
	err := database.Each(tx, "SHOW FULL COLUMNS FROM "+t.name(kind), nil, func(row []sql.RawBytes) error {
		columns = append(columns, mysqlColumn(row))
		return nil
	})
	if database.IsMissingTable(err) {
		return nil, errMissing
	}
	if err != nil {
		return nil, fmt.Errorf("read the columns of %s: %w", t.name(kind), err)
	}
	for i := range columns {
		columns[i].RuneBytes, err = t.charsets.load(tx, columns[i].Charset)
		if err != nil {
			return nil, err
		}
	}
	return columns, t.checkEngine(tx, kind)
}

// checkEngine refuses a table on which a publish could not be rolled back.
func (t *Tables) checkEngine(tx *gorm.DB, kind models.Kind) error {
	const query = `SELECT t.ENGINE, e.TRANSACTIONS
		FROM information_schema.TABLES t LEFT JOIN information_schema.ENGINES e ON e.ENGINE = t.ENGINE
		WHERE t.TABLE_SCHEMA = COALESCE(NULLIF(?, ''), DATABASE()) AND t.TABLE_NAME = ?`
	return database.Each(tx, query, []any{t.schemaOf(kind), kind.Spec().Table}, func(row []sql.RawBytes) error {
		engine := string(row[0])
		canRollBack := string(row[1]) == "YES"
		switch {
		case engine == "":
			return models.Refuse(models.Unavailable,
				"%s is a view. Point featreg at the schema that holds the table itself", t.name(kind))
		case !canRollBack:
			return database.RefuseEngine(t.name(kind), engine)
		}
		return nil
	})
}

func mysqlColumn(row []sql.RawBytes) models.Column {
	column := models.Column{
		SQLName:    string(row[showField]),
		SQLType:    string(row[showType]),
		Comment:    string(row[showComment]),
		Nullable:   string(row[showNull]) == "YES",
		HasDefault: row[showDefault] != nil,
	}
	column.Charset, _, _ = strings.Cut(string(row[showCollation]), "_")
	extra := strings.ToLower(string(row[showExtra]))
	column.Generated = strings.Contains(extra, " generated")
	switch {
	case strings.Contains(extra, "auto_increment"), strings.Contains(extra, "on update"), column.Generated:
		column.Upkeep = models.Always
	case strings.HasPrefix(strings.ToLower(string(row[showDefault])), "current_timestamp"):
		column.Upkeep = models.OnInsert
	}
	setMySQLType(&column)
	return column
}

var (
	typeSyntax = regexp.MustCompile(`^(\w+)(?:\((\d+)(?:,(\d+))?\))?`)
	enumOption = regexp.MustCompile(`'((?:[^']|'')*)'`)

	integerBits = map[string]int{"tinyint": 8, "smallint": 16, "mediumint": 24, "int": 32, "bigint": 64}
	// largeBytes is the size of each TEXT and BLOB type, by what stands before that word.
	largeBytes = map[string]int64{"tiny": 1<<8 - 1, "": 1<<16 - 1, "medium": 1<<24 - 1, "long": 1<<32 - 1}
)

// setMySQLType fills in what a column can hold, from its SQLType.
func setMySQLType(c *models.Column) {
	parts := typeSyntax.FindStringSubmatch(c.SQLType)
	name := strings.ToLower(parts[1])
	length, _ := strconv.Atoi(parts[2])
	scale, _ := strconv.Atoi(parts[3])
	c.Unsigned = strings.Contains(c.SQLType, " unsigned")
	switch name {
	case "tinyint", "smallint", "mediumint", "int", "bigint":
		c.Type = models.ColumnInteger
		c.Bits = integerBits[name]
	case "bit":
		c.Type = models.ColumnInteger
		c.Bits = cmp.Or(length, 1)
		c.Unsigned = true
	case "decimal":
		c.Type = models.ColumnDecimal
		c.Digits = length
		c.Scale = scale
	case "float":
		c.Type = models.ColumnFloat
		c.Bits = 32
		c.Digits = length
		c.Scale = scale
	case "double":
		c.Type = models.ColumnFloat
		c.Bits = 64
		c.Digits = length
		c.Scale = scale
	case "char", "varchar":
		c.Type = models.ColumnText
		c.MaxChars = int64(length)
		c.TrimsBlanks = name == "char"
	case "tinytext", "text", "mediumtext", "longtext":
		c.Type = models.ColumnText
		c.MaxBytes = largeBytes[strings.TrimSuffix(name, "text")]
	case "binary", "varbinary":
		c.Type = models.ColumnBinary
		c.MaxBytes = int64(length)
	case "tinyblob", "blob", "mediumblob", "longblob":
		c.Type = models.ColumnBinary
		c.MaxBytes = largeBytes[strings.TrimSuffix(name, "blob")]
	case "json":
		c.Type = models.ColumnJSON
		c.RoundsNumbers = true
	case "enum":
		c.Type = models.ColumnEnum
		for _, option := range enumOption.FindAllStringSubmatch(c.SQLType, -1) {
			c.Options = append(c.Options, strings.NewReplacer("''", "'", `\\`, `\`).Replace(option[1]))
		}
	case "date":
		c.Type = models.ColumnDate
	case "datetime", "timestamp":
		c.Type = models.ColumnDateTime
		c.Scale = length
	default:
		c.Type = models.ColumnOther
	}
}
