package store

import (
	"fmt"

	"gorm.io/gorm"
)

// ChangeBytes returns the length of what is stored of the edits in one version of a change.
func ChangeBytes(tx *gorm.DB, id int64, version int) (int64, error) {
	const query = "SELECT COALESCE(SUM(LENGTH(body)), 0) FROM featreg_change_edits WHERE change_id = ? AND version = ?"
	var bytes int64
	if err := tx.Raw(query, id, version).Scan(&bytes).Error; err != nil {
		return 0, fmt.Errorf("measure change %d: %w", id, err)
	}
	return bytes, nil
}

// ReleasesBytes is [ChangeBytes] for the releases that lead from one revision to another.
func ReleasesBytes(tx *gorm.DB, from, to int64) (int64, error) {
	const query = `SELECT COALESCE(SUM(LENGTH(item_before)), 0) + COALESCE(SUM(LENGTH(item_after)), 0)
		FROM featreg_versions WHERE revision > ? AND revision <= ?`
	var bytes int64
	if err := tx.Raw(query, from, to).Scan(&bytes).Error; err != nil {
		return 0, fmt.Errorf("measure the edits from revision %d to %d: %w", from, to, err)
	}
	return bytes, nil
}
