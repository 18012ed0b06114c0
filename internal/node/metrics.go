package node

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

const metricPrefix = "featreg_node_"

// Register adds the node's metrics.
func (n *Node) Register(metrics prometheus.Registerer) {
	add := promauto.With(metrics)
	gauge := func(name, help string, read func() int64) {
		options := prometheus.GaugeOpts{Name: metricPrefix + name, Help: help}
		add.NewGaugeFunc(options, func() float64 { return float64(read()) })
	}
	counter := func(name, help string, read func() int64) {
		options := prometheus.CounterOpts{Name: metricPrefix + name, Help: help}
		add.NewCounterFunc(options, func() float64 { return float64(read()) })
	}

	gauge("disk_bytes", "The size of the store.", func() int64 { return n.Status().DiskBytes })
	counter("expired_total", "Values deleted because of the TTL or --unconfirmed delete.", n.sweptValues.Load)
	gauge("unconfirmed", "Values that Kafka may have deleted, as of the last sweep.", n.unconfirmedValues.Load)
	if n.hasKafka() {
		lag := func() int64 { return n.Status().Lag }
		gauge("lag", "Offsets behind the topics' ends, over all partitions.", lag)
		counter("applied_total", "Messages stored.", n.progress.applied.Load)
		counter("malformed_total", "Messages skipped as malformed.", n.progress.malformed.Load)
		counter("empty_total", "Messages skipped because their value is {}.", n.progress.empty.Load)
		counter("missed_total", "Offsets that Kafka deleted before they were read.", n.progress.missed.Load)
		counter("rebuilds_total", "Times that a partition was read again from its start.", n.progress.rebuilds.Load)
	}
	if n.opLog.loki != nil {
		counter("loki_dropped_total", "Log lines that Loki did not get.", n.opLog.loki.Dropped)
	}
}
