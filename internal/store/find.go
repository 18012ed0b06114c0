package store

import (
	"fmt"

	"gorm.io/gorm"
)

// First returns the record that query finds, or nil. Its error names the table.
func First[R any](query *gorm.DB) (*R, error) {
	records, err := find[R](query.Limit(1))
	if err != nil {
		return nil, err
	}
	if len(records) == 0 {
		return nil, nil
	}
	return &records[0], nil
}

func find[R any](query *gorm.DB) ([]R, error) {
	var records []R
	if result := query.Find(&records); result.Error != nil {
		return nil, fmt.Errorf("read %s: %w", result.Statement.Table, result.Error)
	}
	return records, nil
}
