package notify

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/notify/notifystore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// outbox is the senders' side of the queues. Its endpoints hold their secrets. Its writes do
// not take the state's lock, so that sending never holds up a publish.
type outbox struct{ replica *state.Replica }

// ready lists the endpoints that have something to send now, and no sender.
func (o outbox) ready(ctx context.Context) ([]int64, error) {
	view := o.replica.View()
	if len(view.Endpoints) == 0 || view.IsHeld() {
		return nil, nil
	}
	ids, err := notifystore.ReadyEndpoints(o.replica.DB().WithContext(ctx), database.MillisOf(o.replica.Now()))
	if err != nil {
		return nil, err
	}
	isDisabled := func(id int64) bool {
		endpoint, _ := view.FindEndpoint(id)
		return endpoint.Disabled
	}
	return slices.DeleteFunc(ids, isDisabled), nil
}

// lease keeps other senders from an endpoint for a term from now. It reports false if one of them has it.
func (o outbox) lease(ctx context.Context, endpointID int64, holder string, term time.Duration) (bool, error) {
	return notifystore.LeaseEndpoint(o.replica.DB().WithContext(ctx), endpointID, holder, term)
}

// next returns the delivery that is due for an endpoint, or nil. With it come the endpoint's latest settings.
func (o outbox) next(ctx context.Context, endpointID int64) (*notifystore.Delivery, models.Endpoint, error) {
	delivery, err := notifystore.NextDelivery(o.replica.DB().WithContext(ctx), endpointID)
	if err != nil {
		return nil, models.Endpoint{}, err
	}
	if delivery == nil || delivery.RetryAt.Time().After(o.replica.Now()) {
		return nil, models.Endpoint{}, nil
	}
	if err := o.replica.Sync(ctx); err != nil {
		return nil, models.Endpoint{}, fmt.Errorf("read the endpoint's settings: %w", err)
	}
	view := o.replica.View()
	endpoint, found := view.FindEndpoint(endpointID)
	if !found || endpoint.Disabled || view.IsHeld() {
		return nil, models.Endpoint{}, nil
	}
	return delivery, endpoint, nil
}

// record stores the outcome of an attempt. A test that gets through ends the queue's back-off.
func (o outbox) record(ctx context.Context, delivery *notifystore.Delivery) error {
	db := o.replica.DB().WithContext(ctx)
	if err := notifystore.SaveOutcome(db, delivery); err != nil {
		return err
	}
	if delivery.Notification.Topic == models.TopicTest && delivery.Status == models.DeliverySent {
		return notifystore.RetryNow(db, delivery.EndpointID)
	}
	return nil
}

// turnOff disables an endpoint whose receiver has asked for that, unless it has been given another URL since.
func (o outbox) turnOff(ctx context.Context, gone models.Endpoint) error {
	return o.replica.Write(ctx, state.System(), func(tx *state.Tx) error {
		endpoint, _ := tx.FindEndpoint(gone.ID)
		if endpoint.URL != gone.URL {
			return nil
		}
		endpoint.Disabled = true
		_, err := saveEndpoint(tx, endpoint, "endpoint.gone")
		return err
	})
}

// waitingRecipients lists the people for whom an e-mail endpoint has a letter in its queue.
func (o outbox) waitingRecipients(ctx context.Context, endpointID int64) ([]string, error) {
	return notifystore.WaitingRecipients(o.replica.DB().WithContext(ctx), endpointID)
}
