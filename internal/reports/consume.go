package reports

import (
	"context"
	"errors"
	"fmt"

	amqp "github.com/rabbitmq/amqp091-go"
)

// prefetch is how many reports can be on their way, and so the most that are stored together.
const prefetch = 200

// Sink is where reports end up.
type Sink interface {
	// TakeReports stores messages for good. It may be given one again.
	TakeReports(ctx context.Context, bodies [][]byte) error
	// NoteQueue hears why reports cannot be taken, and nil when they can.
	NoteQueue(ctx context.Context, fault error)
}

// Consume moves reports into a sink until ctx ends, and connects again after any failure.
func Consume(ctx context.Context, queue Queue, sink Sink) {
	for {
		if err := consume(ctx, queue, sink); ctx.Err() == nil {
			sink.NoteQueue(ctx, err)
		}
		if !pause(ctx) {
			return
		}
	}
}

func consume(ctx context.Context, queue Queue, sink Sink) error {
	l, err := queue.connect()
	if err != nil {
		return err
	}
	defer l.close() // which puts back what was not acknowledged
	if err := l.Qos(prefetch, 0, false); err != nil {
		return err
	}
	deliveries, err := l.Consume(queue.Name, "", false, false, false, false, nil)
	if err != nil {
		return err
	}
	sink.NoteQueue(ctx, nil)
	for {
		bodies, last := gather(ctx, deliveries)
		if bodies == nil {
			return errors.New("lost the connection to RabbitMQ, or its queue")
		}
		if err := sink.TakeReports(ctx, bodies); err != nil {
			return fmt.Errorf("store reports: %w", err)
		}
		if err := l.Ack(last, true); err != nil {
			return err
		}
	}
}

// gather waits for one delivery, and adds those that are ready behind it. It gives none once they or ctx end.
func gather(ctx context.Context, deliveries <-chan amqp.Delivery) (bodies [][]byte, lastTag uint64) {
	var delivery amqp.Delivery
	more := false
	select {
	case delivery, more = <-deliveries:
	case <-ctx.Done():
	}
	for more {
		bodies, lastTag = append(bodies, delivery.Body), delivery.DeliveryTag
		select {
		case delivery, more = <-deliveries:
		default:
			more = false
		}
	}
	return bodies, lastTag
}
