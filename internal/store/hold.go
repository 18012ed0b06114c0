package store

import (
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/featreg/featreg/internal/database"
)

// Hold is the one row of featreg_hold. Replicas load it when the state's DeliveryStamp changes.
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
	return tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(&Hold{ID: holdID, HeldSince: since}).Error
}

// DeleteHold ends the hold.
func DeleteHold(tx *gorm.DB) error { return tx.Delete(&Hold{ID: holdID}).Error }

// HoldRestored starts a hold in a database that no replica serves yet. It adds no audit entry,
// so that the restored log ends at the same anchor as the backup's.
func HoldRestored(tx *gorm.DB, since database.Millis) error {
	if err := SaveHold(tx, since); err != nil {
		return err
	}
	return database.Exec(tx, "UPDATE featreg_state SET delivery_stamp = ? WHERE id = 1", NewStamp())
}
