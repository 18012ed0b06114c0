package cli

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/featreg/featreg/router"
)

// routerMetrics reads the router's own counts at each scrape, so reads pay nothing more for them.
type routerMetrics struct{ router *router.Router }

// Describe names no metric, because there are none until the router has its sources.
func (routerMetrics) Describe(chan<- *prometheus.Desc) {}

func (m routerMetrics) Collect(out chan<- prometheus.Metric) {
	for source, reads := range m.router.ReadsBySource() {
		send := func(name, help string, count int64) {
			desc := prometheus.NewDesc("featreg_router_"+name, help, []string{"source"}, nil)
			out <- prometheus.MustNewConstMetric(desc, prometheus.CounterValue, float64(count), number(source))
		}
		send("reads_total", "Values that a data source was asked for.", reads.Reads)
		send("misses_total", "Those that it did not have.", reads.Misses)
		send("read_errors_total", "Those that could not be read.", reads.Errors)
		send("conversion_failures_total", "Those that a registration could not convert.", reads.Unconvertible)
	}
}
