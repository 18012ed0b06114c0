package notify

import (
	"context"
	"fmt"
	"time"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/notify/notifystore"
	"github.com/featreg/featreg/models"
)

// How long deliveries are kept. docs/notifications.md repeats these.
const (
	retryPeriod         = 72 * time.Hour
	logPeriod           = 30 * 24 * time.Hour
	logLength           = 10_000 // for each endpoint
	outboxSweepInterval = 10 * time.Minute
)

// Sweep gives up on deliveries that have waited too long, and trims the logs.
func (s *Service) Sweep(ctx context.Context) error {
	view := s.replica.View()
	if view.IsHeld() {
		return nil // after a restore, an admin decides what becomes of the queues
	}
	db := s.replica.DB().WithContext(ctx)
	now := s.replica.Now()
	giveUpBefore := database.MillisOf(now.Add(-retryPeriod))
	forgetBefore := database.MillisOf(now.Add(-logPeriod))
	why := models.Say("it waited too long in the queue").String()
	for _, endpoint := range view.Endpoints {
		err := notifystore.ExpireDeliveries(db, endpoint.ID, giveUpBefore, why)
		if err != nil {
			return fmt.Errorf("sweep the queue of endpoint %d: %w", endpoint.ID, err)
		}
		if err := notifystore.PruneDeliveries(db, endpoint.ID, forgetBefore, logLength); err != nil {
			return fmt.Errorf("sweep the log of endpoint %d: %w", endpoint.ID, err)
		}
	}
	return nil
}
