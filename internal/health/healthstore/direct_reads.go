package healthstore

import (
	"database/sql"
	"slices"
	"strconv"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// NoteDirectReads records a day on which callers asked for some items by their own ids. It sorts the items.
func NoteDirectReads(tx *gorm.DB, day models.Day, items []models.Ref) error {
	slices.SortFunc(items, models.Ref.Compare) // one order, so that replicas cannot deadlock
	rows := database.NewInserter(tx, "featreg_direct_reads (kind, item_id, day)")
	rows.OnConflict = store.Upsert(tx, "kind, item_id", "CASE WHEN NEW > OLD THEN NEW ELSE OLD END", "day")
	for _, ref := range items {
		if err := rows.Add(string(ref.Kind), ref.ID, int64(day)); err != nil {
			return err
		}
	}
	return rows.Flush()
}

// LastDirectReads returns the last such day of each of some items, if it has one.
func LastDirectReads(tx *gorm.DB, items []models.Ref) (map[models.Ref]models.Day, error) {
	last := map[models.Ref]models.Day{}
	note := func(row []sql.RawBytes) error {
		id, err := strconv.ParseInt(string(row[1]), 10, 64)
		if err != nil {
			return err
		}
		day, err := strconv.Atoi(string(row[2]))
		last[models.Ref{Kind: models.Kind(row[0]), ID: id}] = models.Day(day)
		return err
	}
	for among := range store.AmongItems(items) {
		query := "SELECT kind, item_id, day FROM featreg_direct_reads WHERE " + among
		if err := database.Each(tx, query, nil, note); err != nil {
			return nil, err
		}
	}
	return last, nil
}
