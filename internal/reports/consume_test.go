package reports_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/featreg/featreg/internal/health"
	"github.com/featreg/featreg/internal/reports"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// countingSink counts the times that the registry could not store reports.
type countingSink struct {
	reports.Sink
	failures atomic.Int64
}

func (s *countingSink) TakeReports(ctx context.Context, bodies [][]byte) error {
	err := s.Sink.TakeReports(ctx, bodies)
	if err != nil {
		s.failures.Add(1)
	}
	return err
}

// declareQuorumQueue returns how often the queue delivers a message again before it drops it.
func declareQuorumQueue(t *testing.T, queue reports.Queue) (deliveryLimit int64) {
	connection := assert.Must(amqp.Dial(queue.URL))(t)
	defer connection.Close()
	arguments := amqp.Table{amqp.QueueTypeArg: amqp.QueueTypeQuorum}
	deliveryLimit = 20 // the default since RabbitMQ 4.0
	if strings.HasPrefix(fmt.Sprint(connection.Properties["version"]), "3.") {
		deliveryLimit = 3
		arguments["x-delivery-limit"] = deliveryLimit
	}
	channel := assert.Must(connection.Channel())(t)
	assert.Must(channel.QueueDeclare(queue.Name, true, false, false, false, arguments))(t)
	return deliveryLimit
}

func TestADatabaseOutageLosesNoReportOfAQuorumQueue(t *testing.T) {
	// The outage also outlasts the time for which the broker lets a consumer hold a message.
	broker := testkit.RabbitMQ(t, "consumer_timeout = 2000")
	queue := reports.Queue{URL: broker.URL, Name: reports.DefaultQueue}
	deliveryLimit := declareQuorumQueue(t, queue)
	mysql := testkit.OwnMySQL(t)
	s := site.On(t, mysql.Database, services.Config{Monitor: health.MonitorConfig{Queue: queue.Name}})
	sink := &countingSink{Sink: s.Services.Health}
	var consuming sync.WaitGroup
	t.Cleanup(consuming.Wait)
	consuming.Go(func() { reports.Consume(t.Context(), queue, sink) })

	publisher := assert.Must(reports.NewPublisher(queue))(t)
	defer publisher.Close()
	publish := func(batch int, records int64) {
		report := models.BatchReport{BatchID: models.JSON(fmt.Sprint(batch)), Records: records}
		assert.NoError(t, publisher.Publish(t.Context(), report))
	}
	mysql.Stop()
	for batch := range 5 {
		publish(batch, 1)
	}
	broker.Await("has timed out waiting for|(?i)precondition_failed")
	testkit.Eventually(t, func() error {
		if failures := sink.failures.Load(); failures <= deliveryLimit {
			return fmt.Errorf("storing has failed only %d times", failures)
		}
		return nil
	})
	mysql.Start()

	publish(5, 100)
	testkit.Eventually(t, func() error {
		monitor, err := s.Monitor(t.Context(), s.Viewer)
		if err != nil {
			return err
		}
		if monitor.Ingestion == nil || monitor.Ingestion.Records != 105 || monitor.Queue.Fault != "" {
			return fmt.Errorf("want 105 records and no fault, got %+v and %+v", monitor.Ingestion, monitor.Queue)
		}
		return nil
	})
}
