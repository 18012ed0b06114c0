package registrystore

import (
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Evidence is a row of featreg_evidence.
type Evidence struct {
	ChangeID int64       `gorm:"primaryKey;autoIncrement:false"`
	Version  int         `gorm:"primaryKey;autoIncrement:false"`
	Kind     models.Kind `gorm:"primaryKey"`
	ItemID   int64       `gorm:"primaryKey;autoIncrement:false"`
	Outcome  models.ReadOutcome
	Actor    string
	ReadAt   database.Millis
}

// TableName tells gorm where evidence is stored.
func (Evidence) TableName() string { return "featreg_evidence" }

// EvidenceOf returns the evidence for a change's current version, by item.
func EvidenceOf(tx *gorm.DB, change *store.Change) (map[models.Ref]models.Evidence, error) {
	var records []Evidence
	err := tx.Where("change_id = ? AND version = ?", change.ID, change.Version).Find(&records).Error
	evidence := make(map[models.Ref]models.Evidence, len(records))
	for _, record := range records {
		ref := models.Ref{Kind: record.Kind, ID: record.ItemID}
		evidence[ref] = models.Evidence{Ref: ref, Outcome: record.Outcome, Actor: record.Actor, At: record.ReadAt.Time()}
	}
	return evidence, err
}

// SaveEvidence adds or replaces the evidence for one item of a change's current version.
func SaveEvidence(tx *gorm.DB, change *store.Change, e models.Evidence) error {
	record := Evidence{change.ID, change.Version, e.Kind, e.ID, e.Outcome, e.Actor, database.MillisOf(e.At)}
	return tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(&record).Error
}
