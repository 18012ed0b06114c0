package store

import (
	"fmt"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// Change is a row of featreg_changes.
type Change struct {
	ID      int64
	Version int
	// Status is never [models.Approved]: that is worked out from Approvers, by today's roles and policy.
	Status      models.Status
	Title       string
	Description string
	Origin      models.Origin
	Author      string
	Authors     []string     `gorm:"serializer:json"`
	Approvers   []string     `gorm:"serializer:json"`
	Teams       []string     `gorm:"serializer:json"`
	RiskyTeams  []string     `gorm:"serializer:json"`
	Consent     Consent      `gorm:"serializer:json"`
	Tally       models.Tally `gorm:"embedded"`
	Revision    int64
	// Restores is the revision that a revert goes back to. It may bring back that revision's problems.
	Restores int64
	// NextStage is the change that took the rest of this one in a staged publish.
	NextStage int64
	// Fingerprint is a hash of the current version's edits.
	Fingerprint string
	CreatedAt   database.Millis `gorm:"autoCreateTime:false"`
	UpdatedAt   database.Millis `gorm:"autoUpdateTime:false"`
}

// TableName tells gorm where changes are stored.
func (Change) TableName() string { return "featreg_changes" }

// AfterFind is called by gorm. It reads the "approved" that featreg once stored as what it was: a change in review.
func (c *Change) AfterFind(*gorm.DB) error {
	if c.Status == models.Approved {
		c.Status = models.InReview
	}
	return nil
}

// Model returns the change as users see it, with the status that was worked out for it.
func (c *Change) Model(status models.Status) models.Change {
	return models.Change{
		ID:          c.ID,
		Version:     c.Version,
		Status:      status,
		Standing:    models.Standing(status),
		Title:       c.Title,
		Description: c.Description,
		Origin:      c.Origin,
		Author:      c.Author,
		Authors:     orEmpty(c.Authors),
		Approvers:   orEmpty(c.Approvers),
		Teams:       orEmpty(c.Teams),
		RiskyTeams:  orEmpty(c.RiskyTeams),
		Tally:       c.Tally,
		Revision:    c.Revision,
		CreatedAt:   c.CreatedAt.Time(),
		UpdatedAt:   c.UpdatedAt.Time(),
	}
}

// SaveChange adds a change, giving it its id, or updates it.
func SaveChange(tx *gorm.DB, change *Change) error {
	if change.ID == 0 {
		if err := tx.Create(change).Error; err != nil {
			return fmt.Errorf("add a change: %w", err)
		}
		return nil
	}
	if err := tx.Select("*").Updates(change).Error; err != nil {
		return fmt.Errorf("save change %d: %w", change.ID, err)
	}
	return nil
}

// FindChange returns a change, or nil.
func FindChange(tx *gorm.DB, id int64) (*Change, error) { return First[Change](tx.Where("id = ?", id)) }

// FindChanges returns those of some changes that exist.
func FindChanges(tx *gorm.DB, ids []int64) ([]*Change, error) {
	var changes []*Change
	if err := tx.Where("id IN ?", ids).Find(&changes).Error; err != nil {
		return nil, fmt.Errorf("read changes: %w", err)
	}
	return changes, nil
}
