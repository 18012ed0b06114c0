package tables

import (
	"errors"
	"fmt"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// defaultColumns are those of the tables that featreg creates, in the order of [models.Kinds].
// They are valid in both dialects. JSON goes in text columns, which keep its bytes.
var defaultColumns = [3]string{
	`source_id BIGINT NOT NULL PRIMARY KEY,
	source_type INT NOT NULL,
	source_config MEDIUMTEXT`,

	`feature_id BIGINT NOT NULL PRIMARY KEY,
	source_id BIGINT NOT NULL,
	feature_config MEDIUMTEXT`,

	`register_id BIGINT NOT NULL PRIMARY KEY,
	feature_id BIGINT,
	register_type INT NOT NULL,
	key_type INT NOT NULL,
	key_prefix VARCHAR(255),
	key_suffix VARCHAR(255),
	map_func VARCHAR(255),
	register_config MEDIUMTEXT`,
}

// Create makes the three tables if none of them exists. Where only some are missing it
// is likelier that featreg was pointed at the wrong schema, and an empty stand-in would
// hide that; so it makes those only if evenIfSomeExist is set.
func (t *Tables) Create(db *gorm.DB, evenIfSomeExist bool) error {
	var missing []models.Kind
	for _, kind := range models.Kinds() {
		_, err := t.describe(db, kind)
		if errors.Is(err, errMissing) {
			missing = append(missing, kind)
			continue
		}
		if err != nil {
			return err
		}
	}
	if len(missing) < len(defaultColumns) && !evenIfSomeExist {
		return nil
	}
	for _, kind := range missing {
		if err := t.createDefault(db, kind); err != nil {
			return err
		}
	}
	return nil
}

// createDefault indexes the table's reference, by which a delete finds what still uses an item.
func (t *Tables) createDefault(db *gorm.DB, kind models.Kind) error {
	spec := kind.Spec()
	columns := defaultColumns[kind.Index()]
	if t.dialect == database.MySQL {
		if spec.ParentColumn != "" {
			columns += ", KEY (" + spec.ParentColumn + ")"
		}
		return t.create(db, kind, "("+columns+") ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin")
	}
	if err := t.create(db, kind, "("+columns+")"); err != nil {
		return err
	}
	if spec.ParentColumn == "" {
		return nil
	}
	index := fmt.Sprintf("CREATE INDEX IF NOT EXISTS %[1]s_by_%[2]s ON %[1]s (%[2]s)", spec.Table, spec.ParentColumn)
	if err := database.Exec(db, index); err != nil {
		return fmt.Errorf("index %s: %w", t.name(kind), err)
	}
	return nil
}

func (t *Tables) create(db *gorm.DB, kind models.Kind, definition string) error {
	if err := database.Exec(db, "CREATE TABLE IF NOT EXISTS "+t.name(kind)+" "+definition); err != nil {
		return fmt.Errorf("create %s (if this account cannot run DDL, run `featreg migrate` with one that can): %w",
			t.name(kind), err)
	}
	return nil
}
