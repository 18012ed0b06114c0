package store

import "gorm.io/gorm"

// ChangeBytes returns the length of what is stored of the edits in one version of a change.
func ChangeBytes(tx *gorm.DB, id int64, version int) (int64, error) {
	const query = "SELECT COALESCE(SUM(LENGTH(body)), 0) FROM featreg_change_edits WHERE change_id = ? AND version = ?"
	var bytes int64
	err := tx.Raw(query, id, version).Scan(&bytes).Error
	return bytes, err
}

// ReleasesBytes is [ChangeBytes] for the releases that lead from one revision to another.
func ReleasesBytes(tx *gorm.DB, from, to int64) (int64, error) {
	const query = `SELECT COALESCE(SUM(LENGTH(item_before)), 0) + COALESCE(SUM(LENGTH(item_after)), 0)
		FROM featreg_versions WHERE revision > ? AND revision <= ?`
	var bytes int64
	err := tx.Raw(query, from, to).Scan(&bytes).Error
	return bytes, err
}
