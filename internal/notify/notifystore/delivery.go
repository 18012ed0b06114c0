package notifystore

import (
	"fmt"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// An endpoint's queue has two lanes, so that a test message goes ahead of whatever is stuck in the ordered one.
const (
	testLane = iota
	orderedLane
)

// Delivery is a row of featreg_deliveries.
type Delivery struct {
	ID           int64
	EndpointID   int64
	MessageID    string
	Notification models.Notification `gorm:"serializer:json"`
	Recipient    string
	Lane         int
	Status       models.DeliveryStatus
	Attempts     int
	Error        string
	CreatedAt    database.Millis `gorm:"autoCreateTime:false"`
	AttemptedAt  database.Millis
	RetryAt      database.Millis
}

// TableName tells gorm where deliveries are stored.
func (Delivery) TableName() string { return "featreg_deliveries" }

// NewDelivery returns a delivery that waits to be sent.
func NewDelivery(endpointID int64, n models.Notification, recipient string) Delivery {
	delivery := Delivery{
		EndpointID:   endpointID,
		MessageID:    "msg_" + store.NewStamp(),
		Notification: n,
		Recipient:    recipient,
		Lane:         orderedLane,
		Status:       models.DeliveryPending,
		CreatedAt:    database.MillisOf(n.At),
	}
	if n.Topic == models.TopicTest {
		delivery.Lane = testLane
	}
	return delivery
}

// Again returns a new delivery of the same message.
func (d *Delivery) Again(now time.Time) Delivery {
	again := NewDelivery(d.EndpointID, d.Notification, d.Recipient)
	again.MessageID = d.MessageID
	again.CreatedAt = database.MillisOf(now)
	return again
}

// Model returns the delivery as admins see it.
func (d *Delivery) Model() models.Delivery {
	return models.Delivery{
		ID:          d.ID,
		Endpoint:    d.EndpointID,
		MessageID:   d.MessageID,
		Topic:       d.Notification.Topic,
		Title:       d.Notification.Title,
		Recipient:   d.Recipient,
		Status:      d.Status,
		Attempts:    d.Attempts,
		Error:       d.Error,
		CreatedAt:   d.CreatedAt.Time(),
		AttemptedAt: d.AttemptedAt.Time(),
		RetryAt:     d.RetryAt.Time(),
	}
}

// FindDelivery returns one of an endpoint's deliveries, or nil.
func FindDelivery(tx *gorm.DB, endpointID, id int64) (*Delivery, error) {
	return store.First[Delivery](tx.Where("endpoint_id = ? AND id = ?", endpointID, id))
}

// Deliveries pages through an endpoint's log. A status of "" does not filter.
// A message that was sent again no longer counts as failed.
func Deliveries(
	tx *gorm.DB, endpointID int64, status models.DeliveryStatus, w store.Window,
) (models.Page[models.Delivery], error) {
	query := tx.Where(&Delivery{EndpointID: endpointID, Status: status})
	if status == models.DeliveryFailed {
		query = query.Where("id IN (?)", latestOfEachMessage(tx, endpointID))
	}
	return store.ReadPage(query, "id", w, nil, func(d *Delivery) (models.Delivery, int64) { return d.Model(), d.ID })
}

// latestOfEachMessage selects the ids of the endpoints' deliveries that have not been sent again.
func latestOfEachMessage(tx *gorm.DB, endpointIDs ...int64) *gorm.DB {
	return tx.Model(&Delivery{}).Select("MAX(id)").Where("endpoint_id IN ?", endpointIDs).Group("message_id")
}

// PruneDeliveries deletes the finished deliveries that were queued before a time, and the oldest ones
// if there are more than the limit. It looks before it deletes, so as to lock nothing that a publish needs.
func PruneDeliveries(tx *gorm.DB, endpointID int64, before database.Millis, limit int) error {
	finished := tx.Where("endpoint_id = ? AND status <> ?", endpointID, models.DeliveryPending).Session(&gorm.Session{})
	for _, unwanted := range []*gorm.DB{finished.Offset(limit), finished.Where("created_at < ?", before)} {
		last, err := store.First[Delivery](unwanted.Order("id DESC"))
		if err != nil {
			return err
		}
		if last == nil {
			continue
		}
		if err := finished.Where("id <= ?", last.ID).Delete(&Delivery{}).Error; err != nil {
			return fmt.Errorf("prune the deliveries of endpoint %d: %w", endpointID, err)
		}
	}
	return nil
}
