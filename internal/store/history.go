package store

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// VersionKey names what one release did to one item.
type VersionKey struct {
	Item     models.Ref
	Revision int64
}

// eachVersion runs a query for kind, item_id, the item before and after, and revision.
func eachVersion(tx *gorm.DB, query string, args []any, visit func(revision int64, edit models.Edit)) error {
	return database.Each(tx, query, args, func(row []sql.RawBytes) error {
		revision, err := strconv.ParseInt(string(row[4]), 10, 64)
		if err != nil {
			return err
		}
		edit, err := decodeSides(refOf(row[0], row[1]), row[2], row[3])
		if err != nil {
			return err
		}
		visit(revision, edit)
		return nil
	})
}

// EachVersionOf visits every version of some items, each item's oldest first. A deletion has no item.
func EachVersionOf(tx *gorm.DB, items []models.Ref, visit func(VersionKey, *models.Item)) error {
	visitEdit := func(revision int64, edit models.Edit) {
		visit(VersionKey{Item: edit.Ref(), Revision: revision}, edit.After)
	}
	for among := range AmongItems(items) {
		query := "SELECT kind, item_id, NULL, item_after, revision FROM featreg_versions WHERE " + among +
			" ORDER BY item_id, revision"
		if err := eachVersion(tx, query, nil, visitEdit); err != nil {
			return fmt.Errorf("read the versions of %d items: %w", len(items), err)
		}
	}
	return nil
}

// MaskedVersions reads some versions in one query, and masks their secrets. SQLite takes up to 500.
func MaskedVersions(tx *gorm.DB, keys []VersionKey) (map[VersionKey]models.Edit, error) {
	// With OR in place of UNION, a database may choose to read the whole of a large release.
	const selectOne = "SELECT kind, item_id, item_before, item_after, revision FROM featreg_versions" +
		" WHERE kind = ? AND item_id = ? AND revision = ?"
	var selects []string
	var args []any
	for _, key := range keys {
		selects = append(selects, selectOne)
		args = append(args, string(key.Item.Kind), key.Item.ID, key.Revision)
	}
	found := map[VersionKey]models.Edit{}
	err := eachVersion(tx, strings.Join(selects, " UNION ALL "), args, func(revision int64, edit models.Edit) {
		found[VersionKey{Item: edit.Ref(), Revision: revision}] = edit.Masked()
	})
	if err != nil {
		return nil, fmt.Errorf("read %d versions: %w", len(keys), err)
	}
	return found, nil
}

// ReleasesAmong pages through the releases with some revisions, which are sorted, the oldest first.
func ReleasesAmong(tx *gorm.DB, revisions []int64, w Window) (models.Page[models.Release], error) {
	total := int64(len(revisions))
	if below, isID := models.ParseID(w.Cursor); isID {
		end, _ := slices.BinarySearch(revisions, below)
		revisions = revisions[:end]
	}
	newest := revisions[max(0, len(revisions)-w.Size()-1):] // one more shows whether another page follows
	return ReadPage(tx.Where("revision IN ?", newest), "revision", w, &total, showRelease)
}

// ReleasesBetween pages through the releases after one revision, up to another.
func ReleasesBetween(tx *gorm.DB, after, upTo int64, w Window) (models.Page[models.Release], error) {
	total := max(0, upTo-after) // revisions have no gaps
	return ReadPage(tx.Where("revision > ? AND revision <= ?", after, upTo), "revision", w, &total, showRelease)
}

func showRelease(r *Release) (models.Release, int64) { return r.Model(), r.Revision }

// FlaggedRevisions lists the emergency releases that nobody has signed off, the oldest first.
func FlaggedRevisions(tx *gorm.DB) ([]int64, error) {
	var revisions []int64
	err := tx.Model(&Release{}).Where("flagged = ?", true).Order("revision").Pluck("revision", &revisions).Error
	if err != nil {
		return nil, fmt.Errorf("list the flagged releases: %w", err)
	}
	return revisions, nil
}

// EachReleasesTeams visits the teams of the releases after one revision and up to another, the oldest first.
func EachReleasesTeams(tx *gorm.DB, after, upTo int64, visit func(revision int64, teams []string)) error {
	const query = "SELECT revision, COALESCE(teams, 'null') FROM featreg_releases" +
		" WHERE revision > ? AND revision <= ? ORDER BY revision"
	err := database.Each(tx, query, []any{after, upTo}, func(row []sql.RawBytes) error {
		revision, err := strconv.ParseInt(string(row[0]), 10, 64)
		if err != nil {
			return err
		}
		var teams []string
		if err := json.Unmarshal(row[1], &teams); err != nil {
			return err
		}
		visit(revision, teams)
		return nil
	})
	if err != nil {
		return fmt.Errorf("read the teams of the releases after %d: %w", after, err)
	}
	return nil
}
