package store

import (
	"database/sql"
	"fmt"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
)

// TimeZoneTable holds the zone in which history has the values of a site's TIMESTAMP columns.
// MySQL prints those in the session's zone, so in any other they would all differ from history.
const TimeZoneTable = "featreg_time_zone"

// TimeZone returns the recorded zone, or "" if the registry has not yet served from MySQL.
func TimeZone(tx *gorm.DB) (string, error) {
	var zone string
	err := database.Each(tx, "SELECT name FROM "+TimeZoneTable+" WHERE id = 1", nil, func(row []sql.RawBytes) error {
		zone = string(row[0])
		return nil
	})
	if err != nil {
		return "", fmt.Errorf("read the recorded time zone: %w", err)
	}
	return zone, nil
}

// RecordTimeZone records the zone of a MySQL database, unless another replica has just done so.
func RecordTimeZone(tx *gorm.DB, zone string) error {
	insert := "INSERT INTO " + TimeZoneTable + " (id, name) VALUES (1, ?) ON DUPLICATE KEY UPDATE id = id"
	if err := database.Exec(tx, insert, zone); err != nil {
		return fmt.Errorf("record the time zone: %w", err)
	}
	return nil
}

// UseTimeZone makes the sessions of db use the zone that a database, which may be a backup, has recorded.
func UseTimeZone(db *database.DB, recordedIn *gorm.DB) error {
	zone, err := TimeZone(recordedIn)
	if err != nil {
		return err
	}
	db.UseTimeZone(zone)
	return nil
}
