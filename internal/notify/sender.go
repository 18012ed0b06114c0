package notify

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/notify/notifystore"
	"github.com/featreg/featreg/models"
)

const (
	attemptTimeout = 15 * time.Second
	firstBackOff   = time.Second
	maxBackOff     = 10 * time.Minute
	// maxRetryAfter keeps a receiver's slip from stopping its queue for days.
	maxRetryAfter = time.Hour
)

// channel is how one service is spoken to.
type channel struct {
	send func(context.Context, models.Endpoint, message) error
	// pace is the pause after each request that keeps within the service's rate limit.
	pace time.Duration
}

func (n *Notifier) channelOf(endpoint models.Endpoint) channel {
	channels := map[models.Channel]channel{
		models.Webhook:  {send: n.sendWebhook},
		models.Email:    {send: n.sendMail},
		models.DingTalk: {send: n.sendDingTalk, pace: paceFor(20)},
		models.WeCom:    {send: n.sendWeCom, pace: paceFor(20)},
		models.Feishu:   {send: n.sendFeishu, pace: paceFor(100)},
		models.Slack:    {send: n.sendSlack, pace: time.Second},
	}
	return channels[endpoint.Channel]
}

// paceFor spreads that many requests over a full minute. There is one pause fewer than there are requests.
func paceFor(requestsPerMinute int) time.Duration {
	return time.Minute / time.Duration(requestsPerMinute-1)
}

// refusalError is a receiver's answer that says more than "try again". Any other error is retried.
type refusalError struct {
	error
	// final means that it will never take this message, though it may take the next.
	final bool
	// gone means that it wants no more messages at all.
	gone bool
	// retryAfter is the least time to wait before the next attempt.
	retryAfter time.Duration
}

// sendQueue sends an endpoint's queue, until that is empty or must wait.
func (n *Notifier) sendQueue(ctx context.Context, endpointID int64) (pause time.Duration, err error) {
	for {
		delivery, endpoint, err := n.outbox.next(ctx, endpointID)
		if err != nil {
			return 0, err
		}
		if delivery == nil {
			return 0, nil
		}
		pace := n.channelOf(endpoint).pace
		if err := n.attempt(ctx, endpoint, delivery); err != nil {
			return pace, err
		}
		if pace > 0 {
			return pace, nil
		}
	}
}

// attempt sends a delivery once, and records the outcome. A receiver's failure is an outcome, not an error.
func (n *Notifier) attempt(ctx context.Context, endpoint models.Endpoint, delivery *notifystore.Delivery) error {
	failure := n.send(ctx, endpoint, delivery)
	if failure != nil && ctx.Err() != nil {
		return context.Cause(ctx) // not the receiver's fault
	}
	setOutcome(delivery, endpoint, failure, n.replica.Now())
	if failure != nil {
		n.log.WarnContext(ctx, "cannot deliver a notification", "endpoint", endpoint.ID, "delivery", delivery.ID,
			"attempts", delivery.Attempts, "status", delivery.Status, "error", delivery.Error)
	}

	ctx, cancel := recordingContext(ctx)
	defer cancel()
	if err := n.outbox.record(ctx, delivery); err != nil {
		return fmt.Errorf("record delivery %d: %w", delivery.ID, err)
	}
	if refusal, ok := errors.AsType[refusalError](failure); ok && refusal.gone {
		return n.outbox.turnOff(ctx, endpoint)
	}
	return nil
}

func (n *Notifier) send(ctx context.Context, endpoint models.Endpoint, delivery *notifystore.Delivery) error {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	m := compose(delivery, endpoint.Language, n.publicURL)
	return n.channelOf(endpoint).send(ctx, endpoint, m)
}

// setOutcome notes an attempt in the delivery: it was sent, has failed for good, or waits for another try.
func setOutcome(delivery *notifystore.Delivery, endpoint models.Endpoint, failure error, now time.Time) {
	delivery.Attempts++
	delivery.AttemptedAt = database.MillisOf(now)
	delivery.RetryAt = 0
	if failure == nil {
		delivery.Status = models.DeliverySent
		delivery.Error = ""
		return
	}
	delivery.Error = redact(failure.Error(), endpoint)
	refusal, _ := errors.AsType[refusalError](failure) // the zero value is a plain "try again"
	if refusal.final || delivery.Notification.Topic == models.TopicTest {
		delivery.Status = models.DeliveryFailed
		return
	}
	wait := max(backOff(delivery.Attempts), min(refusal.retryAfter, maxRetryAfter))
	delivery.Status = models.DeliveryPending
	delivery.RetryAt = database.MillisOf(now.Add(wait))
}

// backOff doubles with each attempt. Up to a quarter is taken off at random, so that queues spread out.
// It is worked out from the stored count, and not by a retry loop, because any replica may make the next attempt.
func backOff(attempts int) time.Duration {
	const maxDoublings = 20 // far past maxBackOff, and short of an overflow
	doublings := min(attempts-1, maxDoublings)
	wait := min(firstBackOff<<doublings, maxBackOff)
	return wait - rand.N(wait/4)
}
