package node

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

const (
	reportPause   = 5 * time.Second
	reportTimeout = 3 * time.Second
)

// report tells the registry the node's status until ctx ends, and then that it has stopped.
func (n *Node) report(ctx context.Context) {
	failing := false
	send := func() {
		status := n.Status()
		status.Stopped = ctx.Err() != nil
		// A report that was cut off could still arrive after the last one.
		sending, cancel := context.WithTimeout(context.WithoutCancel(ctx), reportTimeout)
		defer cancel()
		err := n.config.Registry.ReportNode(sending, status)
		if err != nil && !failing {
			n.config.Log.WarnContext(ctx, "cannot report to the registry", "error", err)
		}
		failing = err != nil
	}
	every(ctx, reportPause, send)
	send()
}

// Register adds the node's metrics.
func (n *Node) Register(metrics prometheus.Registerer) {
	add := promauto.With(metrics)
	gauge := func(name, help string, read func() int64) {
		add.NewGaugeFunc(prometheus.GaugeOpts{Name: "featreg_node_" + name, Help: help}, func() float64 { return float64(read()) })
	}
	counter := func(name, help string, read func() int64) {
		add.NewCounterFunc(prometheus.CounterOpts{Name: "featreg_node_" + name, Help: help}, func() float64 { return float64(read()) })
	}
	gauge("disk_bytes", "The size of the store.", func() int64 { return n.Status().DiskBytes })
	counter("expired_total", "Values deleted because of the TTL.", n.expired.Load)
	if n.hasKafka() {
		gauge("lag", "Offsets behind the topic's end, over all partitions.", func() int64 { return n.Status().Lag })
		counter("applied_total", "Messages stored.", n.progress.applied.Load)
		counter("malformed_total", "Messages skipped.", n.progress.malformed.Load)
		counter("missed_total", "Offsets that Kafka deleted before they were read.", func() int64 { return n.Status().Missed })
	}
	if n.ops.loki != nil {
		counter("loki_dropped_total", "Log lines that Loki did not get.", n.ops.loki.Dropped)
	}
}
