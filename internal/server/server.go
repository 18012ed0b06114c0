// Package server is what featreg's HTTP services share: listening, health checks and
// shutting down.
package server

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"
)

// There is no timeout on a whole request or answer, because watchers hold theirs open.
const (
	readHeaderTimeout = 10 * time.Second
	idleTimeout       = 2 * time.Minute
	maxHeaderBytes    = 64 << 10
	shutdownGrace     = 20 * time.Second
)

// Listener is an open port.
type Listener struct {
	net.Listener
	// URL is where a browser on this machine finds it.
	URL string
}

// Listen opens a port, given as host:port.
func Listen(address string) (*Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	reachable := *listener.Addr().(*net.TCPAddr)
	if reachable.IP.IsUnspecified() {
		reachable.IP = net.IPv4(127, 0, 0, 1)
	}
	return &Listener{Listener: listener, URL: "http://" + reachable.String()}, nil
}

// IsLoopback reports whether only this machine can connect.
func (l *Listener) IsLoopback() bool { return l.Addr().(*net.TCPAddr).IP.IsLoopback() }

// Serve answers requests until ctx ends, and then lets those under way finish.
func (l *Listener) Serve(ctx context.Context, handler http.Handler, log *slog.Logger) error {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: readHeaderTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: maxHeaderBytes,
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(l) }()
	log.InfoContext(ctx, "listening", "url", l.URL)
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}
