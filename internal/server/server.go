// Package server is what featreg's HTTP services share: listening, TLS, reverse proxies,
// health checks, logs, metrics and shutting down.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/prometheus/client_golang/prometheus"
)

// There is no timeout on a whole request or answer, because watchers hold theirs open.
const (
	readHeaderTimeout = 10 * time.Second
	idleTimeout       = 2 * time.Minute
	maxHeaderBytes    = 64 << 10
	shutdownGrace     = 20 * time.Second
)

// Config is what an operator chooses. Only Address is needed.
type Config struct {
	Address string // host:port
	// CertFile and KeyFile turn TLS on.
	CertFile, KeyFile string
	PublicURL         PublicURL
	// Proxies are believed about a request's address and id.
	Proxies []Network
	// MetricsAddress is a second host:port, for /metrics. Without one there are no metrics.
	MetricsAddress string
	RequestLog     RequestLog
	// ShutdownDelay is how long to keep serving, while not ready, before shutting down.
	ShutdownDelay time.Duration
}

// Listener is an open port.
type Listener struct {
	// URL is where a browser on this machine finds it.
	URL string
	// Metrics takes a service's own collectors.
	Metrics *prometheus.Registry

	config      Config
	port        net.Listener
	metricsPort net.Listener // nil if there are no metrics
	tls         *tls.Config  // nil for plain HTTP
}

// Listen opens the ports, so that a service fails on a wrong address before it does any work.
func Listen(config Config) (*Listener, error) {
	var err error
	l := &Listener{config: config, Metrics: prometheus.NewRegistry()}
	scheme := "http"
	if config.CertFile != "" || config.KeyFile != "" {
		scheme = "https"
		l.tls, err = renewingTLS(config.CertFile, config.KeyFile)
		if err != nil {
			return nil, err
		}
	}
	l.port, err = net.Listen("tcp", config.Address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	if config.MetricsAddress != "" {
		l.metricsPort, err = net.Listen("tcp", config.MetricsAddress)
		if err != nil {
			l.Close()
			return nil, fmt.Errorf("%w; choose another address with --metrics-listen", err)
		}
	}
	l.URL = scheme + "://" + reachable(l.port)
	return l, nil
}

func reachable(port net.Listener) string {
	address := *port.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return address.String()
}

// PublicURL is where users find the service: what the operator said, or else [Listener.URL].
func (l *Listener) PublicURL() PublicURL { return cmp.Or(l.config.PublicURL, PublicURL(l.URL)) }

// IsLoopback reports whether only this machine can connect.
func (l *Listener) IsLoopback() bool { return l.port.Addr().(*net.TCPAddr).IP.IsLoopback() }

// Close frees the ports. [Listener.Serve] does so too.
func (l *Listener) Close() {
	_ = l.port.Close() // the only error is that it is closed already
	if l.metricsPort != nil {
		_ = l.metricsPort.Close()
	}
}

// Serve answers requests until ctx ends. Then it ends the streams, and lets the other
// requests that are under way finish.
func (l *Listener) Serve(ctx context.Context, e *echo.Echo, log *slog.Logger) error {
	if err := l.config.PublicURL.mount(e); err != nil {
		return err
	}
	e.IPExtractor = addressExtractor(l.config.Proxies)
	requests := &observer{log: log, which: l.config.RequestLog, proxies: l.config.Proxies}
	e.Use(requests.observe)

	stopping, endStreams := context.WithCancel(context.Background())
	defer endStreams()
	phase := &phase{stopping: stopping}
	server := newHTTPServer(e, log)
	server.TLSConfig = l.tls
	base := context.WithValue(context.Background(), phaseKey{}, phase)
	server.BaseContext = func(net.Listener) context.Context { return base }
	defer server.Close()

	failed := make(chan error, 2)
	if l.metricsPort != nil {
		requests.metrics = newRequestMetrics(l.Metrics)
		metrics := newHTTPServer(metricsHandler(l.Metrics), log)
		defer metrics.Close()
		go func() { failed <- metrics.Serve(l.metricsPort) }()
		log.InfoContext(ctx, "serving metrics", "metrics_url", "http://"+reachable(l.metricsPort)+"/metrics")
	}
	go func() {
		if l.tls != nil {
			failed <- server.ServeTLS(l.port, "", "")
		} else {
			failed <- server.Serve(l.port)
		}
	}()
	log.InfoContext(ctx, "listening", "url", l.URL, "version", Version())
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	phase.draining.Store(true)
	log.InfoContext(ctx, "shutting down")
	time.Sleep(l.config.ShutdownDelay)
	server.RegisterOnShutdown(endStreams) // once the port is closed, so that watchers go elsewhere
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if err := server.Shutdown(grace); err != nil {
		log.WarnContext(ctx, "cutting off the requests that did not finish", "waited", shutdownGrace.String())
	}
	return nil
}

func newHTTPServer(handler http.Handler, log *slog.Logger) *http.Server {
	return &http.Server{
		Handler: handler, ReadHeaderTimeout: readHeaderTimeout, IdleTimeout: idleTimeout,
		MaxHeaderBytes: maxHeaderBytes,
		ErrorLog:       slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
}
