package registrystore

import (
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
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
	err := tx.Find(&records).Error
	listed := make(map[string]MapFunc, len(records))
	for _, record := range records {
		listed[record.Name] = record
	}
	return listed, err
}

// SaveMapFunc lists a name, or updates its entry.
func SaveMapFunc(tx *gorm.DB, entry MapFunc) error {
	return tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(&entry).Error
}
