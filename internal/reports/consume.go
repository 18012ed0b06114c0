package reports

import (
	"context"
	"errors"
	"fmt"

	amqp "github.com/rabbitmq/amqp091-go"
)

// prefetch is how many reports can be on their way, and so the most that are stored together.
const prefetch = 200

var errDisconnected = errors.New("lost the connection to RabbitMQ, or its queue")

// Sink is where reports end up.
type Sink interface {
	// TakeReports stores messages for good. It may be given one again.
	TakeReports(ctx context.Context, bodies [][]byte) error
	// NoteQueue hears why reports cannot be taken, and nil when they can.
	NoteQueue(ctx context.Context, fault error)
}

// Consume moves reports into a sink until ctx ends, and connects again after any failure.
func Consume(ctx context.Context, queue Queue, sink Sink) {
	session := func() error { return consume(ctx, queue, sink) }
	noteFault := func(err error) { sink.NoteQueue(ctx, err) }
	_ = retry(ctx, session, noteFault) // it returns only once ctx has ended
}

// consume moves reports over one connection, and returns why that ended.
func consume(ctx context.Context, queue Queue, sink Sink) error {
	conn, err := queue.connect()
	if err != nil {
		return err
	}
	defer conn.close() // the broker then puts back what was not acknowledged

	if err := conn.channel.Qos(prefetch, 0, false); err != nil {
		return fmt.Errorf("limit the reports on their way: %w", err)
	}
	const anyTag, autoAck, exclusive, noLocal, noWait = "", false, false, false, false
	messages, err := conn.channel.Consume(queue.Name, anyTag, autoAck, exclusive, noLocal, noWait, nil)
	if err != nil {
		return fmt.Errorf("read RabbitMQ's queue %s: %w", queue.Name, err)
	}
	sink.NoteQueue(ctx, nil)
	for {
		batch := nextBatch(ctx, messages)
		if len(batch) == 0 {
			return errDisconnected
		}
		if err := store(ctx, sink, batch); err != nil {
			return err
		}
		const withAllBefore = true
		if err := batch[len(batch)-1].Ack(withAllBefore); err != nil {
			return fmt.Errorf("acknowledge reports: %w", err)
		}
	}
}

// store tries until the sink has the reports, or ctx ends. It never hands them back, because a quorum queue
// drops a message that comes back too often. If the broker takes them back by itself, that happens once
// however long the outage lasts, since nothing connects again in the meantime.
func store(ctx context.Context, sink Sink, batch []amqp.Delivery) error {
	bodies := make([][]byte, len(batch))
	for i, message := range batch {
		bodies[i] = message.Body
	}
	failed := false
	take := func() error { return sink.TakeReports(ctx, bodies) }
	noteFault := func(err error) {
		failed = true
		sink.NoteQueue(ctx, fmt.Errorf("store reports: %w", err))
	}
	if err := retry(ctx, take, noteFault); err != nil {
		return err
	}
	if failed {
		sink.NoteQueue(ctx, nil)
	}
	return nil
}

// nextBatch waits for one message, and adds those that are ready behind it.
// It returns none once the connection or ctx has ended.
func nextBatch(ctx context.Context, messages <-chan amqp.Delivery) []amqp.Delivery {
	var batch []amqp.Delivery
	select {
	case first, open := <-messages:
		if !open {
			return nil
		}
		batch = append(batch, first)
	case <-ctx.Done():
		return nil
	}
	for {
		select {
		case next, open := <-messages:
			if !open {
				return batch
			}
			batch = append(batch, next)
		default:
			return batch
		}
	}
}
