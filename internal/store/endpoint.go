package store

import (
	"fmt"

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
	if err := tx.Order("id").Find(&records).Error; err != nil {
		return nil, fmt.Errorf("list endpoints: %w", err)
	}
	endpoints := make([]models.Endpoint, len(records))
	for i, record := range records {
		endpoints[i] = record.Settings
		endpoints[i].ID = record.ID
	}
	return endpoints, nil
}

// SaveEndpoint adds an endpoint, giving it its id, or updates it.
func SaveEndpoint(tx *gorm.DB, endpoint *models.Endpoint) error {
	record := endpointRecord{ID: endpoint.ID, Settings: *endpoint}
	if record.ID != 0 {
		if err := tx.Updates(&record).Error; err != nil {
			return fmt.Errorf("save endpoint %d: %w", record.ID, err)
		}
		return nil
	}
	if err := tx.Create(&record).Error; err != nil {
		return fmt.Errorf("add an endpoint: %w", err)
	}
	endpoint.ID = record.ID
	return nil
}

// DeleteEndpoint removes an endpoint with its queue and its log.
func DeleteEndpoint(tx *gorm.DB, id int64) error {
	if err := tx.Delete(&endpointRecord{ID: id}).Error; err != nil {
		return fmt.Errorf("delete endpoint %d: %w", id, err)
	}
	if err := database.Exec(tx, "DELETE FROM featreg_deliveries WHERE endpoint_id = ?", id); err != nil {
		return fmt.Errorf("delete the deliveries of endpoint %d: %w", id, err)
	}
	return nil
}
