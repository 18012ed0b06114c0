package notify

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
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
	send func(*Notifier, context.Context, models.Endpoint, message) error
	// pace is the pause after each request that keeps within the service's rate limit.
	pace time.Duration
}

func channelOf(endpoint models.Endpoint) channel {
	return map[models.Channel]channel{
		models.Webhook:  {send: (*Notifier).sendWebhook},
		models.Email:    {send: (*Notifier).sendMail},
		models.DingTalk: {(*Notifier).sendDingTalk, time.Minute / 19}, // 20 a minute; 19 pauses lie between them
		models.WeCom:    {(*Notifier).sendWeCom, time.Minute / 19},
		models.Feishu:   {(*Notifier).sendFeishu, time.Minute / 99}, // 100 a minute
		models.Slack:    {(*Notifier).sendSlack, time.Second},
	}[endpoint.Channel]
}

// refusalError is a receiver's answer that says more than "try again". Any other error is retried.
type refusalError struct {
	error
	// final means that it will never take this message, though it may take the next.
	final bool
	// gone means that it wants no more messages at all.
	gone       bool
	retryAfter time.Duration
}

// drain sends an endpoint's queue, until that is empty or must wait.
func (n *Notifier) drain(ctx context.Context, endpointID int64) error {
	return n.leased(ctx, endpointID, func(ctx context.Context) (time.Duration, error) {
		for {
			delivery, endpoint, err := n.outbox.Next(ctx, endpointID)
			if delivery == nil {
				return 0, err
			}
			err = n.attempt(ctx, endpoint, delivery)
			if pace := channelOf(endpoint).pace; err != nil || pace > 0 {
				return pace, err
			}
		}
	})
}

// attempt sends a delivery once, and records the outcome.
func (n *Notifier) attempt(ctx context.Context, endpoint models.Endpoint, delivery *store.Delivery) error {
	sending, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	failure := channelOf(endpoint).send(n, sending, endpoint, compose(ctx, delivery, endpoint.Language, n.publicURL))
	if failure != nil && ctx.Err() != nil {
		return context.Cause(ctx) // not the receiver's fault
	}

	now, refused := n.reg.Now(), refusalError{}
	delivery.Attempts++
	delivery.Status, delivery.AttemptedAt, delivery.RetryAt, delivery.Error = models.DeliverySent, database.MillisOf(now), 0, ""
	if failure != nil {
		errors.As(failure, &refused)
		delivery.Status, delivery.Error = models.DeliveryFailed, redact(failure.Error(), endpoint)
		if !refused.final && delivery.Notification.Topic != models.TopicTest {
			wait := max(backOff(delivery.Attempts), min(refused.retryAfter, maxRetryAfter))
			delivery.Status, delivery.RetryAt = models.DeliveryPending, database.MillisOf(now.Add(wait))
		}
		n.log.WarnContext(ctx, "cannot deliver a notification",
			"endpoint", endpoint.ID, "delivery", delivery.ID, "attempts", delivery.Attempts, "status", delivery.Status, "error", delivery.Error)
	}

	ctx, cancel = afterwards(ctx)
	defer cancel()
	if err := n.outbox.Record(ctx, delivery); err != nil || !refused.gone {
		return err
	}
	return n.outbox.TurnOff(ctx, endpoint)
}

// backOff doubles with each attempt. Up to a quarter is taken off at random, so that queues spread out.
func backOff(attempts int) time.Duration {
	const maxDoublings = 20
	wait := min(firstBackOff<<min(attempts-1, maxDoublings), maxBackOff)
	return wait - rand.N(wait/4)
}
