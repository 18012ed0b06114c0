package store

import (
	"bytes"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"slices"
	"strconv"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// versionHash is the hash of what one release did to one item.
type versionHash [sha256.Size]byte

func hashVersion(ref models.Ref, before, after []byte) versionHash {
	head := hashInput{}.text(string(ref.Kind)).number(ref.ID, int64(len(before)))
	return sha256.Sum256(slices.Concat(head, before, after))
}

// seal hashes all of a release that never changes, which leaves out its sign-off.
func (r *Release) seal(versions []versionHash) string {
	sealed := hashInput{}.
		number(r.Revision, r.ChangeID, int64(r.PublishedAt)).
		number(int64(r.Tally.Added), int64(r.Tally.Changed), int64(r.Tally.Deleted)).
		text(r.Stamp, r.FeedCursor, r.Title, string(r.Origin), r.Publisher, r.EmergencyReason).
		text(strconv.FormatBool(r.MetadataOnly)).
		list(r.Authors).
		list(r.Approvers).
		list(r.Teams)
	if r.SetsCursor != "" { // so that releases from before feature sets keep their seals
		sealed = sealed.text(r.SetsCursor)
	}
	slices.SortFunc(versions, func(a, b versionHash) int { return bytes.Compare(a[:], b[:]) })
	for _, version := range versions {
		sealed = append(sealed, version[:]...)
	}
	return sealed.hash()
}

// StoredRelease is a release as the database holds it now.
type StoredRelease struct {
	Release
	// Edits leave out those that cannot be decoded. Seal covers them all the same.
	Edits []models.Edit
	Seal  string
}

// EachRelease visits all of history, oldest first.
func EachRelease(tx *gorm.DB, visit func(*StoredRelease)) error {
	var batch []Release
	visitBatch := func(*gorm.DB, int) error {
		for _, release := range batch {
			stored, err := readStoredRelease(tx, release)
			if err != nil {
				return err
			}
			visit(stored)
		}
		return nil
	}
	if err := tx.FindInBatches(&batch, walkBatch, visitBatch).Error; err != nil {
		return fmt.Errorf("read the history: %w", err)
	}
	return nil
}

// readStoredRelease reads a release's edits, and works out its seal from their stored bytes.
func readStoredRelease(tx *gorm.DB, release Release) (*StoredRelease, error) {
	stored := &StoredRelease{Release: release}
	var versions []versionHash
	err := database.Each(tx, selectReleaseEdits, []any{release.Revision}, func(row []sql.RawBytes) error {
		ref := refOf(row[0], row[1])
		before, after := row[2], row[3]
		versions = append(versions, hashVersion(ref, before, after))
		if edit, err := decodeSides(ref, before, after); err == nil {
			stored.Edits = append(stored.Edits, edit)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the edits of release %d: %w", release.Revision, err)
	}
	stored.Seal = release.seal(versions)
	return stored, nil
}

// StrayVersions counts the versions of items that belong to no release.
func StrayVersions(tx *gorm.DB) (int64, error) {
	var count int64
	strays := tx.Model(&versionRecord{}).Where("revision NOT IN (SELECT revision FROM featreg_releases)")
	if err := strays.Count(&count).Error; err != nil {
		return 0, fmt.Errorf("count the versions that belong to no release: %w", err)
	}
	return count, nil
}
