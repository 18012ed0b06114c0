package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/alecthomas/kong"

	"github.com/featreg/featreg/internal/health"
	"github.com/featreg/featreg/internal/reports"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/models"
)

// queueFlags say where graph loaders' reports go.
type queueFlags struct {
	RabbitURL   string `name:"rabbitmq-url" group:"Monitor:" placeholder:"URL" help:"The broker for reports of graph loads, as amqp://user:password@host:5672/vhost. Prefer the variable."`
	RabbitQueue string `name:"rabbitmq-queue" group:"Monitor:" default:"${report_queue}" help:"Their queue."`
}

func (f queueFlags) queue() reports.Queue {
	return reports.Queue{URL: f.RabbitURL, Name: f.RabbitQueue}
}

// monitorFlags tell serve what to watch, and when to notify.
type monitorFlags struct {
	queueFlags
	AlertDrift     float64       `group:"Monitor:" default:"${alert_drift}" help:"Notify above this drift of a distribution. 0 turns any of these off."`
	AlertBatchTime time.Duration `group:"Monitor:" default:"${alert_batch_time}" help:"Notify above this p99 of a graph load's batches."`
	AlertNodeLag   int64         `group:"Monitor:" default:"${alert_node_lag}" help:"Notify when a node is more than this many messages behind."`
	AlertReadTime  time.Duration `group:"Monitor:" default:"${alert_read_time}" help:"Notify above this p99 of routers' reads from a source."`
	AlertMissRate  float64       `group:"Monitor:" default:"${alert_miss_rate}" help:"Notify when more than this share of a source's reads find nothing."`
}

func monitorDefaults() kong.Vars {
	t := models.DefaultThresholds()
	return kong.Vars{
		"report_queue": models.ReportQueue, "alert_drift": fmt.Sprint(t.Drift), "alert_node_lag": fmt.Sprint(t.NodeLag), "alert_miss_rate": fmt.Sprint(t.MissRate),
		"alert_batch_time": (time.Duration(t.BatchMicros) * time.Microsecond).String(),
		"alert_read_time":  (time.Duration(t.ReadMicros) * time.Microsecond).String(),
	}
}

func (f monitorFlags) monitor() (config health.MonitorConfig, err error) {
	inRange := f.AlertDrift >= 0 && f.AlertBatchTime >= 0 && f.AlertNodeLag >= 0 && f.AlertReadTime >= 0 && f.AlertMissRate >= 0 && f.AlertMissRate <= 1
	if !inRange {
		return config, errors.New("no --alert-* threshold can be negative, and --alert-miss-rate is a share from 0 to 1")
	}
	config.Thresholds = &models.Thresholds{
		Drift: f.AlertDrift, BatchMicros: f.AlertBatchTime.Microseconds(), NodeLag: f.AlertNodeLag,
		ReadMicros: f.AlertReadTime.Microseconds(), MissRate: f.AlertMissRate,
	}
	if f.RabbitURL == "" {
		return config, nil
	}
	config.Queue = f.RabbitQueue
	return config, f.queue().Check()
}

// consumers returns the worker that takes reports, if there is a broker.
func (f monitorFlags) consumers(all *services.Set) []func(context.Context) {
	if f.RabbitURL == "" {
		return nil
	}
	return []func(context.Context){func(ctx context.Context) { reports.Consume(ctx, f.queue(), all.Health) }}
}
