package server

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

type requestMetrics struct {
	inFlight  prometheus.Gauge
	requests  *prometheus.CounterVec
	durations *prometheus.HistogramVec
}

func newRequestMetrics(registry *prometheus.Registry) *requestMetrics {
	registry.MustRegister(collectors.NewGoCollector())
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	add.NewGauge(prometheus.GaugeOpts{
		Name: "featreg_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": Version()},
	}).Set(1)
	return &requestMetrics{
		inFlight: add.NewGauge(prometheus.GaugeOpts{
			Name: "featreg_http_requests_in_flight", Help: "Requests being answered.",
		}),
		requests: add.NewCounterVec(prometheus.CounterOpts{
			Name: "featreg_http_requests_total", Help: "Requests answered, by route and status.",
		}, []string{"op", "status"}),
		durations: add.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "featreg_http_request_duration_seconds",
			Help:    "Time to answer, by route. That of a watch is how long it was held open.",
			Buckets: []float64{.0005, .001, .0025, .005, .01, .025, .1, .25, 1, 5, 30},
		}, []string{"op"}),
	}
}

func (m *requestMetrics) record(op string, status int, took time.Duration) {
	m.requests.WithLabelValues(op, strconv.Itoa(status)).Inc()
	m.durations.WithLabelValues(op).Observe(took.Seconds())
}

// concurrentScrapes keeps a flood of scrapes from loading the database.
const concurrentScrapes = 4

func metricsHandler(registry *prometheus.Registry) http.Handler {
	options := promhttp.HandlerOpts{MaxRequestsInFlight: concurrentScrapes}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, options))
	return mux
}
