package replaystore

import (
	"fmt"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
)

// Replayer is a router that waits for replays. Only its own calls write its row.
type Replayer struct {
	Name string `gorm:"primaryKey"`
	// ExpiresAt is when it is out of contact, unless it calls again.
	ExpiresAt database.Millis
	Readiness Readiness `gorm:"serializer:json"`
}

// TableName tells gorm where replayers are stored.
func (Replayer) TableName() string { return store.ReplayersTable }

// Readiness is what came of a router's last offer.
type Readiness struct {
	// Passed names the rounds in which it found no work.
	Passed []string `json:"passed,omitempty"`
	// NotCurrentSince is set if it was behind, or in a canary.
	NotCurrentSince database.Millis `json:"not_current_since,omitempty"`
	BehindAt        string          `json:"behind_at,omitempty"` // the cursor that it has had since
	SourceTypes     []int64         `json:"source_types,omitempty"`
	Understands     []string        `json:"understands,omitempty"`
}

// FindReplayer returns a replayer, or nil.
func FindReplayer(tx *gorm.DB, name string) (*Replayer, error) {
	return store.First[Replayer](tx.Where("name = ?", name))
}

// ReplayersInContact lists up to limit of the replayers that have not expired.
func ReplayersInContact(tx *gorm.DB, now database.Millis, limit int) ([]Replayer, error) {
	var replayers []Replayer
	if err := tx.Where("expires_at > ?", now).Limit(limit).Find(&replayers).Error; err != nil {
		return nil, fmt.Errorf("list the routers that replay: %w", err)
	}
	return replayers, nil
}

// SaveReplayer adds a replayer, or updates some of its columns.
func SaveReplayer(tx *gorm.DB, replayer *Replayer, columns ...string) error {
	upsert := clause.OnConflict{Columns: []clause.Column{{Name: "name"}}, DoUpdates: clause.AssignmentColumns(columns)}
	if err := tx.Clauses(upsert).Create(replayer).Error; err != nil {
		return fmt.Errorf("save the router %s: %w", replayer.Name, err)
	}
	return nil
}

// ExpireEarly brings a replayer's expiry forward, unless it has called again since it was saved.
func ExpireEarly(tx *gorm.DB, saved *Replayer, at database.Millis) error {
	err := tx.Model(&Replayer{}).Where("name = ? AND expires_at = ?", saved.Name, saved.ExpiresAt).
		Update("expires_at", at).Error
	if err != nil {
		return fmt.Errorf("save that the router %s has gone: %w", saved.Name, err)
	}
	return nil
}

// DeleteReplayers deletes those that expired before a time. It keeps the latest, because [store.HasReplayers]
// must stay true for as long as there may be verdicts.
func DeleteReplayers(tx *gorm.DB, before database.Millis) error {
	latest, err := store.First[Replayer](tx.Order("expires_at DESC"))
	if err != nil || latest == nil {
		return err
	}
	if err := tx.Where("expires_at < ?", min(before, latest.ExpiresAt)).Delete(&Replayer{}).Error; err != nil {
		return fmt.Errorf("forget the routers that no longer replay: %w", err)
	}
	return nil
}
