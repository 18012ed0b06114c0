package store

import (
	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// The lanes of an endpoint's queue. A test passes whatever is stuck in the other.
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
		EndpointID: endpointID, MessageID: "msg_" + NewStamp(), Notification: n, Recipient: recipient,
		Lane: orderedLane, Status: models.DeliveryPending, CreatedAt: database.MillisOf(n.At),
	}
	if n.Topic == models.TopicTest {
		delivery.Lane = testLane
	}
	return delivery
}

// Model returns the delivery as admins see it.
func (d *Delivery) Model() models.Delivery {
	return models.Delivery{
		ID: d.ID, Endpoint: d.EndpointID, MessageID: d.MessageID, Topic: d.Notification.Topic, Title: d.Notification.Title,
		Recipient: d.Recipient, Status: d.Status, Attempts: d.Attempts, Error: d.Error,
		CreatedAt: d.CreatedAt.Time(), AttemptedAt: d.AttemptedAt.Time(), RetryAt: d.RetryAt.Time(),
	}
}

// Enqueue adds deliveries to the ends of their queues, and gives them their ids. tx must hold the state's lock.
func Enqueue(tx *gorm.DB, deliveries []Delivery) error {
	const rowsPerStatement = 16
	return tx.CreateInBatches(deliveries, rowsPerStatement).Error
}
