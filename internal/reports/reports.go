// Package reports carries graph loaders' reports through a RabbitMQ queue. Each report arrives
// at least once, also across a restart of the broker; the registry drops the repeats.
package reports

import (
	"context"
	"errors"
	"fmt"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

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
	if _, err := amqp.ParseURI(q.URL); err != nil { // its words could quote the password
		return errors.New("RabbitMQ's URL must look like amqp://user:password@host:5672/vhost")
	}
	if q.Name == "" {
		return errors.New("RabbitMQ's queue needs a name")
	}
	return nil
}

// link is one connection with one channel.
type link struct {
	*amqp.Channel
	connection *amqp.Connection
}

func (q Queue) connect() (*link, error) {
	connection, err := amqp.Dial(q.URL)
	if err != nil {
		return nil, fmt.Errorf("connect to RabbitMQ: %w", err)
	}
	l := &link{connection: connection}
	if err := l.declare(q.Name); err != nil {
		l.close()
		return nil, fmt.Errorf("open RabbitMQ's queue %s: %w", q.Name, err)
	}
	return l, nil
}

// declare takes a queue that exists as it is: declaring it with other arguments would be refused.
func (l *link) declare(name string) (err error) {
	if l.Channel, err = l.connection.Channel(); err != nil {
		return err
	}
	_, err = l.QueueDeclarePassive(name, true, false, false, false, nil)
	if refusal, ok := errors.AsType[*amqp.Error](err); !ok || refusal.Code != amqp.NotFound {
		return err
	}
	if l.Channel, err = l.connection.Channel(); err != nil { // the refusal closed the first
		return err
	}
	_, err = l.QueueDeclare(name, true, false, false, false, nil)
	return err
}

func (l *link) close() { _ = l.connection.CloseDeadline(time.Now().Add(closeTime)) } // it may be closed already

// pause reports whether ctx outlasted it.
func pause(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(retryPause):
		return true
	}
}
