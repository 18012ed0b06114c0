package store

import (
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// Release is a row of featreg_releases.
type Release struct {
	Revision int64 `gorm:"primaryKey;autoIncrement:false"`
	Stamp    string
	// FeedCursor names the state of the three tables after the release.
	FeedCursor      string
	ChangeID        int64
	Title           string
	Origin          models.Origin
	Authors         []string `gorm:"serializer:json"`
	Approvers       []string `gorm:"serializer:json"`
	Publisher       string
	Teams           []string     `gorm:"serializer:json"`
	Tally           models.Tally `gorm:"embedded"`
	MetadataOnly    bool
	EmergencyReason string
	Flagged         bool
	SignedOffBy     string
	PublishedAt     database.Millis
}

// TableName tells gorm where releases are stored.
func (Release) TableName() string { return "featreg_releases" }

// Model returns the release as users see it.
func (r *Release) Model() models.Release {
	return models.Release{
		Revision: r.Revision, ChangeID: r.ChangeID, Title: r.Title, Origin: r.Origin,
		Authors: orEmpty(r.Authors), Approvers: orEmpty(r.Approvers), Publisher: r.Publisher, Teams: orEmpty(r.Teams),
		Tally: r.Tally, At: r.PublishedAt.Time(), MetadataOnly: r.MetadataOnly,
		EmergencyReason: r.EmergencyReason, Flagged: r.Flagged, SignedOffBy: r.SignedOffBy,
	}
}

// orEmpty keeps null out of JSON lists.
func orEmpty(names []string) []string {
	if names == nil {
		return []string{}
	}
	return names
}

// Cursor parses FeedCursor.
func (r *Release) Cursor() models.Cursor {
	cursor, _ := models.ParseCursor(r.FeedCursor)
	return cursor
}

// AddRelease records a release and its edits, and returns their seal for the audit log.
func AddRelease(tx *gorm.DB, release *Release, edits []models.Edit) (seal string, err error) {
	if err := tx.Create(release).Error; err != nil {
		return "", err
	}
	versions, err := addVersions(tx, release.Revision, edits)
	return release.seal(versions), err
}

// FindRelease returns a release, or nil.
func FindRelease(tx *gorm.DB, revision int64) (*Release, error) {
	return First[Release](tx.Where("revision = ?", revision))
}

// ReleasesFrom lists up to limit releases, oldest first, starting with the given one.
func ReleasesFrom(tx *gorm.DB, revision int64, limit int) (releases []Release, err error) {
	err = tx.Where("revision >= ?", revision).Order("revision").Limit(limit).Find(&releases).Error
	return releases, err
}

// Releases pages through all releases up to latest, or through the flagged ones.
func Releases(tx *gorm.DB, latest int64, flaggedOnly bool, w Window) (models.Page[models.Release], error) {
	total := &latest // revisions have no gaps
	if flaggedOnly {
		tx, total = tx.Where("flagged = ?", true), nil
	}
	return ReadPage(tx.Where("revision <= ?", latest), "revision", w, total, func(r *Release) (models.Release, int64) {
		return r.Model(), r.Revision
	})
}

// RevisionAt returns the last revision published by a time, or 0.
func RevisionAt(tx *gorm.DB, at time.Time) (int64, error) {
	release, err := First[Release](tx.Where("published_at <= ?", database.MillisOf(at)).Order("published_at DESC, revision DESC"))
	if release == nil {
		return 0, err
	}
	return release.Revision, nil
}

// SignOff clears a release's emergency flag.
func SignOff(tx *gorm.DB, release *Release, by string) error {
	release.Flagged, release.SignedOffBy = false, by
	return tx.Select("flagged", "signed_off_by").Updates(release).Error
}
