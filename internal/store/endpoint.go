package store

import (
	"gorm.io/gorm"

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
	return tx.Where("endpoint_id = ?", id).Delete(&Delivery{}).Error
}
