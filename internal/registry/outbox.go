package registry

import (
	"context"
	"slices"
	"time"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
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
type Outbox struct{ r *Registry }

// Outbox returns the queues, for internal/notify.
func (r *Registry) Outbox() Outbox { return Outbox{r} }

// Ready lists the endpoints that have something to send now, and no sender.
func (o Outbox) Ready(ctx context.Context) ([]int64, error) {
	v := o.r.view.Load()
	if len(v.endpoints) == 0 || v.isHeld() {
		return nil, nil
	}
	ids, err := store.ReadyEndpoints(o.r.db.WithContext(ctx), database.MillisOf(o.r.Now()))
	return slices.DeleteFunc(ids, func(id int64) bool {
		endpoint, _ := v.findEndpoint(id)
		return endpoint.Disabled
	}), err
}

// Lease keeps other senders from an endpoint for a term from now, unless one of them has it.
func (o Outbox) Lease(ctx context.Context, endpointID int64, holder string, term time.Duration) (granted bool, err error) {
	return store.LeaseEndpoint(o.r.db.WithContext(ctx), endpointID, holder, term)
}

// Next returns the delivery that an endpoint is due, or nil, with the endpoint as it is now.
func (o Outbox) Next(ctx context.Context, endpointID int64) (*store.Delivery, models.Endpoint, error) {
	delivery, err := store.NextDelivery(o.r.db.WithContext(ctx), endpointID)
	if delivery == nil || delivery.RetryAt.Time().After(o.r.Now()) {
		return nil, models.Endpoint{}, err
	}
	err = o.r.Sync(ctx)
	v := o.r.view.Load()
	endpoint, found := v.findEndpoint(endpointID)
	if err != nil || !found || endpoint.Disabled || v.isHeld() {
		return nil, models.Endpoint{}, err
	}
	return delivery, endpoint, nil
}

// Record stores the outcome of an attempt. A test that gets through ends the queue's back-off.
func (o Outbox) Record(ctx context.Context, delivery *store.Delivery) error {
	db := o.r.db.WithContext(ctx)
	if err := store.SaveOutcome(db, delivery); err != nil || delivery.Notification.Topic != models.TopicTest || delivery.Status != models.DeliverySent {
		return err
	}
	return store.RetryNow(db, delivery.EndpointID)
}

// TurnOff disables an endpoint whose receiver has asked for that, unless it has been given another URL since.
func (o Outbox) TurnOff(ctx context.Context, gone models.Endpoint) error {
	return o.r.write(ctx, system(), func(tx *txn) error {
		endpoint, _ := tx.findEndpoint(gone.ID)
		if endpoint.URL != gone.URL {
			return nil
		}
		endpoint.Disabled = true
		_, err := tx.storeEndpoint(endpoint, "endpoint.gone")
		return err
	})
}

// Sweep gives up on deliveries that have waited too long, and trims the logs.
func (o Outbox) Sweep(ctx context.Context) error {
	if o.r.view.Load().isHeld() {
		return nil // an admin decides what becomes of the queues
	}
	db, now := o.r.db.WithContext(ctx), o.r.Now()
	for _, endpoint := range o.r.view.Load().endpoints {
		if err := store.ExpireDeliveries(db, endpoint.ID, database.MillisOf(now.Add(-retryPeriod)), "it waited too long in the queue"); err != nil {
			return err
		}
		if err := store.PruneDeliveries(db, endpoint.ID, database.MillisOf(now.Add(-logPeriod)), logLength); err != nil {
			return err
		}
	}
	return nil
}
