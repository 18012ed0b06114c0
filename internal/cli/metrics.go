package cli

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/featreg/featreg/internal/feed"
	"github.com/featreg/featreg/internal/services"
)

// registryMetrics reads the registry at each scrape, so serving pays nothing for them.
type registryMetrics struct {
	all  *services.Set
	feed *feed.Feed
}

// Describe names no metric, because some are absent while the database is down.
func (registryMetrics) Describe(chan<- *prometheus.Desc) {}

func (m registryMetrics) Collect(out chan<- prometheus.Metric) {
	stats, err := m.all.Registry.Stats(context.Background())
	emit := func(kind prometheus.ValueType, name, help string, labels prometheus.Labels, value float64) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("featreg_"+name, help, nil, labels), kind, value)
	}
	gauge := func(name, help string, labels prometheus.Labels, value int) {
		emit(prometheus.GaugeValue, name, help, labels, float64(value))
	}
	gauge("revision", "The latest release that this replica has.", nil, int(stats.Revision))
	for kind, count := range stats.Items {
		gauge("items", "Published items.", prometheus.Labels{"kind": string(kind)}, count)
	}
	gauge("feed_watchers", "Open streams and long polls of routers.", nil, m.feed.Watchers())
	gauge("problems", "Problems in the published items.", nil, stats.Problems)
	gauge("drifted_items", "Rows edited with SQL, at the last comparison.", nil, stats.Drifted)
	gauge("database_connections_in_use", "Connections that are busy.", nil, stats.Pool.InUse)
	emit(prometheus.CounterValue, "database_wait_seconds_total", "Time spent waiting for a free connection.", nil, stats.Pool.WaitDuration.Seconds())

	held := 0
	if !m.all.Replica.HeldSince().IsZero() {
		held = 1
	}
	gauge("held", "1 while timed work and notifications are on hold after a restore.", nil, held)

	up := 0
	if err == nil {
		up = 1
		gauge("flagged_emergencies", "Emergency releases that nobody has signed off.", nil, stats.FlaggedEmergencies)
		for status, count := range stats.Changes {
			gauge("changes", "Changes that wait for a review, or to be published.", prometheus.Labels{"status": string(status)}, count)
		}
	}
	gauge("database_up", "1 if the database answered this scrape.", nil, up)
}
