package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/alecthomas/kong"

	"github.com/featreg/featreg/internal/graph/dgraph"
	"github.com/featreg/featreg/internal/health"
	"github.com/featreg/featreg/internal/reports"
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
	DgraphURL      string        `name:"dgraph-url" group:"Monitor:" placeholder:"URL" help:"The HTTP address of a Dgraph Alpha, whose cluster's health is to be watched."`
	DgraphToken    string        `group:"Monitor:" placeholder:"JWT" help:"A guardian's access token. With ACLs, only that Alpha is watched without one."`
	AlertDrift     float64       `group:"Monitor:" default:"${alert_drift}" help:"Notify above this drift of a distribution. 0 turns any of these off."`
	AlertBatchTime time.Duration `group:"Monitor:" default:"${alert_batch_time}" help:"Notify above this p99 of a graph load's batches."`
	AlertNodeLag   int64         `group:"Monitor:" default:"${alert_node_lag}" help:"Notify when a node is more than this many messages behind."`
	AlertReadTime  time.Duration `group:"Monitor:" default:"${alert_read_time}" help:"Notify above this p99 of routers' reads from a source."`
	AlertMissRate  float64       `group:"Monitor:" default:"${alert_miss_rate}" help:"Notify when more than this share of a source's reads find nothing. Off by default."`
}

func monitorDefaults() kong.Vars {
	defaults := models.DefaultThresholds()
	return kong.Vars{
		"report_queue":     reports.DefaultQueue,
		"alert_drift":      fmt.Sprint(defaults.Drift),
		"alert_node_lag":   fmt.Sprint(defaults.NodeLag),
		"alert_miss_rate":  fmt.Sprint(defaults.MissRate),
		"alert_batch_time": (time.Duration(defaults.BatchMicros) * time.Microsecond).String(),
		"alert_read_time":  (time.Duration(defaults.ReadMicros) * time.Microsecond).String(),
	}
}

func (f monitorFlags) monitor() (health.MonitorConfig, error) {
	thresholds, err := f.thresholds()
	if err != nil {
		return health.MonitorConfig{}, err
	}
	config := health.MonitorConfig{Thresholds: thresholds}
	if f.DgraphURL != "" {
		alpha, err := dgraph.New(dgraph.Config{URL: f.DgraphURL, AccessToken: f.DgraphToken})
		if err != nil {
			return health.MonitorConfig{}, fmt.Errorf("--dgraph-url: %w", err)
		}
		config.GraphHealth = alpha.Health
	}
	if f.RabbitURL == "" {
		return config, nil
	}
	if err := f.queue().Check(); err != nil {
		return health.MonitorConfig{}, err
	}
	config.Queue = f.RabbitQueue
	return config, nil
}

func (f monitorFlags) thresholds() (*models.Thresholds, error) {
	noneNegative := f.AlertDrift >= 0 && f.AlertBatchTime >= 0 && f.AlertNodeLag >= 0 && f.AlertReadTime >= 0
	missRateIsShare := f.AlertMissRate >= 0 && f.AlertMissRate <= 1
	if !noneNegative || !missRateIsShare {
		return nil, errors.New("no --alert-* threshold can be negative, and --alert-miss-rate is a share from 0 to 1")
	}
	return &models.Thresholds{
		Drift:       f.AlertDrift,
		BatchMicros: f.AlertBatchTime.Microseconds(),
		NodeLag:     f.AlertNodeLag,
		ReadMicros:  f.AlertReadTime.Microseconds(),
		MissRate:    f.AlertMissRate,
	}, nil
}

// consumers returns the worker that takes reports, if there is a broker.
func (f monitorFlags) consumers(monitor *health.Service) []worker {
	if f.RabbitURL == "" {
		return nil
	}
	consume := func(ctx context.Context) { reports.Consume(ctx, f.queue(), monitor) }
	return []worker{consume}
}
