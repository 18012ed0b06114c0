package store

import "gorm.io/gorm"

// CountEditsSince counts the edits of all the releases after a revision.
func CountEditsSince(tx *gorm.DB, revision int64) (int, error) {
	var count int
	later := tx.Model(&Release{}).Where("revision > ?", revision)
	err := later.Select("COALESCE(SUM(added + changed + deleted), 0)").Scan(&count).Error
	return count, err
}
