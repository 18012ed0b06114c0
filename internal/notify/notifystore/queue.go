package notifystore

import (
	"fmt"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Enqueue adds deliveries to the ends of their queues, and gives them their ids. tx must hold the state's lock.
func Enqueue(tx *gorm.DB, deliveries []Delivery) error {
	const rowsPerStatement = 16
	if err := tx.CreateInBatches(deliveries, rowsPerStatement).Error; err != nil {
		return fmt.Errorf("queue deliveries: %w", err)
	}
	return nil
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
	stillQueued := tx.Where("status = ?", models.DeliveryPending)
	err := stillQueued.Select("status", "attempts", "error", "attempted_at", "retry_at").Updates(d).Error
	if err != nil {
		return fmt.Errorf("save the outcome of delivery %d: %w", d.ID, err)
	}
	return nil
}

// RetryNow ends the back-off of an endpoint's queue.
func RetryNow(tx *gorm.DB, endpointID int64) error {
	first, err := store.First[Delivery](queueOf(tx, endpointID).Where("lane = ?", orderedLane).Order("id"))
	if err != nil || first == nil {
		return err
	}
	if err := tx.Model(first).Update("retry_at", 0).Error; err != nil {
		return fmt.Errorf("make delivery %d due: %w", first.ID, err)
	}
	return nil
}

// QueueCount is how many of an endpoint's deliveries have one status.
type QueueCount struct {
	EndpointID int64
	Status     models.DeliveryStatus
	Count      int
	Error      string // of those that wait, only the first has been tried and can have one
}

// CountQueues counts the pending and the failed deliveries of endpoints, less those that were sent again.
func CountQueues(tx *gorm.DB, endpointIDs []int64) ([]QueueCount, error) {
	statuses := []models.DeliveryStatus{models.DeliveryPending, models.DeliveryFailed}
	var counts []QueueCount
	err := tx.Model(&Delivery{}).Select("endpoint_id, status, COUNT(*) AS count, MAX(error) AS error").
		Where("endpoint_id IN ? AND status IN ?", endpointIDs, statuses).
		Where("status = ? OR id IN (?)", models.DeliveryPending, latestOfEachMessage(tx, endpointIDs...)).
		Group("endpoint_id, status").Scan(&counts).Error
	if err != nil {
		return nil, fmt.Errorf("count deliveries: %w", err)
	}
	return counts, nil
}

// ExpireDeliveries gives up on those that were queued before a time.
func ExpireDeliveries(tx *gorm.DB, endpointID int64, before database.Millis, why string) error {
	last, err := store.First[Delivery](queueOf(tx, endpointID).Where("created_at < ?", before).Order("id DESC"))
	if err != nil || last == nil {
		return err
	}
	expired := queueOf(tx, endpointID).Where("id <= ?", last.ID).Session(&gorm.Session{})
	// A delivery that was tried keeps the error of its last attempt.
	if err := expired.Where("error = ''").Update("error", why).Error; err != nil {
		return fmt.Errorf("note why the deliveries of endpoint %d expired: %w", endpointID, err)
	}
	if err := expired.Select("status", "retry_at").Updates(&Delivery{Status: models.DeliveryFailed}).Error; err != nil {
		return fmt.Errorf("expire the deliveries of endpoint %d: %w", endpointID, err)
	}
	return nil
}

// DropQueue gives up on all that an endpoint has waiting.
func DropQueue(tx *gorm.DB, endpointID int64, why string) error {
	dropped := &Delivery{Status: models.DeliveryFailed, Error: why}
	if err := queueOf(tx, endpointID).Select("status", "error", "retry_at").Updates(dropped).Error; err != nil {
		return fmt.Errorf("drop the queue of endpoint %d: %w", endpointID, err)
	}
	return nil
}

// WaitingRecipients lists each recipient in an endpoint's queue once.
func WaitingRecipients(tx *gorm.DB, endpointID int64) ([]string, error) {
	var recipients []string
	err := queueOf(tx, endpointID).Distinct().Pluck("recipient", &recipients).Error
	if err != nil {
		return nil, fmt.Errorf("list the recipients of endpoint %d: %w", endpointID, err)
	}
	return recipients, nil
}
