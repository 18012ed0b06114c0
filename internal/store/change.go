package store

import (
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"fmt"
	"math"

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

// pendingStatuses are those that the row of a change in review or approved can hold.
func pendingStatuses() []models.Status { return []models.Status{models.InReview, models.Approved} }

// Model returns the change as users see it, with the status that was worked out for it.
func (c *Change) Model(status models.Status) models.Change {
	return models.Change{
		ID: c.ID, Version: c.Version, Status: status, Title: c.Title, Description: c.Description, Origin: c.Origin,
		Author: c.Author, Authors: orEmpty(c.Authors), Approvers: orEmpty(c.Approvers),
		Teams: orEmpty(c.Teams), RiskyTeams: orEmpty(c.RiskyTeams), Tally: c.Tally, Revision: c.Revision,
		CreatedAt: c.CreatedAt.Time(), UpdatedAt: c.UpdatedAt.Time(),
	}
}

// SaveChange adds a change, giving it its id, or updates it.
func SaveChange(tx *gorm.DB, change *Change) error {
	if change.ID == 0 {
		return tx.Create(change).Error
	}
	return tx.Select("*").Updates(change).Error
}

// FindChange returns a change, or nil.
func FindChange(tx *gorm.DB, id int64) (*Change, error) { return First[Change](tx.Where("id = ?", id)) }

// PendingImports lists the newest imports of one size that are in review or approved.
func PendingImports(tx *gorm.DB, size models.Tally, limit int) (changes []Change, err error) {
	err = tx.Where("status IN ? AND origin = ? AND added = ? AND changed = ? AND deleted = ?",
		pendingStatuses(), models.OriginImport, size.Added, size.Changed, size.Deleted).
		Order("id DESC").Limit(limit).Find(&changes).Error
	return changes, err
}

// PendingWith returns a change that is in review or approved and has just those edits, or nil.
func PendingWith(tx *gorm.DB, fingerprint string) (*Change, error) {
	return First[Change](tx.Where("status IN ? AND fingerprint = ?", pendingStatuses(), fingerprint))
}

// Content is the edits of one version of a change, ready to be stored.
type Content struct {
	Edits       []models.Edit
	Fingerprint string
	bodies      [][]byte
}

// NewContent encodes edits.
func NewContent(edits []models.Edit) Content {
	content := Content{Edits: edits, bodies: make([][]byte, len(edits))}
	hash := sha256.New()
	for i, edit := range edits {
		content.bodies[i] = encodeEdit(edit)
		hash.Write(fmt.Appendln(nil, edit.Kind, edit.ID))
		hash.Write(content.bodies[i])
	}
	content.Fingerprint = hex.EncodeToString(hash.Sum(nil))
	return content
}

// AddContent stores the edits of a change's current version.
func AddContent(tx *gorm.DB, change *Change, content Content) error {
	rows := database.NewInserter(tx, "featreg_change_edits (change_id, version, position, kind, item_id, body)")
	for i, edit := range content.Edits {
		if err := rows.Add(change.ID, change.Version, i, string(edit.Kind), edit.ID, content.bodies[i]); err != nil {
			return err
		}
	}
	return rows.Flush()
}

// ChangeEdits returns the edits of one version of a change.
func ChangeEdits(tx *gorm.DB, id int64, version int) ([]models.Edit, error) {
	var edits []models.Edit
	const query = "SELECT kind, item_id, body FROM featreg_change_edits WHERE change_id = ? AND version = ? ORDER BY position"
	err := database.Each(tx, query, []any{id, version}, func(row []sql.RawBytes) error {
		edit, err := decodeEdit(refOf(row[0], row[1]), row[2])
		edits = append(edits, edit)
		return err
	})
	return edits, err
}

// EachPending visits the changes that are in review or approved, newest first, with only a few in memory at a time.
func EachPending(tx *gorm.DB, visit func(*Change)) error {
	const batchSize = 200
	for below := int64(math.MaxInt64); ; {
		var batch []Change
		err := tx.Where("status IN ? AND id < ?", pendingStatuses(), below).Order("id DESC").Limit(batchSize).Find(&batch).Error
		if err != nil {
			return err
		}
		for i := range batch {
			visit(&batch[i])
		}
		if len(batch) < batchSize {
			return nil
		}
		below = batch[len(batch)-1].ID
	}
}
