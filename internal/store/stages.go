package store

import (
	"gorm.io/gorm"

	"github.com/featreg/featreg/models"
)

// PreviousStage returns the change whose staged publish left this one, or nil.
func PreviousStage(tx *gorm.DB, id int64) (*Change, error) {
	// next_stage has no index. Only a later stage begins with a split, so other changes are spared the search.
	split, err := First[Event](tx.Where("change_id = ? AND version = 1 AND type = ?", id, models.EventSplit))
	if err != nil || split == nil {
		return nil, err
	}
	return First[Change](tx.Where("id < ? AND next_stage = ?", id, id).Order("id DESC"))
}

// StageAt returns the change that made a release and the stage after it, or nils if that release left no later stage.
func StageAt(tx *gorm.DB, revision int64) (stage, next *Change, err error) {
	const changeOfRelease = "SELECT change_id FROM featreg_releases WHERE revision = ?"
	stage, err = First[Change](tx.Where("id = ("+changeOfRelease+") AND next_stage <> 0", revision))
	if err != nil || stage == nil {
		return nil, nil, err
	}
	next, err = FindChange(tx, stage.NextStage)
	return stage, next, err
}
