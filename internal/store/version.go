package store

import (
	"database/sql"
	"fmt"
	"slices"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

func addVersions(tx *gorm.DB, revision int64, edits []models.Edit) ([]versionHash, error) {
	hashes := make([]versionHash, len(edits))
	versions := database.NewInserter(tx, "featreg_versions (kind, item_id, revision, item_before, item_after)")
	for i, edit := range edits {
		before, after := encodeItem(edit.Before), encodeItem(edit.After)
		hashes[i] = hashVersion(edit.Ref(), before, after)
		if err := versions.Add(string(edit.Kind), edit.ID, revision, before, after); err != nil {
			return nil, err
		}
	}
	return hashes, versions.Flush()
}

// readEdits runs a query for kind, item_id and the item before and after.
func readEdits(tx *gorm.DB, query string, args ...any) ([]models.Edit, error) {
	var edits []models.Edit
	err := database.Each(tx, query, args, func(row []sql.RawBytes) error {
		edit, err := decodeSides(refOf(row[0], row[1]), row[2], row[3])
		if err != nil {
			return err
		}
		edits = append(edits, edit)
		return nil
	})
	return edits, err
}

const selectReleaseEdits = "SELECT kind, item_id, item_before, item_after FROM featreg_versions WHERE revision = ?"

// ReleaseEdits returns what a release did, by kind and id.
func ReleaseEdits(tx *gorm.DB, revision int64) ([]models.Edit, error) {
	edits, err := readEdits(tx, selectReleaseEdits, revision)
	if err != nil {
		return nil, fmt.Errorf("read the edits of release %d: %w", revision, err)
	}
	slices.SortFunc(edits, func(a, b models.Edit) int { return a.Ref().Compare(b.Ref()) })
	return edits, nil
}

// LatestItems returns the edits that fill an empty catalog with every published item.
func LatestItems(tx *gorm.DB) ([]models.Edit, error) {
	const query = `SELECT v.kind, v.item_id, NULL, v.item_after FROM featreg_versions v
		WHERE v.item_after IS NOT NULL AND NOT EXISTS (
			SELECT 1 FROM featreg_versions later
			WHERE later.kind = v.kind AND later.item_id = v.item_id AND later.revision > v.revision)`
	edits, err := readEdits(tx, query)
	if err != nil {
		return nil, fmt.Errorf("read the published items: %w", err)
	}
	return edits, nil
}

// Undo returns the edits that take the catalog from one revision back to an earlier one.
func Undo(tx *gorm.DB, from, backTo int64) ([]models.Edit, error) {
	const query = `SELECT v.kind, v.item_id, NULL, v.item_before FROM featreg_versions v
		JOIN (SELECT kind, item_id, MIN(revision) AS revision FROM featreg_versions
			WHERE revision > ? AND revision <= ? GROUP BY kind, item_id) earliest
		ON earliest.kind = v.kind AND earliest.item_id = v.item_id AND earliest.revision = v.revision`
	edits, err := readEdits(tx, query, backTo, from)
	if err != nil {
		return nil, fmt.Errorf("read the items as of revision %d: %w", backTo, err)
	}
	return edits, nil
}

// ItemAt returns an item as it was at a revision, or nil if it did not exist then.
func ItemAt(tx *gorm.DB, ref models.Ref, revision int64) (*models.Item, error) {
	const query = `SELECT kind, item_id, NULL, item_after FROM featreg_versions
		WHERE kind = ? AND item_id = ? AND revision <= ? ORDER BY revision DESC LIMIT 1`
	edits, err := readEdits(tx, query, string(ref.Kind), ref.ID, revision)
	if err != nil {
		return nil, fmt.Errorf("read %s as of revision %d: %w", ref.Message(), revision, err)
	}
	if len(edits) == 0 {
		return nil, nil
	}
	return edits[0].After, nil
}

type versionRecord struct {
	Revision              int64
	ItemBefore, ItemAfter []byte
}

func (versionRecord) TableName() string { return "featreg_versions" }

// Versions pages through the releases that touched an item. Its secrets are masked.
func Versions(tx *gorm.DB, ref models.Ref, w Window) (models.Page[models.ItemVersion], error) {
	query := tx.Where("kind = ? AND item_id = ?", ref.Kind, ref.ID)
	records, err := ReadPage(query, "revision", w, nil, func(v *versionRecord) (*versionRecord, int64) {
		return v, v.Revision
	})
	if err != nil {
		return models.Page[models.ItemVersion]{}, err
	}
	page := models.Page[models.ItemVersion]{Items: []models.ItemVersion{}, Total: records.Total, Next: records.Next}
	if len(records.Items) == 0 {
		return page, nil
	}
	var revisions []int64
	for _, record := range records.Items {
		edit, err := decodeSides(ref, record.ItemBefore, record.ItemAfter)
		if err != nil {
			return models.Page[models.ItemVersion]{}, fmt.Errorf("read release %d: %w", record.Revision, err)
		}
		masked := edit.Masked()
		page.Items = append(page.Items, models.ItemVersion{Before: masked.Before, After: masked.After})
		revisions = append(revisions, record.Revision)
	}
	releases, err := find[Release](tx.Where("revision IN ?", revisions).Order("revision DESC"))
	if err != nil {
		return models.Page[models.ItemVersion]{}, err
	}
	for i := range releases {
		page.Items[i].Release = releases[i].Model()
	}
	return page, nil
}

// The ids of a kind, in a range, that were ever published, and that a change which is not closed wants.
const (
	publishedIDs = " FROM featreg_versions WHERE kind = ? AND item_id BETWEEN ? AND ?"
	wantedIDs    = ` FROM featreg_change_edits e JOIN featreg_changes c ON c.id = e.change_id
		WHERE e.kind = ? AND e.item_id BETWEEN ? AND ? AND c.status NOT IN ?`
)

func closedStatuses() []models.Status { return []models.Status{models.Published, models.Withdrawn} }

// HighestID returns the largest id in a range that was ever published, or that an open change wants, or 0.
// Handing out the next one keeps two authors from picking the same.
func HighestID(tx *gorm.DB, kind models.Kind, ids models.IDRange) (int64, error) {
	var published, wanted int64
	err := tx.Raw("SELECT COALESCE(MAX(item_id), 0)"+publishedIDs, kind, ids.First, ids.Last).Scan(&published).Error
	if err != nil {
		return 0, fmt.Errorf("find the highest published %s id: %w", kind, err)
	}
	const highestWanted = "SELECT COALESCE(MAX(e.item_id), 0)" + wantedIDs
	err = tx.Raw(highestWanted, kind, max(ids.First, published+1), ids.Last, closedStatuses()).Scan(&wanted).Error
	if err != nil {
		return 0, fmt.Errorf("find the highest %s id in open changes: %w", kind, err)
	}
	return max(published, wanted), nil
}

// PublishedIDs lists, in order, the ids in a range that any release has had, those of deleted items too.
func PublishedIDs(tx *gorm.DB, kind models.Kind, ids models.IDRange) ([]int64, error) {
	const query = "SELECT DISTINCT item_id" + publishedIDs + " ORDER BY item_id"
	var published []int64
	if err := tx.Raw(query, kind, ids.First, ids.Last).Scan(&published).Error; err != nil {
		return nil, fmt.Errorf("list the published %s ids in %s: %w", kind, ids, err)
	}
	return published, nil
}

// UsedIDs lists all the ids of which [HighestID] returns the largest.
func UsedIDs(tx *gorm.DB, kind models.Kind, ids models.IDRange) ([]int64, error) {
	const query = "SELECT item_id" + publishedIDs + " UNION SELECT e.item_id" + wantedIDs
	var used []int64
	err := tx.Raw(query, kind, ids.First, ids.Last, kind, ids.First, ids.Last, closedStatuses()).Scan(&used).Error
	if err != nil {
		return nil, fmt.Errorf("list the %s ids in %s: %w", kind, ids, err)
	}
	return used, nil
}
