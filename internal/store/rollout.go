package store

import (
	"fmt"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// Rollout is a row of featreg_rollouts.
type Rollout struct {
	ChangeID int64 `gorm:"primaryKey;autoIncrement:false"`
	// Stamp is new with every save, so that a replica can tell that another has acted first.
	Stamp               string
	Kind                models.RolloutKind
	State               models.RolloutState
	StartedBy           string
	StartedAt           database.Millis
	DueAt               database.Millis
	Staged              bool
	Audience            models.Audience `gorm:"serializer:json"`
	PromoteAfterSeconds int64
	Reason              models.Phrase `gorm:"serializer:json"`
}

// TableName tells gorm where rollouts are stored.
func (Rollout) TableName() string { return "featreg_rollouts" }

// Rollouts lists all rollouts, oldest first, and returns their changes by id.
func Rollouts(tx *gorm.DB) ([]Rollout, map[int64]*Change, error) {
	rollouts, err := find[Rollout](tx.Order("started_at, change_id"))
	if err != nil || len(rollouts) == 0 {
		return nil, nil, err
	}
	records, err := find[*Change](tx.Where("id IN (SELECT change_id FROM featreg_rollouts)"))
	if err != nil {
		return nil, nil, err
	}
	changes := make(map[int64]*Change, len(records))
	for _, change := range records {
		changes[change.ID] = change
	}
	return rollouts, changes, nil
}

// SaveRollout adds or replaces a change's rollout.
func SaveRollout(tx *gorm.DB, rollout Rollout) error {
	rollout.Stamp = NewStamp()
	if err := Replace(tx, &rollout); err != nil {
		return fmt.Errorf("save the rollout of change %d: %w", rollout.ChangeID, err)
	}
	return nil
}

// DeleteRollout removes a change's rollout.
func DeleteRollout(tx *gorm.DB, changeID int64) error {
	if err := tx.Delete(&Rollout{ChangeID: changeID}).Error; err != nil {
		return fmt.Errorf("delete the rollout of change %d: %w", changeID, err)
	}
	return nil
}
