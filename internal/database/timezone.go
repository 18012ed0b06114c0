package database

import (
	"database/sql"
	"fmt"
	"strings"
	"time"

	"gorm.io/gorm"
)

// UseTimeZone makes MySQL read and write times in a zone from now on, unless the URL names another.
// It does nothing for "" or on SQLite. No connection may be in use.
func (db *DB) UseTimeZone(zone string) {
	if db.Dialect != MySQL || zone == "" || db.sessions.zoneInURL {
		return
	}
	if previous := db.sessions.timeZone.Swap(&zone); previous != nil && *previous == zone {
		return
	}
	// This closes the connections that were made without it.
	db.reconnect()
}

// A zone counts as fixed if its offset is the same in each winter and summer of these years.
// China's last daylight saving time was in 1991, and a TIMESTAMP ends in January 2038.
const (
	firstFixedYear = 1992
	lastFixedYear  = 2037
)

// TimeZone names the zone of a MySQL session. It returns an offset such as +08:00 if that says
// it all, because SYSTEM means something else on another host, and not every server knows names.
func TimeZone(tx *gorm.DB) (string, error) {
	var instants []int64
	selected := []string{"@@session.time_zone"}
	for year := firstFixedYear; year <= lastFixedYear; year++ {
		for _, month := range []time.Month{time.January, time.July} {
			instant := time.Date(year, month, 15, 0, 0, 0, 0, time.UTC).Unix()
			instants = append(instants, instant)
			selected = append(selected, fmt.Sprintf("FROM_UNIXTIME(%d)", instant))
		}
	}
	var name, offset string
	offsets := map[string]bool{}
	err := Each(tx, "SELECT "+strings.Join(selected, ", "), nil, func(row []sql.RawBytes) error {
		name = string(row[0])
		for i, instant := range instants {
			offset = OffsetOf(string(row[i+1]), instant)
			offsets[offset] = true
		}
		return nil
	})
	if err != nil {
		return "", fmt.Errorf("read the server's time zone: %w", err)
	}
	if len(offsets) == 1 && offset != "" {
		return offset, nil
	}
	return name, nil
}

// The offsets that every server takes. Those in use are all whole quarters of an hour.
const (
	lowestOffset  = -12 * time.Hour
	highestOffset = 13 * time.Hour
	offsetStep    = 15 * time.Minute
)

// OffsetOf returns the zone, such as +08:00, in which MySQL prints a Unix time as that text, or "" if there is none.
func OffsetOf(printed string, instant int64) string {
	clock, err := time.Parse(time.DateTime, printed)
	if err != nil {
		return ""
	}
	offset := clock.Truncate(time.Second).Sub(time.Unix(instant, 0))
	if offset < lowestOffset || offset > highestOffset || offset%offsetStep != 0 {
		return ""
	}
	return clock.In(time.FixedZone("", int(offset.Seconds()))).Format("-07:00")
}
