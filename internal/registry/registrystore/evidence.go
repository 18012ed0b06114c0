package registrystore

import (
	"fmt"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// evidenceRecord is a row of featreg_evidence.
type evidenceRecord struct {
	ChangeID int64       `gorm:"primaryKey;autoIncrement:false"`
	Version  int         `gorm:"primaryKey;autoIncrement:false"`
	Kind     models.Kind `gorm:"primaryKey"`
	ItemID   int64       `gorm:"primaryKey;autoIncrement:false"`
	Outcome  models.ReadOutcome
	Actor    string
	ReadAt   database.Millis
}

func (evidenceRecord) TableName() string { return "featreg_evidence" }

// EvidenceOf returns the evidence for a change's current version, by item.
func EvidenceOf(tx *gorm.DB, change *store.Change) (map[models.Ref]models.Evidence, error) {
	var records []evidenceRecord
	err := tx.Where("change_id = ? AND version = ?", change.ID, change.Version).Find(&records).Error
	if err != nil {
		return nil, fmt.Errorf("read the evidence of change %d: %w", change.ID, err)
	}
	evidence := make(map[models.Ref]models.Evidence, len(records))
	for _, record := range records {
		ref := models.Ref{Kind: record.Kind, ID: record.ItemID}
		evidence[ref] = models.Evidence{
			Ref:     ref,
			Outcome: record.Outcome,
			Actor:   record.Actor,
			At:      record.ReadAt.Time(),
		}
	}
	return evidence, nil
}

// SaveEvidence adds or replaces the evidence for one item of a change's current version.
func SaveEvidence(tx *gorm.DB, change *store.Change, e models.Evidence) error {
	record := evidenceRecord{
		ChangeID: change.ID,
		Version:  change.Version,
		Kind:     e.Kind,
		ItemID:   e.ID,
		Outcome:  e.Outcome,
		Actor:    e.Actor,
		ReadAt:   database.MillisOf(e.At),
	}
	if err := store.Replace(tx, &record); err != nil {
		return fmt.Errorf("save the evidence of change %d: %w", change.ID, err)
	}
	return nil
}
