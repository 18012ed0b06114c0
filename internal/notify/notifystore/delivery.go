package notifystore

import (
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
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
		EndpointID: endpointID, MessageID: "msg_" + store.NewStamp(), Notification: n, Recipient: recipient,
		Lane: orderedLane, Status: models.DeliveryPending, CreatedAt: database.MillisOf(n.At),
	}
	if n.Topic == models.TopicTest {
		delivery.Lane = testLane
	}
	return delivery
}

// Again returns a new delivery of the same message.
func (d *Delivery) Again(now time.Time) Delivery {
	again := NewDelivery(d.EndpointID, d.Notification, d.Recipient)
	again.MessageID, again.CreatedAt = d.MessageID, database.MillisOf(now)
	return again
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

// FindDelivery returns one of an endpoint's deliveries, or nil.
func FindDelivery(tx *gorm.DB, endpointID, id int64) (*Delivery, error) {
	return store.First[Delivery](tx.Where("endpoint_id = ? AND id = ?", endpointID, id))
}

// Deliveries pages through an endpoint's log. A status of "" does not filter.
func Deliveries(tx *gorm.DB, endpointID int64, status models.DeliveryStatus, w store.Window) (models.Page[models.Delivery], error) {
	query := tx.Where(&Delivery{EndpointID: endpointID, Status: status})
	return store.ReadPage(query, "id", w, nil, func(d *Delivery) (models.Delivery, int64) { return d.Model(), d.ID })
}

func queueOf(tx *gorm.DB, endpointID int64) *gorm.DB {
	return tx.Model(&Delivery{}).Where("endpoint_id = ? AND status = ?", endpointID, models.DeliveryPending)
}

// NextDelivery returns the first in an endpoint's queue, due or not, or nil.
func NextDelivery(tx *gorm.DB, endpointID int64) (*Delivery, error) {
	return store.First[Delivery](queueOf(tx, endpointID).Order("lane, id"))
}

// SaveOutcome stores what became of a delivery, unless it has left the queue meanwhile.
func SaveOutcome(tx *gorm.DB, d *Delivery) error {
	return tx.Where("status = ?", models.DeliveryPending).Select("status", "attempts", "error", "attempted_at", "retry_at").Updates(d).Error
}

// RetryNow ends the back-off of an endpoint's queue.
func RetryNow(tx *gorm.DB, endpointID int64) error {
	first, err := store.First[Delivery](queueOf(tx, endpointID).Where("lane = ?", orderedLane).Order("id"))
	if first == nil {
		return err
	}
	return tx.Model(first).Update("retry_at", 0).Error
}

// QueueCount is how many of an endpoint's deliveries have one status.
type QueueCount struct {
	EndpointID int64
	Status     models.DeliveryStatus
	Count      int
	Error      string // of a queue, only the first has one
}

// CountQueues counts the pending and the failed deliveries of endpoints.
func CountQueues(tx *gorm.DB, endpointIDs []int64) (counts []QueueCount, err error) {
	err = tx.Model(&Delivery{}).Select("endpoint_id, status, COUNT(*) AS count, MAX(error) AS error").
		Where("endpoint_id IN ? AND status IN ?", endpointIDs, []models.DeliveryStatus{models.DeliveryPending, models.DeliveryFailed}).
		Group("endpoint_id, status").Scan(&counts).Error
	return counts, err
}

// ExpireDeliveries gives up on those that were queued before a time.
func ExpireDeliveries(tx *gorm.DB, endpointID int64, before database.Millis, why string) error {
	last, err := store.First[Delivery](queueOf(tx, endpointID).Where("created_at < ?", before).Order("id DESC"))
	if last == nil {
		return err
	}
	queue := func() *gorm.DB { return queueOf(tx, endpointID).Where("id <= ?", last.ID) }
	if err := queue().Where("error = ''").Update("error", why).Error; err != nil {
		return err
	}
	return queue().Select("status", "retry_at").Updates(&Delivery{Status: models.DeliveryFailed}).Error
}

// PruneDeliveries deletes the finished deliveries that were queued before a time, or are not
// among the newest keep. It looks before it deletes, so as to lock nothing that a publish needs.
func PruneDeliveries(tx *gorm.DB, endpointID int64, before database.Millis, keep int) error {
	finished := tx.Where("endpoint_id = ? AND status <> ?", endpointID, models.DeliveryPending).Session(&gorm.Session{})
	for _, unwanted := range []*gorm.DB{finished.Offset(keep), finished.Where("created_at < ?", before)} {
		last, err := store.First[Delivery](unwanted.Order("id DESC"))
		if last != nil {
			err = finished.Where("id <= ?", last.ID).Delete(&Delivery{}).Error
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// DropQueue gives up on all that an endpoint has waiting.
func DropQueue(tx *gorm.DB, endpointID int64, why string) error {
	dropped := &Delivery{Status: models.DeliveryFailed, Error: why}
	return queueOf(tx, endpointID).Select("status", "error", "retry_at").Updates(dropped).Error
}
