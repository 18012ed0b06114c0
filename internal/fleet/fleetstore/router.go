package fleetstore

import (
	"database/sql"
	"slices"
	"strconv"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
)

// RouterRow is a row of featreg_routers.
type RouterRow struct {
	Name   string
	Status string // JSON: a models.RouterStatus, and what the fleet notes beside it
	SeenAt database.Millis
	// Stopped rows stay a while, so that a replica that is late with an older report cannot bring the router back.
	Stopped bool
}

// Two replicas may hold reports of one router. Whichever saves last, the newer report stays.
// MySQL assigns from left to right, so seen_at comes last.
const (
	keepNewerMySQL = `ON DUPLICATE KEY UPDATE status = IF(VALUES(seen_at) >= seen_at, VALUES(status), status),
		stopped = IF(VALUES(seen_at) >= seen_at, VALUES(stopped), stopped),
		seen_at = GREATEST(VALUES(seen_at), seen_at)`
	keepNewerSQLite = `ON CONFLICT (name) DO UPDATE SET status = excluded.status, stopped = excluded.stopped,
		seen_at = excluded.seen_at WHERE excluded.seen_at >= seen_at`
)

// SaveRouters stores reports. Give them in order of name, so that replicas lock rows in one order.
func SaveRouters(tx *gorm.DB, routers []RouterRow) error {
	rows := database.NewInserter(tx, "featreg_routers (name, status, seen_at, stopped)")
	rows.OnConflict = keepNewerSQLite
	if tx.Name() == string(database.MySQL) {
		rows.OnConflict = keepNewerMySQL
	}
	for _, router := range routers {
		if err := rows.Add(router.Name, router.Status, int64(router.SeenAt), router.Stopped); err != nil {
			return err
		}
	}
	return rows.Flush()
}

const selectRouters = "SELECT name, status, seen_at, stopped + 0 FROM featreg_routers"

// EachRouter visits every row.
func EachRouter(tx *gorm.DB, visit func(RouterRow) error) error {
	return database.Each(tx, selectRouters, nil, asRouter(visit))
}

// EachRouterNamed visits the rows that some names have.
func EachRouterNamed(tx *gorm.DB, names []string, visit func(RouterRow) error) error {
	return store.EachAmong(tx, selectRouters+" WHERE name IN", names, asRouter(visit))
}

func asRouter(visit func(RouterRow) error) func([]sql.RawBytes) error {
	return func(row []sql.RawBytes) error {
		seenAt, err := strconv.ParseInt(string(row[2]), 10, 64)
		if err != nil {
			return err
		}
		return visit(RouterRow{
			Name:    string(row[0]),
			Status:  string(row[1]),
			SeenAt:  database.Millis(seenAt),
			Stopped: string(row[3]) != "0",
		})
	}
}

// DeleteRouters deletes the rows of some names.
func DeleteRouters(tx *gorm.DB, names []string) error {
	return store.ExecAmong(tx, "DELETE FROM featreg_routers WHERE name IN", names)
}

// PurgeRouters deletes the routers that fell silent before one time, or stopped before another.
func PurgeRouters(tx *gorm.DB, silentBefore, stoppedBefore database.Millis) error {
	const purge = "DELETE FROM featreg_routers WHERE seen_at < ? OR stopped AND seen_at < ?"
	return database.Exec(tx, purge, int64(silentBefore), int64(stoppedBefore))
}

// AnnouncedRouters returns, by name, the revision at which each router was last announced as being behind.
func AnnouncedRouters(tx *gorm.DB) (map[string]int64, error) {
	announced := map[string]int64{}
	const query = "SELECT name, announced_revision FROM featreg_routers WHERE announced_revision >= 0"
	err := database.Each(tx, query, nil, func(row []sql.RawBytes) (err error) {
		announced[string(row[0])], err = strconv.ParseInt(string(row[1]), 10, 64)
		return err
	})
	return announced, err
}

// MarkAnnounced notes that people have been told of routers that are stuck at a revision.
func MarkAnnounced(tx *gorm.DB, names []string, revision int64) error {
	const update = "UPDATE featreg_routers SET announced_revision = ? WHERE name IN ?"
	for batch := range slices.Chunk(names, database.BatchArgs(tx)) {
		if err := tx.Exec(update, revision, batch).Error; err != nil {
			return err
		}
	}
	return nil
}

// FirstMissed returns the first release after a revision that a router would have been sent, or nil.
func FirstMissed(tx *gorm.DB, revision int64, readsSets bool) (*store.Release, error) {
	later := tx.Where("revision > ? AND metadata_only = ?", revision, false)
	if readsSets {
		// A release that changed only a feature set begins its cursor with its own revision.
		const changedSets = "sets_cursor <> '' AND SUBSTR(sets_cursor, 1, INSTR(sets_cursor, '-') - 1) + 0 = revision"
		later = tx.Where("revision > ? AND (metadata_only = ? OR "+changedSets+")", revision, false)
	}
	return store.First[store.Release](later.Order("revision"))
}

// ReleaseCursors returns some releases by revision, with only their cursors.
func ReleaseCursors(tx *gorm.DB, revisions []int64) (map[int64]store.Release, error) {
	releases := map[int64]store.Release{}
	const query = "SELECT revision, feed_cursor, sets_cursor FROM featreg_releases WHERE revision IN"
	err := store.EachAmong(tx, query, revisions, func(row []sql.RawBytes) error {
		revision, err := strconv.ParseInt(string(row[0]), 10, 64)
		releases[revision] = store.Release{FeedCursor: string(row[1]), SetsCursor: string(row[2])}
		return err
	})
	return releases, err
}
