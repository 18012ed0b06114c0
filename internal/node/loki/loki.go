// Package loki pushes log lines to Loki's HTTP API, in batches. It prefers losing lines
// to making their writer wait.
package loki

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/featreg/featreg/internal/outbound"
)

const (
	pushPath = "/loki/api/v1/push"
	// QueueLines is how many lines can wait for a push.
	QueueLines = 1 << 16
	// batchLines keeps a push of short lines far below the 4 MB that Loki's servers pass on.
	batchLines  = 2000
	batchDelay  = time.Second
	pushTimeout = 10 * time.Second
	// shutdownGrace is how long the lines that wait at shutdown may delay it.
	shutdownGrace = 3 * time.Second
)

// Labels name a stream. Few different ones may exist.
type Labels interface {
	comparable
	// Labels returns them by name.
	Labels() map[string]string
}

// Entry is a log line. The pusher's goroutine calls Line, so its writer does not pay for formatting.
type Entry[L Labels] interface {
	Stream() L
	Time() time.Time
	Line() string
}

// Pusher sends entries to one Loki.
type Pusher[L Labels, E Entry[L]] struct {
	url, tenant string
	log         *slog.Logger
	client      http.Client
	queue       chan E
	dropped     atomic.Int64
	failing     bool
}

// New returns a pusher. A user and password in the address are sent as basic authentication.
// The tenant may be empty.
func New[L Labels, E Entry[L]](address, tenant string, log *slog.Logger) (*Pusher[L, E], error) {
	base, ok := outbound.ParseURL(address)
	if !ok {
		return nil, errors.New("the URL of Loki must look like http://loki:3100")
	}
	base.Path = strings.TrimSuffix(strings.TrimRight(base.Path, "/"), pushPath) + pushPath
	return &Pusher[L, E]{
		url:    base.String(),
		tenant: tenant,
		log:    log,
		queue:  make(chan E, QueueLines),
		client: http.Client{
			Timeout: pushTimeout,
			// A redirect would turn the POST into a GET, whose success stores nothing.
			CheckRedirect: outbound.NoRedirects,
		},
	}, nil
}

// Add queues an entry, or drops it if the queue is full. It never waits.
func (p *Pusher[L, E]) Add(entry E) {
	select {
	case p.queue <- entry:
	default:
		p.dropped.Add(1)
	}
}

// Dropped counts the entries that Loki did not get.
func (p *Pusher[L, E]) Dropped() int64 { return p.dropped.Load() }

// Run pushes until ctx ends, and then tries briefly to push what is left.
func (p *Pusher[L, E]) Run(ctx context.Context) {
	defer p.client.CloseIdleConnections()
	pushing, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	context.AfterFunc(ctx, func() { time.AfterFunc(shutdownGrace, cancel) })
	ticks := time.Tick(batchDelay)
	for ctx.Err() == nil {
		select {
		case <-ticks:
		case <-ctx.Done():
		}
		p.drain(pushing)
	}
	p.drain(pushing)
}

// drain pushes the entries that wait now. Later ones gather for the next time.
func (p *Pusher[L, E]) drain(ctx context.Context) {
	for waiting := len(p.queue); waiting > 0; waiting -= batchLines {
		lines := min(waiting, batchLines)
		err := p.pushWithRetries(ctx, p.take(lines))
		if err != nil {
			p.dropped.Add(int64(lines))
			if !p.failing {
				p.log.WarnContext(ctx, "dropping log lines that Loki does not take", "error", err)
			}
		}
		p.failing = err != nil
	}
}

type stream struct {
	Labels map[string]string `json:"stream"`
	Values [][2]string       `json:"values"`
}

// take removes some entries from the queue, and groups them by their labels.
func (p *Pusher[L, E]) take(lines int) []*stream {
	var streams []*stream
	byLabels := map[L]*stream{}
	for range lines {
		entry := <-p.queue
		labels := entry.Stream()
		s := byLabels[labels]
		if s == nil {
			s = &stream{Labels: labels.Labels()}
			byLabels[labels] = s
			streams = append(streams, s)
		}
		timestamp := strconv.FormatInt(entry.Time().UnixNano(), 10)
		s.Values = append(s.Values, [2]string{timestamp, entry.Line()})
	}
	return streams
}
