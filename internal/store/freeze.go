package store

import (
	"fmt"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

type freezeRecord struct {
	ID               int64
	Reason, Team     string
	StartsAt, EndsAt database.Millis
	Repeats          models.Repeat
	TimeZone         string
	SetBy            string
}

func (freezeRecord) TableName() string { return "featreg_freezes" }

// Freezes lists the freeze windows by their start.
func Freezes(tx *gorm.DB) ([]models.Freeze, error) {
	records, err := find[freezeRecord](tx.Order("starts_at, id"))
	if err != nil {
		return nil, err
	}
	freezes := make([]models.Freeze, len(records))
	for i, record := range records {
		window := models.NewFreeze{
			Reason:   record.Reason,
			Team:     record.Team,
			From:     record.StartsAt.Time(),
			Until:    record.EndsAt.Time(),
			Repeat:   record.Repeats,
			TimeZone: record.TimeZone,
		}
		freezes[i] = models.Freeze{ID: record.ID, By: record.SetBy, NewFreeze: window}
	}
	return freezes, nil
}

// AddFreeze stores a window and gives it its id. It also clears away those that are over.
func AddFreeze(tx *gorm.DB, f *models.Freeze, now database.Millis) error {
	if err := tx.Where("repeats = ? AND ends_at <= ?", models.Once, now).Delete(&freezeRecord{}).Error; err != nil {
		return fmt.Errorf("delete the freezes that are over: %w", err)
	}
	record := freezeRecord{
		Reason:   f.Reason,
		Team:     f.Team,
		StartsAt: database.MillisOf(f.From),
		EndsAt:   database.MillisOf(f.Until),
		Repeats:  f.Repeat,
		TimeZone: f.TimeZone,
		SetBy:    f.By,
	}
	if err := tx.Create(&record).Error; err != nil {
		return fmt.Errorf("add a freeze: %w", err)
	}
	f.ID = record.ID
	return nil
}

// DeleteFreeze removes a window.
func DeleteFreeze(tx *gorm.DB, id int64) error {
	if err := tx.Delete(&freezeRecord{ID: id}).Error; err != nil {
		return fmt.Errorf("delete freeze %d: %w", id, err)
	}
	return nil
}
