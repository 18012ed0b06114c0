package tables

import (
	"database/sql"
	"fmt"
	"strings"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// TimeZoneOf returns the zone in which published items hold their TIMESTAMP values. That is the
// session's, unless most of those values differ from their rows by one offset: then the server's
// zone has changed since they were recorded. A single value that differs is likelier to be drift.
func (t *Tables) TimeZoneOf(tx *gorm.DB, published func(models.Ref) *models.Item) (string, error) {
	total := 0
	byOtherZone := map[string]int{}
	for _, kind := range models.Kinds() {
		for _, column := range t.Schema.Table(kind).Columns {
			if !strings.HasPrefix(column.SQLType, "timestamp") {
				continue
			}
			err := t.eachTimestamp(tx, kind, column, func(id int64, printed string, instant int64) {
				item := published(models.Ref{Kind: kind, ID: id})
				if item == nil {
					return
				}
				total++
				if recorded := item.Text(column.Name); recorded != printed {
					byOtherZone[database.OffsetOf(recorded, instant)]++
				}
			})
			if err != nil {
				return "", fmt.Errorf("read the times in %s: %w", t.name(kind), err)
			}
		}
	}
	for zone, count := range byOtherZone {
		if zone != "" && count > 1 && count > total/2 {
			return zone, nil
		}
	}
	return database.TimeZone(tx)
}

// eachTimestamp visits the values of a TIMESTAMP column, as the session prints them and in Unix time.
func (t *Tables) eachTimestamp(tx *gorm.DB, kind models.Kind, column models.Column,
	visit func(id int64, printed string, instant int64),
) error {
	key := t.Schema.Table(kind).Column(kind.Spec().Key)
	query := fmt.Sprintf("SELECT %[1]s, %[2]s, FLOOR(UNIX_TIMESTAMP(%[2]s)) FROM %[3]s",
		t.selection(key), database.Quote(column.SQLName), t.name(kind))
	return database.Each(tx, query, nil, func(row []sql.RawBytes) error {
		id, hasID := models.Text(string(row[0])).Int()
		instant, _ := models.Text(string(row[2])).Int() // 0 for NULL and for the zero date
		if hasID && instant > 0 {
			visit(id, string(row[1]), instant)
		}
		return nil
	})
}
