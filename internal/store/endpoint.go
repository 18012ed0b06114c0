package store

import (
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

type endpointRecord struct {
	ID       int64
	Settings models.Endpoint `gorm:"serializer:json"`
}

func (endpointRecord) TableName() string { return "featreg_endpoints" }

// Endpoints lists the endpoints with their secrets, oldest first.
func Endpoints(tx *gorm.DB) ([]models.Endpoint, error) {
	var records []endpointRecord
	err := tx.Order("id").Find(&records).Error
	endpoints := make([]models.Endpoint, len(records))
	for i, record := range records {
		endpoints[i] = record.Settings
		endpoints[i].ID = record.ID
	}
	return endpoints, err
}

// SaveEndpoint adds an endpoint, giving it its id, or updates it.
func SaveEndpoint(tx *gorm.DB, endpoint *models.Endpoint) error {
	record := endpointRecord{ID: endpoint.ID, Settings: *endpoint}
	if record.ID != 0 {
		return tx.Updates(&record).Error
	}
	err := tx.Create(&record).Error
	endpoint.ID = record.ID
	return err
}

// DeleteEndpoint removes an endpoint with its queue and its log.
func DeleteEndpoint(tx *gorm.DB, id int64) error {
	if err := tx.Delete(&endpointRecord{ID: id}).Error; err != nil {
		return err
	}
	return database.Exec(tx, "DELETE FROM featreg_deliveries WHERE endpoint_id = ?", id)
}

// databaseNow is SQL for the time in Unix milliseconds. Leases go by it, because replicas' clocks differ.
func databaseNow(tx *gorm.DB) string {
	if tx.Name() == string(database.SQLite) {
		return "CAST(unixepoch('subsec') * 1000 AS INTEGER)"
	}
	return "(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000)"
}

// ReadyEndpoints lists the endpoints that no sender has, and whose first delivery is due.
func ReadyEndpoints(tx *gorm.DB, now database.Millis) (ids []int64, err error) {
	const firstDue = `(SELECT retry_at FROM featreg_deliveries
		WHERE endpoint_id = featreg_endpoints.id AND status = ? ORDER BY lane, id LIMIT 1) <= ?`
	err = tx.Model(&endpointRecord{}).Where("busy_until <= "+databaseNow(tx)).Where(firstDue, models.DeliveryPending, now).Pluck("id", &ids).Error
	return ids, err
}

// LeaseEndpoint gives an endpoint to holder for a term from now, if it is free or holder has it already.
func LeaseEndpoint(tx *gorm.DB, id int64, holder string, term time.Duration) (granted bool, err error) {
	now := databaseNow(tx)
	result := tx.Exec("UPDATE featreg_endpoints SET holder = ?, busy_until = "+now+" + ? WHERE id = ? AND (holder = ? OR busy_until <= "+now+")",
		holder, term.Milliseconds(), id, holder)
	return result.RowsAffected == 1, result.Error
}
