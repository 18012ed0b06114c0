// Package reports carries graph loaders' reports through a RabbitMQ queue. Each report arrives
// at least once, also across a restart of the broker; the [Sink] drops the repeats.
package reports

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
	amqp "github.com/rabbitmq/amqp091-go"
)

// DefaultQueue is the RabbitMQ queue to which graph loaders report, unless they are given another.
const DefaultQueue = "dgraph_ingest_metrics"

const (
	retryPause = 500 * time.Millisecond
	// closeTime bounds the goodbye to a broker that may be gone.
	closeTime = 2 * time.Second
)

// Queue says where reports go.
type Queue struct {
	URL, Name string
}

// Check returns why the queue cannot be used, without connecting.
func (q Queue) Check() error {
	if _, err := amqp.ParseURI(q.URL); err != nil { // its error could quote the password
		return errors.New("RabbitMQ's URL must look like amqp://user:password@host:5672/vhost")
	}
	if q.Name == "" {
		return errors.New("RabbitMQ's queue needs a name")
	}
	return nil
}

// connection is a connection to the broker, with the one channel that it uses.
type connection struct {
	broker  *amqp.Connection
	channel *amqp.Channel
}

func (q Queue) connect() (*connection, error) {
	broker, err := amqp.Dial(q.URL)
	if err != nil {
		return nil, fmt.Errorf("connect to RabbitMQ: %w", err)
	}
	conn := &connection{broker: broker}
	conn.channel, err = openQueue(broker, q.Name)
	if err != nil {
		conn.close()
		return nil, fmt.Errorf("open RabbitMQ's queue %s: %w", q.Name, err)
	}
	return conn, nil
}

// openQueue returns a channel, and creates the queue if there is none. It takes one that exists as it is,
// because the broker would refuse to declare it again with other arguments.
func openQueue(broker *amqp.Connection, name string) (*amqp.Channel, error) {
	const durable, autoDelete, exclusive, noWait = true, false, false, false
	channel, err := broker.Channel()
	if err != nil {
		return nil, err
	}
	_, err = channel.QueueDeclarePassive(name, durable, autoDelete, exclusive, noWait, nil)
	if err == nil {
		return channel, nil
	}
	if refusal, ok := errors.AsType[*amqp.Error](err); !ok || refusal.Code != amqp.NotFound {
		return nil, err
	}

	channel, err = broker.Channel() // the refusal closed the first
	if err != nil {
		return nil, err
	}
	if _, err := channel.QueueDeclare(name, durable, autoDelete, exclusive, noWait, nil); err != nil {
		return nil, err
	}
	return channel, nil
}

func (c *connection) close() {
	_ = c.broker.CloseDeadline(time.Now().Add(closeTime)) // it may be closed already
}

// retry runs attempt until it succeeds, and calls beforePause with each failure that it will retry.
// If ctx ends first, it returns the last failure, which says more than the context's error.
func retry(ctx context.Context, attempt func() error, beforePause func(error)) error {
	var last error
	operation := func() (struct{}, error) {
		last = attempt()
		return struct{}{}, last
	}
	_, _ = backoff.Retry(ctx, operation,
		backoff.WithBackOff(backoff.NewConstantBackOff(retryPause)),
		backoff.WithMaxElapsedTime(0), // no limit
		backoff.WithNotify(func(err error, _ time.Duration) { beforePause(err) }))
	return last
}
