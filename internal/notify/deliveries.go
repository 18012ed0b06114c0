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
	// testPatience is how long the outcome of a test message is awaited. It outlasts an attempt that times out.
	testPatience     = 20 * time.Second
	testPollInterval = 50 * time.Millisecond
)

// Deliveries pages through an endpoint's log, newest first. A status of "" does not filter.
func (s *Service) Deliveries(
	ctx context.Context, actor state.Actor, endpointID int64, status models.DeliveryStatus, w state.Window,
) (models.Page[models.Delivery], error) {
	var none models.Page[models.Delivery]
	c, err := s.replica.ReadAsAdmin(ctx, actor)
	if err != nil {
		return none, err
	}
	if _, err := endpointForAdmin(c, endpointID); err != nil {
		return none, err
	}
	known := []models.DeliveryStatus{models.DeliveryPending, models.DeliverySent, models.DeliveryFailed}
	if status != "" && !slices.Contains(known, status) {
		return none, models.RefuseField("status",
			"%q is not the status of a delivery; use pending, sent or failed", status)
	}
	return notifystore.Deliveries(c.DB, endpointID, status, w)
}

// TestEndpoint sends a test message ahead of the endpoint's queue, once, and waits to see what becomes of it.
func (s *Service) TestEndpoint(ctx context.Context, actor state.Actor, id int64) (models.Delivery, error) {
	queued, err := state.WriteValue(ctx, s.replica, actor, func(tx *state.Tx) (models.Delivery, error) {
		endpoint, err := endpointForAdmin(tx.Call, id)
		if err != nil {
			return models.Delivery{}, err
		}
		if err := tx.RequireNotHeld(); err != nil {
			return models.Delivery{}, err
		}
		recipient, err := recipientOfTest(tx.Call, endpoint)
		if err != nil {
			return models.Delivery{}, err
		}
		test := models.Notification{
			Topic: models.TopicTest,
			At:    tx.Now,
			Actor: actor.Name,
			Title: endpoint.Name,
			Path:  paths.Home,
		}
		return queueByHand(tx, endpoint, notifystore.NewDelivery(id, test, recipient), "endpoint.tested")
	})
	if err != nil {
		return models.Delivery{}, err
	}
	return s.awaitOutcome(ctx, queued)
}

// recipientOfTest is the actor's e-mail address, or else the endpoint's first. Other channels need none.
func recipientOfTest(c *state.Call, endpoint models.Endpoint) (string, error) {
	if endpoint.Channel != models.Email {
		return "", nil
	}
	addresses := append(addressesOf(c, []string{c.Actor.Name}), endpoint.Mail.To...)
	if len(addresses) == 0 {
		return "", models.Refuse(models.Conflicting,
			"there is nobody to send the test to; give your account an e-mail address")
	}
	return addresses[0], nil
}

// awaitOutcome returns a delivery once it is no longer pending, or as it is when patience runs out.
// It polls, because the sender may be on another replica.
func (s *Service) awaitOutcome(ctx context.Context, delivery models.Delivery) (models.Delivery, error) {
	db := s.replica.DB().WithContext(ctx)
	deadline := time.Now().Add(testPatience)
	for delivery.Status == models.DeliveryPending && time.Now().Before(deadline) {
		time.Sleep(testPollInterval)
		found, err := notifystore.FindDelivery(db, delivery.Endpoint, delivery.ID)
		if err != nil {
			return models.Delivery{}, err
		}
		if found == nil { // the endpoint was deleted
			break
		}
		delivery = found.Model()
	}
	return delivery, nil
}

// Redeliver queues a finished delivery again, as a new one with the same message id. For
// one that is still pending it ends the queue's back-off.
func (s *Service) Redeliver(ctx context.Context, actor state.Actor, endpointID, id int64) (models.Delivery, error) {
	return state.WriteValue(ctx, s.replica, actor, func(tx *state.Tx) (models.Delivery, error) {
		endpoint, err := endpointForAdmin(tx.Call, endpointID)
		if err != nil {
			return models.Delivery{}, err
		}
		delivery, err := findDelivery(tx, endpointID, id)
		if err != nil {
			return models.Delivery{}, err
		}
		// Someone who meant to retry a waiting message does not want a second copy of one that has arrived.
		if err := actor.RequireSeen(models.Say("delivery %s", id), models.SeenOf(delivery.Status)); err != nil {
			return models.Delivery{}, err
		}
		if delivery.Status != models.DeliveryPending {
			return queueByHand(tx, endpoint, delivery.Again(tx.Now), "endpoint.redelivered")
		}
		if err := notifystore.RetryNow(tx.DB, endpointID); err != nil {
			return models.Delivery{}, err
		}
		delivery.RetryAt = 0
		return delivery.Model(), auditDelivery(tx, "endpoint.retried", delivery)
	})
}

// SkipDelivery gives up on a pending delivery, so that those behind it can go.
func (s *Service) SkipDelivery(ctx context.Context, actor state.Actor, endpointID, id int64) (models.Delivery, error) {
	return state.WriteValue(ctx, s.replica, actor, func(tx *state.Tx) (models.Delivery, error) {
		if _, err := endpointForAdmin(tx.Call, endpointID); err != nil {
			return models.Delivery{}, err
		}
		delivery, err := findDelivery(tx, endpointID, id)
		if err != nil {
			return models.Delivery{}, err
		}
		if delivery.Status != models.DeliveryPending {
			return models.Delivery{}, models.Refuse(models.Conflicting, "delivery %s is no longer waiting", id)
		}
		delivery.Status = models.DeliveryFailed
		delivery.RetryAt = 0
		delivery.Error = models.Say("skipped by %s", actor.Name).String()
		if err := notifystore.SaveOutcome(tx.DB, delivery); err != nil {
			return models.Delivery{}, err
		}
		return delivery.Model(), auditDelivery(tx, "endpoint.skipped", delivery)
	})
}

func findDelivery(tx *state.Tx, endpointID, id int64) (*notifystore.Delivery, error) {
	delivery, err := notifystore.FindDelivery(tx.DB, endpointID, id)
	if err != nil {
		return nil, err
	}
	if delivery == nil {
		return nil, models.Refuse(models.NotFound, "endpoint %s has no delivery %s", endpointID, id)
	}
	return delivery, nil
}

// queueByHand queues a delivery that an admin asked for, and audits the action.
func queueByHand(
	tx *state.Tx, endpoint models.Endpoint, delivery notifystore.Delivery, action string,
) (models.Delivery, error) {
	if endpoint.Disabled {
		return models.Delivery{}, models.Refuse(models.Conflicting, "the endpoint is turned off; turn it on first")
	}
	queued := []notifystore.Delivery{delivery} // Enqueue fills in the id
	if err := notifystore.Enqueue(tx.DB, queued); err != nil {
		return models.Delivery{}, err
	}
	return queued[0].Model(), auditDelivery(tx, action, &queued[0])
}

func auditDelivery(tx *state.Tx, action string, delivery *notifystore.Delivery) error {
	return tx.Audit(action, EndpointSubject(delivery.EndpointID), delivery.MessageID)
}
