package notifystore

import (
	"fmt"

	"gorm.io/gorm"
)

// WaitingRecipients lists each recipient in an endpoint's queue once.
func WaitingRecipients(tx *gorm.DB, endpointID int64) ([]string, error) {
	var recipients []string
	err := queueOf(tx, endpointID).Model(&Delivery{}).Distinct().Pluck("recipient", &recipients).Error
	if err != nil {
		return nil, fmt.Errorf("list the recipients of endpoint %d: %w", endpointID, err)
	}
	return recipients, nil
}
