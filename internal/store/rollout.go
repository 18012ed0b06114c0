package store

import (
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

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
func Rollouts(tx *gorm.DB) (rollouts []Rollout, changes map[int64]*Change, err error) {
	if err := tx.Order("started_at, change_id").Find(&rollouts).Error; err != nil || len(rollouts) == 0 {
		return nil, nil, err
	}
	var records []*Change
	err = tx.Where("id IN (SELECT change_id FROM featreg_rollouts)").Find(&records).Error
	changes = make(map[int64]*Change, len(records))
	for _, change := range records {
		changes[change.ID] = change
	}
	return rollouts, changes, err
}

// SaveRollout adds or replaces a change's rollout.
func SaveRollout(tx *gorm.DB, rollout Rollout) error {
	rollout.Stamp = NewStamp()
	return tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(&rollout).Error
}

// DeleteRollout removes a change's rollout.
func DeleteRollout(tx *gorm.DB, changeID int64) error {
	return tx.Delete(&Rollout{ChangeID: changeID}).Error
}

type freezeRecord struct {
	ID               int64
	Reason, Team     string
	StartsAt, EndsAt database.Millis
	Repeats          models.Repeat
	SetBy            string
}

func (freezeRecord) TableName() string { return "featreg_freezes" }

// Freezes lists the freeze windows by their start.
func Freezes(tx *gorm.DB) ([]models.Freeze, error) {
	var records []freezeRecord
	err := tx.Order("starts_at, id").Find(&records).Error
	freezes := make([]models.Freeze, len(records))
	for i, f := range records {
		freezes[i] = models.Freeze{ID: f.ID, By: f.SetBy, NewFreeze: models.NewFreeze{
			Reason: f.Reason, Team: f.Team, From: f.StartsAt.Time(), Until: f.EndsAt.Time(), Repeat: f.Repeats,
		}}
	}
	return freezes, err
}

// AddFreeze stores a window and gives it its id. It also clears away those that are over.
func AddFreeze(tx *gorm.DB, f *models.Freeze, now database.Millis) error {
	if err := tx.Where("repeats = ? AND ends_at <= ?", models.Once, now).Delete(&freezeRecord{}).Error; err != nil {
		return err
	}
	record := freezeRecord{
		Reason: f.Reason, Team: f.Team, StartsAt: database.MillisOf(f.From), EndsAt: database.MillisOf(f.Until), Repeats: f.Repeat, SetBy: f.By,
	}
	err := tx.Create(&record).Error
	f.ID = record.ID
	return err
}

// DeleteFreeze removes a window.
func DeleteFreeze(tx *gorm.DB, id int64) error { return tx.Delete(&freezeRecord{ID: id}).Error }
