package notify

import (
	"context"
	"slices"
	"time"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/notify/notifystore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// How long deliveries are kept. docs/notifications.md repeats these.
const (
	retryPeriod         = 72 * time.Hour
	logPeriod           = 30 * 24 * time.Hour
	logLength           = 10_000 // for each endpoint
	outboxSweepInterval = 10 * time.Minute
)

// Outbox is the senders' side of the queues. It hands out secrets. Its writes do not take
// the state's lock, so that sending never holds up a publish.
type Outbox struct{ replica *state.Replica }

// Ready lists the endpoints that have something to send now, and no sender.
func (o Outbox) Ready(ctx context.Context) ([]int64, error) {
	v := o.replica.View()
	if len(v.Endpoints) == 0 || v.IsHeld() {
		return nil, nil
	}
	ids, err := notifystore.ReadyEndpoints(o.replica.DB().WithContext(ctx), database.MillisOf(o.replica.Now()))
	return slices.DeleteFunc(ids, func(id int64) bool {
		endpoint, _ := v.FindEndpoint(id)
		return endpoint.Disabled
	}), err
}

// Lease keeps other senders from an endpoint for a term from now, unless one of them has it.
func (o Outbox) Lease(ctx context.Context, endpointID int64, holder string, term time.Duration) (granted bool, err error) {
	return notifystore.LeaseEndpoint(o.replica.DB().WithContext(ctx), endpointID, holder, term)
}

// Next returns the delivery that an endpoint is due, or nil, with the endpoint as it is now.
func (o Outbox) Next(ctx context.Context, endpointID int64) (*notifystore.Delivery, models.Endpoint, error) {
	delivery, err := notifystore.NextDelivery(o.replica.DB().WithContext(ctx), endpointID)
	if delivery == nil || delivery.RetryAt.Time().After(o.replica.Now()) {
		return nil, models.Endpoint{}, err
	}
	err = o.replica.Sync(ctx)
	v := o.replica.View()
	endpoint, found := v.FindEndpoint(endpointID)
	if err != nil || !found || endpoint.Disabled || v.IsHeld() {
		return nil, models.Endpoint{}, err
	}
	return delivery, endpoint, nil
}

// Record stores the outcome of an attempt. A test that gets through ends the queue's back-off.
func (o Outbox) Record(ctx context.Context, delivery *notifystore.Delivery) error {
	db := o.replica.DB().WithContext(ctx)
	if err := notifystore.SaveOutcome(db, delivery); err != nil || delivery.Notification.Topic != models.TopicTest || delivery.Status != models.DeliverySent {
		return err
	}
	return notifystore.RetryNow(db, delivery.EndpointID)
}

// TurnOff disables an endpoint whose receiver has asked for that, unless it has been given another URL since.
func (o Outbox) TurnOff(ctx context.Context, gone models.Endpoint) error {
	return o.replica.Write(ctx, state.System(), func(tx *state.Tx) error {
		endpoint, _ := tx.FindEndpoint(gone.ID)
		if endpoint.URL != gone.URL {
			return nil
		}
		endpoint.Disabled = true
		_, err := storeEndpoint(tx, endpoint, "endpoint.gone")
		return err
	})
}

// Sweep gives up on deliveries that have waited too long, and trims the logs.
func (s *Service) Sweep(ctx context.Context) error {
	if s.replica.View().IsHeld() {
		return nil // an admin decides what becomes of the queues
	}
	db, now := s.replica.DB().WithContext(ctx), s.replica.Now()
	for _, endpoint := range s.replica.View().Endpoints {
		if err := notifystore.ExpireDeliveries(db, endpoint.ID, database.MillisOf(now.Add(-retryPeriod)), "it waited too long in the queue"); err != nil {
			return err
		}
		if err := notifystore.PruneDeliveries(db, endpoint.ID, database.MillisOf(now.Add(-logPeriod)), logLength); err != nil {
			return err
		}
	}
	return nil
}
