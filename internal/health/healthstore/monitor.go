package healthstore

import (
	"database/sql"
	"encoding/json"
	"slices"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
)

// Series is the sort of history in a row of featreg_monitor. A row holds one subject's whole
// history as JSON, and whoever writes it holds the lock on the state.
type Series[History any] string

// Load returns the histories of the named subjects, or of all if none is named.
func (s Series[History]) Load(tx *gorm.DB, names ...string) (map[string]History, error) {
	histories := map[string]History{}
	err := s.Each(tx, names, func(name string, history History) { histories[name] = history })
	return histories, err
}

// Each is [Series.Load] with only one history in memory at a time.
func (s Series[History]) Each(tx *gorm.DB, names []string, visit func(name string, history History)) error {
	query := "SELECT name, history FROM featreg_monitor WHERE series = ?"
	args := []any{string(s)}
	if len(names) > 0 {
		query += " AND name IN " + database.Placeholders(len(names))
	}
	for _, name := range names {
		args = append(args, name)
	}
	return database.Each(tx, query, args, func(row []sql.RawBytes) error {
		var history History
		if err := json.Unmarshal(row[1], &history); err != nil {
			return err
		}
		visit(string(row[0]), history)
		return nil
	})
}

// Save stores some histories. If the series then has more than the limit, it forgets those saved longest ago.
func (s Series[History]) Save(tx *gorm.DB, histories map[string]History, now database.Millis, limit int) error {
	rows := database.NewInserter(tx, "featreg_monitor (series, name, history, saved_at, stamp)")
	rows.OnConflict = store.Upsert(tx, "series, name", "NEW", "history", "saved_at", "stamp")
	stamp := store.NewStamp()
	for name, history := range histories {
		encoded, err := json.Marshal(history)
		if err != nil {
			return err
		}
		if err := rows.Add(string(s), name, string(encoded), int64(now), stamp); err != nil {
			return err
		}
	}
	if err := rows.Flush(); err != nil {
		return err
	}
	return s.keepNewest(tx, limit)
}

func (s Series[History]) keepNewest(tx *gorm.DB, limit int) error {
	const query = "SELECT name FROM featreg_monitor WHERE series = ? ORDER BY saved_at DESC, name"
	var names []string
	if err := tx.Raw(query, string(s)).Scan(&names).Error; err != nil {
		return err
	}
	if len(names) <= limit {
		return nil
	}
	return tx.Exec("DELETE FROM featreg_monitor WHERE series = ? AND name IN ?", string(s), names[limit:]).Error
}

// MonitorStamps lists the stamps of all histories. Every save writes a new one, so the list changes with each.
func MonitorStamps(tx *gorm.DB) (stamps []string, err error) {
	err = tx.Raw("SELECT DISTINCT stamp FROM featreg_monitor ORDER BY stamp").Scan(&stamps).Error
	return stamps, err
}

// ClaimReports notes the digests of loaders' reports, and returns those that are new. The state must be locked.
func ClaimReports(tx *gorm.DB, digests []string, now database.Millis) (fresh []string, err error) {
	var seen []string
	const query = "SELECT digest FROM featreg_batch_reports WHERE digest IN ?"
	if err := tx.Raw(query, digests).Scan(&seen).Error; err != nil {
		return nil, err
	}
	rows := database.NewInserter(tx, "featreg_batch_reports (digest, taken_at)")
	for _, digest := range digests {
		if slices.Contains(seen, digest) || slices.Contains(fresh, digest) {
			continue
		}
		if err := rows.Add(digest, int64(now)); err != nil {
			return nil, err
		}
		fresh = append(fresh, digest)
	}
	return fresh, rows.Flush()
}

// PurgeReports forgets the digests from before a time, and the oldest ones if there are more than the limit.
func PurgeReports(tx *gorm.DB, before database.Millis, limit int) error {
	const query = "SELECT taken_at FROM featreg_batch_reports ORDER BY taken_at DESC LIMIT 1 OFFSET ?"
	var oldestKept int64 // stays 0 if there are not that many
	if err := tx.Raw(query, limit).Scan(&oldestKept).Error; err != nil {
		return err
	}
	return database.Exec(tx, "DELETE FROM featreg_batch_reports WHERE taken_at < ?", max(oldestKept, int64(before)))
}
