package backup

import (
	"database/sql"
	"fmt"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// definition is how MySQL defined one of the three tables. Only a backup has these.
type definition struct {
	Kind models.Kind
	Text string
}

const definitionsTable = "backup_definitions"

// definitionsIn reads how MySQL defined the three tables. It finds none in a file that never was on MySQL.
func definitionsIn(file *gorm.DB) (map[models.Kind]string, error) {
	definitions := map[models.Kind]string{}
	if !file.Migrator().HasTable(definitionsTable) {
		return definitions, nil
	}
	err := database.Each(file, "SELECT kind, text FROM "+definitionsTable, nil, func(row []sql.RawBytes) error {
		definitions[models.Kind(row[0])] = string(row[1])
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the tables' definitions: %w", err)
	}
	return definitions, nil
}
