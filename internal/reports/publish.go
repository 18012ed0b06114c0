package reports

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/featreg/featreg/models"
)

// publishPatience is how long the broker may be away before a report fails.
const publishPatience = 5 * time.Minute

// Publisher sends reports. It is safe for concurrent use.
type Publisher struct {
	queue Queue

	mu       sync.Mutex
	conn     *connection // nil after a failure
	returned chan amqp.Return
}

// NewPublisher connects, so that a wrong address shows before any work is done.
func NewPublisher(queue Queue) (*Publisher, error) {
	if err := queue.Check(); err != nil {
		return nil, err
	}
	p := &Publisher{queue: queue}
	if err := p.connect(); err != nil {
		return nil, err
	}
	return p, nil
}

// Publish returns once the broker has taken responsibility for the report.
func (p *Publisher) Publish(ctx context.Context, report models.BatchReport) error {
	body, err := json.Marshal(report)
	if err != nil {
		return fmt.Errorf("encode a report: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, publishPatience)
	defer cancel()
	p.mu.Lock()
	defer p.mu.Unlock()

	send := func() error { return p.send(ctx, body) }
	disconnect := func(error) { p.disconnect() }
	if err := retry(ctx, send, disconnect); err != nil {
		p.disconnect()
		return fmt.Errorf("report to RabbitMQ: %w", err)
	}
	return nil
}

// Close disconnects.
func (p *Publisher) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.disconnect()
}

// send tries once, and waits for the broker's confirmation.
func (p *Publisher) send(ctx context.Context, body []byte) error {
	if p.conn == nil {
		if err := p.connect(); err != nil {
			return err
		}
	}
	const defaultExchange, mandatory, immediate = "", true, false
	message := amqp.Publishing{ContentType: "application/json", DeliveryMode: amqp.Persistent, Body: body}
	confirmation, err := p.conn.channel.PublishWithDeferredConfirmWithContext(
		ctx, defaultExchange, p.queue.Name, mandatory, immediate, message)
	if err != nil {
		return err
	}
	confirmed, err := confirmation.WaitContext(ctx)
	if err != nil {
		return err
	}
	// A message for a queue that was deleted is returned, and then confirmed all the same.
	if !confirmed || len(p.returned) > 0 {
		return errors.New("the broker did not take the report")
	}
	return nil
}

func (p *Publisher) connect() error {
	conn, err := p.queue.connect()
	if err != nil {
		return err
	}
	if err := conn.channel.Confirm(false); err != nil {
		conn.close()
		return fmt.Errorf("ask RabbitMQ for confirmations: %w", err)
	}
	p.conn = conn
	p.returned = conn.channel.NotifyReturn(make(chan amqp.Return, 1))
	return nil
}

func (p *Publisher) disconnect() {
	if p.conn != nil {
		p.conn.close()
		p.conn = nil
	}
}
