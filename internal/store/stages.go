package store

import (
	"gorm.io/gorm"

	"github.com/featreg/featreg/models"
)

// PreviousStage returns the change whose staged publish left this one, or nil.
func PreviousStage(tx *gorm.DB, id int64) (*Change, error) {
	// next_stage has no index. Only a later stage begins with a split, so other changes are spared the search.
	split, err := one[Event](tx.Where("change_id = ? AND version = 1 AND type = ?", id, models.EventSplit))
	if err != nil || split == nil {
		return nil, err
	}
	return one[Change](tx.Where("id < ? AND next_stage = ?", id, id).Order("id DESC"))
}
