package cli

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/featreg/featreg/internal/feed"
	"github.com/featreg/featreg/internal/registry"
	"github.com/featreg/featreg/internal/state"
)

// registryMetrics reads its numbers at each scrape, so requests pay nothing for them.
type registryMetrics struct {
	registry *registry.Registry
	replica  *state.Replica
	feed     *feed.Feed
}

// Describe names no metric, because some are absent while the database is down.
func (registryMetrics) Describe(chan<- *prometheus.Desc) {}

func (m registryMetrics) Collect(out chan<- prometheus.Metric) {
	// Without the database, Stats still gives the numbers that are in memory.
	stats, err := m.registry.Stats(context.Background())
	databaseUp := err == nil
	isHeld := !m.replica.HeldSince().IsZero()

	out <- gauge("revision", "The latest release that this replica has.", nil, int(stats.Revision))
	for kind, count := range stats.Items {
		out <- gauge("items", "Published items.", prometheus.Labels{"kind": string(kind)}, count)
	}
	out <- gauge("feed_watchers", "Open streams and long polls of routers.", nil, m.feed.Watchers())
	out <- gauge("problems", "Problems in the published items.", nil, stats.Problems)
	out <- gauge("drifted_items", "Rows edited with SQL, at the last comparison.", nil, stats.Drifted)
	out <- gauge("database_connections_in_use", "Connections that are busy.", nil, stats.Pool.InUse)
	waited := stats.Pool.WaitDuration.Seconds()
	out <- counter("database_wait_seconds_total", "Time spent waiting for a free connection.", waited)
	out <- gauge("held", "1 while timed work and notifications are on hold after a restore.", nil, oneIf(isHeld))
	out <- gauge("database_up", "1 if the database answered this scrape.", nil, oneIf(databaseUp))
	if !databaseUp {
		return
	}
	out <- gauge("flagged_emergencies", "Emergency releases that nobody has signed off.", nil, stats.FlaggedEmergencies)
	for status, count := range stats.Changes {
		labels := prometheus.Labels{"status": string(status)}
		out <- gauge("changes", "Changes that wait for a review, or to be published.", labels, count)
	}
}

func gauge(name, help string, labels prometheus.Labels, value int) prometheus.Metric {
	desc := prometheus.NewDesc("featreg_"+name, help, nil, labels)
	return prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value))
}

func counter(name, help string, value float64) prometheus.Metric {
	desc := prometheus.NewDesc("featreg_"+name, help, nil, nil)
	return prometheus.MustNewConstMetric(desc, prometheus.CounterValue, value)
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
