package store

import (
	"fmt"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
)

// Hold is the one row of featreg_hold. While it exists, timed work and notifications wait.
// Replicas load it when the state's TimetableStamp changes.
type Hold struct {
	ID        int64 `gorm:"primaryKey;autoIncrement:false"`
	HeldSince database.Millis
}

const holdID = 1

// TableName tells gorm where the hold is stored.
func (Hold) TableName() string { return "featreg_hold" }

// FindHold returns nil if nothing is held.
func FindHold(tx *gorm.DB) (*Hold, error) { return First[Hold](tx) }

// SaveHold starts a hold, in place of any earlier one.
func SaveHold(tx *gorm.DB, since database.Millis) error {
	if err := Replace(tx, &Hold{ID: holdID, HeldSince: since}); err != nil {
		return fmt.Errorf("start the hold: %w", err)
	}
	return nil
}

// DeleteHold ends the hold.
func DeleteHold(tx *gorm.DB) error {
	if err := tx.Delete(&Hold{ID: holdID}).Error; err != nil {
		return fmt.Errorf("end the hold: %w", err)
	}
	return nil
}

// HoldRestored starts a hold in a database that no replica serves yet. It adds no audit entry,
// so that the restored log ends at the same anchor as the backup's.
func HoldRestored(tx *gorm.DB, since database.Millis) error {
	if err := SaveHold(tx, since); err != nil {
		return err
	}
	if err := database.Exec(tx, "UPDATE featreg_state SET delivery_stamp = ? WHERE id = 1", NewStamp()); err != nil {
		return fmt.Errorf("renew the timetable's stamp: %w", err)
	}
	return nil
}
