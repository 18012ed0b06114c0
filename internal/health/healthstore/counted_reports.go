package healthstore

import (
	"database/sql"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
)

// ClaimCounts notes the digests of routers' counts, and returns those that no replica has noted before.
func ClaimCounts(tx *gorm.DB, digests []string, now time.Time) (map[string]bool, error) {
	stamp := store.NewStamp()
	digests = slices.Compact(slices.Sorted(slices.Values(digests))) // one order, so that replicas cannot deadlock
	fresh := map[string]bool{}
	const digestsPerQuery = 150
	for batch := range slices.Chunk(digests, digestsPerQuery) {
		rows := database.NewInserter(tx, "featreg_counted_reports (digest, stamp, taken_at)")
		rows.OnConflict = store.Upsert(tx, "digest", "OLD", "stamp")
		args := []any{stamp}
		for _, digest := range batch {
			if err := rows.Add(digest, stamp, now.UnixMilli()); err != nil {
				return nil, err
			}
			args = append(args, digest)
		}
		if err := rows.Flush(); err != nil {
			return nil, err
		}
		query := "SELECT digest FROM featreg_counted_reports WHERE stamp = ? AND digest IN " +
			database.Placeholders(len(batch))
		err := database.Each(tx, query, args, func(row []sql.RawBytes) error {
			fresh[string(row[0])] = true
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return fresh, nil
}

// PurgeCounted forgets the digests from before a time.
func PurgeCounted(tx *gorm.DB, before time.Time) error {
	return database.Exec(tx, "DELETE FROM featreg_counted_reports WHERE taken_at < ?", before.UnixMilli())
}
