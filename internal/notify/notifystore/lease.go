package notifystore

import (
	"fmt"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// databaseNow is SQL for the time in Unix milliseconds. Leases go by it, because replicas' clocks differ.
func databaseNow(tx *gorm.DB) string {
	if tx.Name() == string(database.SQLite) {
		return "CAST(unixepoch('subsec') * 1000 AS INTEGER)"
	}
	return "(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000)"
}

// ReadyEndpoints lists the endpoints that no sender has, and whose first delivery is due.
func ReadyEndpoints(tx *gorm.DB, now database.Millis) ([]int64, error) {
	const firstIsDue = `(SELECT retry_at FROM featreg_deliveries
		WHERE endpoint_id = featreg_endpoints.id AND status = ? ORDER BY lane, id LIMIT 1) <= ?`
	var ids []int64
	free := tx.Table("featreg_endpoints").Where("busy_until <= " + databaseNow(tx))
	if err := free.Where(firstIsDue, models.DeliveryPending, now).Pluck("id", &ids).Error; err != nil {
		return nil, fmt.Errorf("list the endpoints with a delivery due: %w", err)
	}
	return ids, nil
}

// LeaseEndpoint gives an endpoint to holder for a term from now, if it is free or holder has it already.
func LeaseEndpoint(tx *gorm.DB, id int64, holder string, term time.Duration) (granted bool, err error) {
	update := fmt.Sprintf(`UPDATE featreg_endpoints SET holder = ?, busy_until = %[1]s + ?
		WHERE id = ? AND (holder = ? OR busy_until <= %[1]s)`, databaseNow(tx))
	result := tx.Exec(update, holder, term.Milliseconds(), id, holder)
	if result.Error != nil {
		return false, fmt.Errorf("lease endpoint %d: %w", id, result.Error)
	}
	return result.RowsAffected == 1, nil
}
