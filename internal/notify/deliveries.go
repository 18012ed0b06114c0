package notify

import (
	"context"
	"slices"
	"time"

	"github.com/featreg/featreg/internal/notify/notifystore"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

const (
	// testPatience outlasts an attempt that times out.
	testPatience = 20 * time.Second
	testPoll     = 50 * time.Millisecond
)

// Deliveries pages through an endpoint's log, newest first. A status of "" does not filter.
func (s *Service) Deliveries(ctx context.Context, actor state.Actor, endpointID int64, status models.DeliveryStatus, w state.Window) (page models.Page[models.Delivery], err error) {
	c, err := s.replica.ReadAsAdmin(ctx, actor)
	if err != nil {
		return page, err
	}
	if _, err := manageEndpoint(c, endpointID); err != nil {
		return page, err
	}
	if !slices.Contains([]models.DeliveryStatus{"", models.DeliveryPending, models.DeliverySent, models.DeliveryFailed}, status) {
		return page, models.RefuseField("status", "%q is not the status of a delivery; use pending, sent or failed", status)
	}
	return notifystore.Deliveries(c.DB, endpointID, status, w)
}

// TestEndpoint sends a test message ahead of the endpoint's queue, once, and waits to see
// what becomes of it. An e-mail goes to the actor, or else to the first recipient.
func (s *Service) TestEndpoint(ctx context.Context, actor state.Actor, id int64) (models.Delivery, error) {
	queued, err := state.WriteValue(ctx, s.replica, actor, func(tx *state.Tx) (models.Delivery, error) {
		endpoint, err := manageEndpoint(tx.Call, id)
		if err != nil {
			return models.Delivery{}, err
		}
		if err := tx.RequireNotHeld(); err != nil {
			return models.Delivery{}, err
		}
		recipients := []string{""}
		if endpoint.Channel == models.Email {
			recipients = append(addressesOf(tx.Call, []string{actor.Name}), endpoint.Mail.To...)
		}
		if len(recipients) == 0 {
			return models.Delivery{}, models.Refuse(models.Conflicting, "there is nobody to send the test to; give your account an e-mail address")
		}
		n := models.Notification{
			Topic: models.TopicTest,
			At:    tx.Now,
			Actor: actor.Name,
			Title: endpoint.Name,
			Path:  paths.Home,
		}
		return enqueue(tx, endpoint, notifystore.NewDelivery(id, n, recipients[0]), "endpoint.tested")
	})
	if err != nil {
		return queued, err
	}
	return s.awaitDelivery(ctx, queued)
}

// awaitDelivery polls, because the sender may be on another replica.
func (s *Service) awaitDelivery(ctx context.Context, delivery models.Delivery) (models.Delivery, error) {
	for deadline := time.Now().Add(testPatience); delivery.Status == models.DeliveryPending && time.Now().Before(deadline); {
		time.Sleep(testPoll)
		found, err := notifystore.FindDelivery(s.replica.DB().WithContext(ctx), delivery.Endpoint, delivery.ID)
		if found == nil {
			return delivery, err
		}
		delivery = found.Model()
	}
	return delivery, nil
}

func enqueue(tx *state.Tx, endpoint models.Endpoint, delivery notifystore.Delivery, action string) (models.Delivery, error) {
	if endpoint.Disabled {
		return models.Delivery{}, models.Refuse(models.Conflicting, "the endpoint is turned off; turn it on first")
	}
	queued := []notifystore.Delivery{delivery}
	if err := notifystore.Enqueue(tx.DB, queued); err != nil {
		return models.Delivery{}, err
	}
	return queued[0].Model(), tx.Audit(action, EndpointSubject(endpoint.ID), delivery.MessageID)
}

// Redeliver queues a finished delivery again, as a new one with the same message id. For
// one that is still pending it ends the queue's back-off.
func (s *Service) Redeliver(ctx context.Context, actor state.Actor, endpointID, id int64) (models.Delivery, error) {
	return s.writeDelivery(ctx, actor, endpointID, id, func(tx *state.Tx, endpoint models.Endpoint, delivery *notifystore.Delivery) (models.Delivery, error) {
		if delivery.Status == models.DeliveryPending {
			delivery.RetryAt = 0
			if err := notifystore.RetryNow(tx.DB, endpointID); err != nil {
				return models.Delivery{}, err
			}
			return delivery.Model(), tx.Audit("endpoint.retried", EndpointSubject(endpointID), delivery.MessageID)
		}
		return enqueue(tx, endpoint, delivery.Again(tx.Now), "endpoint.redelivered")
	})
}

// SkipDelivery gives up on a pending delivery, so that those behind it can go.
func (s *Service) SkipDelivery(ctx context.Context, actor state.Actor, endpointID, id int64) (models.Delivery, error) {
	return s.writeDelivery(ctx, actor, endpointID, id, func(tx *state.Tx, _ models.Endpoint, delivery *notifystore.Delivery) (models.Delivery, error) {
		if delivery.Status != models.DeliveryPending {
			return models.Delivery{}, models.Refuse(models.Conflicting, "delivery %s is no longer waiting", id)
		}
		delivery.Status, delivery.RetryAt, delivery.Error = models.DeliveryFailed, 0, "skipped by "+actor.Name
		if err := notifystore.SaveOutcome(tx.DB, delivery); err != nil {
			return models.Delivery{}, err
		}
		return delivery.Model(), tx.Audit("endpoint.skipped", EndpointSubject(endpointID), delivery.MessageID)
	})
}

func (s *Service) writeDelivery(ctx context.Context, actor state.Actor, endpointID, id int64,
	work func(tx *state.Tx, endpoint models.Endpoint, delivery *notifystore.Delivery) (models.Delivery, error),
) (models.Delivery, error) {
	return state.WriteValue(ctx, s.replica, actor, func(tx *state.Tx) (models.Delivery, error) {
		endpoint, err := manageEndpoint(tx.Call, endpointID)
		if err != nil {
			return models.Delivery{}, err
		}
		delivery, err := notifystore.FindDelivery(tx.DB, endpointID, id)
		if err != nil {
			return models.Delivery{}, err
		}
		if delivery == nil {
			return models.Delivery{}, models.Refuse(models.NotFound, "endpoint %s has no delivery %s", endpointID, id)
		}
		return work(tx, endpoint, delivery)
	})
}
