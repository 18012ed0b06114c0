package store

import (
	"fmt"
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
	FeedCursor string
	// SetsCursor names the state with feature sets too. It is empty if that is FeedCursor.
	SetsCursor      string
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
		Revision:        r.Revision,
		ChangeID:        r.ChangeID,
		Title:           r.Title,
		Origin:          r.Origin,
		Authors:         orEmpty(r.Authors),
		Approvers:       orEmpty(r.Approvers),
		Publisher:       r.Publisher,
		Teams:           orEmpty(r.Teams),
		Tally:           r.Tally,
		At:              r.PublishedAt.Time(),
		MetadataOnly:    r.MetadataOnly && r.CursorFor(true).Revision != r.Revision,
		EmergencyReason: r.EmergencyReason,
		Flagged:         r.Flagged,
		SignedOffBy:     r.SignedOffBy,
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

// CursorFor returns the cursor after the release, of the feed with feature sets or of that without.
func (r *Release) CursorFor(readsSets bool) models.Cursor {
	cursor := r.Cursor()
	if readsSets && r.SetsCursor != "" {
		cursor, _ = models.ParseCursor(r.SetsCursor)
	}
	cursor.Sets = readsSets
	return cursor
}

// SetsDigest is the feature sets' share of the digest after the release.
func (r *Release) SetsDigest() models.Digest { return r.CursorFor(true).Digest - r.Cursor().Digest }

// AddRelease records a release and its edits, and returns their seal for the audit log.
func AddRelease(tx *gorm.DB, release *Release, edits []models.Edit) (seal string, err error) {
	if err := tx.Create(release).Error; err != nil {
		return "", fmt.Errorf("add release %d: %w", release.Revision, err)
	}
	versions, err := addVersions(tx, release.Revision, edits)
	if err != nil {
		return "", fmt.Errorf("save the edits of release %d: %w", release.Revision, err)
	}
	return release.seal(versions), nil
}

// FindRelease returns a release, or nil.
func FindRelease(tx *gorm.DB, revision int64) (*Release, error) {
	return First[Release](tx.Where("revision = ?", revision))
}

// ReleasesFrom lists up to limit releases, oldest first, starting with the given one.
func ReleasesFrom(tx *gorm.DB, revision int64, limit int) ([]Release, error) {
	return find[Release](tx.Where("revision >= ?", revision).Order("revision").Limit(limit))
}

// Releases pages through all releases up to latest, or through the flagged ones.
func Releases(tx *gorm.DB, latest int64, flaggedOnly bool, w Window) (models.Page[models.Release], error) {
	if flaggedOnly {
		return ReadPage(tx.Where("revision <= ? AND flagged = ?", latest, true), "revision", w, nil, showRelease)
	}
	return ReleasesBetween(tx, 0, latest, w)
}

// RevisionAt returns the last revision published by a time, or 0.
func RevisionAt(tx *gorm.DB, at time.Time) (int64, error) {
	published := tx.Where("published_at <= ?", database.MillisOf(at))
	release, err := First[Release](published.Order("published_at DESC, revision DESC"))
	if err != nil || release == nil {
		return 0, err
	}
	return release.Revision, nil
}

// SignOff clears a release's emergency flag.
func SignOff(tx *gorm.DB, release *Release, by string) error {
	release.Flagged = false
	release.SignedOffBy = by
	if err := tx.Select("flagged", "signed_off_by").Updates(release).Error; err != nil {
		return fmt.Errorf("sign off release %d: %w", release.Revision, err)
	}
	return nil
}

// CountEdits counts the edits of the releases that lead from one revision to another.
func CountEdits(tx *gorm.DB, from, to int64) (int, error) {
	var count int
	releases := tx.Model(&Release{}).Where("revision > ? AND revision <= ?", from, to)
	err := releases.Select("COALESCE(SUM(added + changed + deleted), 0)").Scan(&count).Error
	if err != nil {
		return 0, fmt.Errorf("count the edits from revision %d to %d: %w", from, to, err)
	}
	return count, nil
}
