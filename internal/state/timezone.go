package state

import (
	"context"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
)

// settleTimeZone records, at the first start on MySQL, the zone that featreg's sessions keep from then on.
// It is the site's and not UTC, so that defaults and triggers go on writing the site's time of day.
func (r *Replica) settleTimeZone(ctx context.Context) error {
	if r.db.Dialect != database.MySQL {
		return nil
	}
	db := r.db.WithContext(ctx)
	zone, err := store.TimeZone(db)
	if err != nil {
		return err
	}
	if zone == "" {
		zone, err = r.tables.Load().TimeZoneOf(db, r.view.Load().Catalog.Unmasked)
		if err != nil {
			return err
		}
		if err := store.RecordTimeZone(db, zone); err != nil {
			return err
		}
	}
	return store.UseTimeZone(r.db, db)
}
