package store

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/models"
)

// AmongItems yields conditions on the columns kind and item_id that together pick some items.
func AmongItems(items []models.Ref) iter.Seq[string] {
	const idsPerQuery = 5000
	return func(yield func(string) bool) {
		for _, kind := range models.AllKinds() {
			var ids []string
			for _, ref := range items {
				if ref.Kind == kind {
					ids = append(ids, strconv.FormatInt(ref.ID, 10))
				}
			}
			for batch := range slices.Chunk(ids, idsPerQuery) {
				if !yield(fmt.Sprintf("kind = '%s' AND item_id IN (%s)", kind, strings.Join(batch, ","))) {
					return
				}
			}
		}
	}
}

// EachEditSince visits, in no order, what the releases after a time did to some items.
func EachEditSince(
	tx *gorm.DB, items []models.Ref, since time.Time, visit func(revision int64, edit models.Edit),
) error {
	earlier, err := RevisionAt(tx, since)
	if err != nil {
		return fmt.Errorf("find the revision of %s: %w", since, err)
	}
	const query = "SELECT kind, item_id, item_before, item_after, revision FROM featreg_versions" +
		" WHERE revision > ? AND "
	for among := range AmongItems(items) {
		if err := eachVersion(tx, query+among, []any{earlier}, visit); err != nil {
			return fmt.Errorf("read the edits after revision %d: %w", earlier, err)
		}
	}
	return nil
}
