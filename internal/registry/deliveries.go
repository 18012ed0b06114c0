package registry

import (
	"context"
	"slices"
	"time"

	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

const (
	// testPatience outlasts an attempt that times out.
	testPatience = 20 * time.Second
	testPoll     = 50 * time.Millisecond
)

// Deliveries pages through an endpoint's log, newest first. A status of "" does not filter.
func (r *Registry) Deliveries(ctx context.Context, actor Actor, endpointID int64, status models.DeliveryStatus, w Window) (page models.Page[models.Delivery], err error) {
	c, err := r.readAsAdmin(ctx, actor)
	if err != nil {
		return page, err
	}
	if _, err := c.manageEndpoint(endpointID); err != nil {
		return page, err
	}
	if !slices.Contains([]models.DeliveryStatus{"", models.DeliveryPending, models.DeliverySent, models.DeliveryFailed}, status) {
		return page, models.RefuseField("status", "%q is not the status of a delivery; use pending, sent or failed", status)
	}
	return store.Deliveries(c.db, endpointID, status, w)
}

// TestEndpoint sends a test message ahead of the endpoint's queue, once, and waits to see
// what becomes of it. An e-mail goes to the actor, or else to the first recipient.
func (r *Registry) TestEndpoint(ctx context.Context, actor Actor, id int64) (models.Delivery, error) {
	queued, err := writeValue(ctx, r, actor, func(tx *txn) (models.Delivery, error) {
		endpoint, err := tx.manageEndpoint(id)
		if err != nil {
			return models.Delivery{}, err
		}
		if err := tx.requireNotHeld(); err != nil {
			return models.Delivery{}, err
		}
		recipients := []string{""}
		if endpoint.Channel == models.Email {
			recipients = append(tx.addressesOf([]string{actor.Name}), endpoint.Mail.To...)
		}
		if len(recipients) == 0 {
			return models.Delivery{}, models.Refuse(models.Conflicting, "there is nobody to send the test to; give your account an e-mail address")
		}
		n := models.Notification{Topic: models.TopicTest, At: tx.now, Actor: actor.Name, Title: endpoint.Name, Path: "/"}
		return tx.enqueue(endpoint, store.NewDelivery(id, n, recipients[0]), "endpoint.tested")
	})
	if err != nil {
		return queued, err
	}
	return r.awaitDelivery(ctx, queued)
}

// awaitDelivery polls, because the sender may be on another replica.
func (r *Registry) awaitDelivery(ctx context.Context, delivery models.Delivery) (models.Delivery, error) {
	for deadline := time.Now().Add(testPatience); delivery.Status == models.DeliveryPending && time.Now().Before(deadline); {
		time.Sleep(testPoll)
		found, err := store.FindDelivery(r.db.WithContext(ctx), delivery.Endpoint, delivery.ID)
		if found == nil {
			return delivery, err
		}
		delivery = found.Model()
	}
	return delivery, nil
}

func (tx *txn) enqueue(endpoint models.Endpoint, delivery store.Delivery, action string) (models.Delivery, error) {
	if endpoint.Disabled {
		return models.Delivery{}, models.Refuse(models.Conflicting, "the endpoint is turned off; turn it on first")
	}
	queued := []store.Delivery{delivery}
	if err := store.Enqueue(tx.db, queued); err != nil {
		return models.Delivery{}, err
	}
	return queued[0].Model(), tx.audit(action, endpointSubject(endpoint.ID), delivery.MessageID)
}

// Redeliver queues a finished delivery again, as a new one with the same message id. For
// one that is still pending it ends the queue's back-off.
func (r *Registry) Redeliver(ctx context.Context, actor Actor, endpointID, id int64) (models.Delivery, error) {
	return r.writeDelivery(ctx, actor, endpointID, id, func(tx *txn, endpoint models.Endpoint, delivery *store.Delivery) (models.Delivery, error) {
		if delivery.Status == models.DeliveryPending {
			delivery.RetryAt = 0
			if err := store.RetryNow(tx.db, endpointID); err != nil {
				return models.Delivery{}, err
			}
			return delivery.Model(), tx.audit("endpoint.retried", endpointSubject(endpointID), delivery.MessageID)
		}
		return tx.enqueue(endpoint, delivery.Again(tx.now), "endpoint.redelivered")
	})
}

// SkipDelivery gives up on a pending delivery, so that those behind it can go.
func (r *Registry) SkipDelivery(ctx context.Context, actor Actor, endpointID, id int64) (models.Delivery, error) {
	return r.writeDelivery(ctx, actor, endpointID, id, func(tx *txn, _ models.Endpoint, delivery *store.Delivery) (models.Delivery, error) {
		if delivery.Status != models.DeliveryPending {
			return models.Delivery{}, models.Refuse(models.Conflicting, "delivery %s is no longer waiting", id)
		}
		delivery.Status, delivery.RetryAt, delivery.Error = models.DeliveryFailed, 0, "skipped by "+actor.Name
		if err := store.SaveOutcome(tx.db, delivery); err != nil {
			return models.Delivery{}, err
		}
		return delivery.Model(), tx.audit("endpoint.skipped", endpointSubject(endpointID), delivery.MessageID)
	})
}

func (r *Registry) writeDelivery(ctx context.Context, actor Actor, endpointID, id int64,
	work func(tx *txn, endpoint models.Endpoint, delivery *store.Delivery) (models.Delivery, error),
) (models.Delivery, error) {
	return writeValue(ctx, r, actor, func(tx *txn) (models.Delivery, error) {
		endpoint, err := tx.manageEndpoint(endpointID)
		if err != nil {
			return models.Delivery{}, err
		}
		delivery, err := store.FindDelivery(tx.db, endpointID, id)
		if err != nil {
			return models.Delivery{}, err
		}
		if delivery == nil {
			return models.Delivery{}, models.Refuse(models.NotFound, "endpoint %s has no delivery %s", endpointID, id)
		}
		return work(tx, endpoint, delivery)
	})
}
