package store

import "gorm.io/gorm"

// CountEdits counts the edits of the releases that lead from one revision to another.
func CountEdits(tx *gorm.DB, from, to int64) (int, error) {
	var count int
	releases := tx.Model(&Release{}).Where("revision > ? AND revision <= ?", from, to)
	err := releases.Select("COALESCE(SUM(added + changed + deleted), 0)").Scan(&count).Error
	return count, err
}
