package registrystore

import (
	"fmt"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/store"
)

// MapFunc is a row of featreg_map_funcs.
type MapFunc struct {
	Name        string `gorm:"primaryKey"`
	Description string
	Retired     bool
}

// TableName tells gorm where the map_func catalogue is stored.
func (MapFunc) TableName() string { return "featreg_map_funcs" }

// MapFuncs returns the listed names.
func MapFuncs(tx *gorm.DB) (map[string]MapFunc, error) {
	var records []MapFunc
	if err := tx.Find(&records).Error; err != nil {
		return nil, fmt.Errorf("list the map_func names: %w", err)
	}
	listed := make(map[string]MapFunc, len(records))
	for _, record := range records {
		listed[record.Name] = record
	}
	return listed, nil
}

// SaveMapFunc lists a name, or updates its entry.
func SaveMapFunc(tx *gorm.DB, entry MapFunc) error {
	if err := store.Replace(tx, &entry); err != nil {
		return fmt.Errorf("save the map_func %q: %w", entry.Name, err)
	}
	return nil
}
