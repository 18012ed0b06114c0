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
	link     *link // nil after a failure
	returned chan amqp.Return
}

// NewPublisher connects, so that a wrong address shows before any work is done.
func NewPublisher(queue Queue) (*Publisher, error) {
	if err := queue.Check(); err != nil {
		return nil, err
	}
	p := &Publisher{queue: queue}
	return p, p.connect()
}

func (p *Publisher) connect() error {
	l, err := p.queue.connect()
	if err != nil {
		return err
	}
	if err := l.Confirm(false); err != nil {
		l.close()
		return err
	}
	p.link, p.returned = l, l.NotifyReturn(make(chan amqp.Return, 1))
	return nil
}

// Publish returns once the broker has taken responsibility for the report.
func (p *Publisher) Publish(ctx context.Context, report models.BatchReport) error {
	body, err := json.Marshal(report)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, publishPatience)
	defer cancel()
	p.mu.Lock()
	defer p.mu.Unlock()
	for err = p.send(ctx, body); err != nil; err = p.send(ctx, body) {
		if p.disconnect(); !pause(ctx) {
			return fmt.Errorf("report to RabbitMQ: %w", err)
		}
	}
	return nil
}

func (p *Publisher) send(ctx context.Context, body []byte) error {
	if p.link == nil {
		if err := p.connect(); err != nil {
			return err
		}
	}
	confirmation, err := p.link.PublishWithDeferredConfirmWithContext(ctx, "", p.queue.Name, true, false,
		amqp.Publishing{ContentType: "application/json", DeliveryMode: amqp.Persistent, Body: body})
	if err != nil {
		return err
	}
	// A message for a queue that was deleted is returned, and then confirmed all the same.
	if taken, err := confirmation.WaitContext(ctx); err != nil || taken && len(p.returned) == 0 {
		return err
	}
	return errors.New("the broker did not take the report")
}

func (p *Publisher) disconnect() {
	if p.link != nil {
		p.link.close()
		p.link = nil
	}
}

// Close disconnects.
func (p *Publisher) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.disconnect()
}
