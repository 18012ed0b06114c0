// Package loki pushes log lines to Loki's HTTP API, in batches. It prefers losing lines
// to making their writer wait.
package loki

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

const (
	pushPath = "/loki/api/v1/push"
	// QueueLines is how many lines can wait for a push.
	QueueLines = 1 << 16
	// batchLines keeps a push of short lines far below the 4 MB that Loki's servers pass on.
	batchLines  = 2000
	batchDelay  = time.Second
	pushTimeout = 10 * time.Second
	// Pauses double from firstPause, which makes about half a minute of tries.
	attempts   = 8
	firstPause = 250 * time.Millisecond
	// lastChance is how long the lines that wait at shutdown may delay it.
	lastChance        = 3 * time.Second
	maxComplaintBytes = 200
)

// Labels name a stream. Few different ones may exist.
type Labels interface {
	comparable
	// Labels returns them by name.
	Labels() map[string]string
}

// Entry is a line. It is put in words away from its writer's path.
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
	base, err := url.Parse(address)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("the URL of Loki must look like http://loki:3100")
	}
	base.Path = strings.TrimSuffix(strings.TrimRight(base.Path, "/"), pushPath) + pushPath
	return &Pusher[L, E]{url: base.String(), tenant: tenant, log: log, queue: make(chan E, QueueLines), client: http.Client{
		Timeout: pushTimeout,
		// A redirect would turn the POST into a GET, whose success stores nothing.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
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
	context.AfterFunc(ctx, func() { time.AfterFunc(lastChance, cancel) })
	for ticks := time.Tick(batchDelay); ctx.Err() == nil; {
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
		err := p.deliver(ctx, p.take(lines))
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

func (p *Pusher[L, E]) take(lines int) (streams []*stream) {
	byLabels := map[L]*stream{}
	for range lines {
		entry := <-p.queue
		s := byLabels[entry.Stream()]
		if s == nil {
			s = &stream{Labels: entry.Stream().Labels()}
			byLabels[entry.Stream()], streams = s, append(streams, s)
		}
		s.Values = append(s.Values, [2]string{strconv.FormatInt(entry.Time().UnixNano(), 10), entry.Line()})
	}
	return streams
}

// deliver may send a batch twice. Loki ignores a line that it has with the same time and labels.
func (p *Pusher[L, E]) deliver(ctx context.Context, streams []*stream) error {
	body, err := json.Marshal(map[string][]*stream{"streams": streams})
	if err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		mayPass, err := p.push(ctx, body)
		if !mayPass || attempt == attempts {
			return err
		}
		select {
		case <-time.After(firstPause << (attempt - 1)):
		case <-ctx.Done():
			return err
		}
	}
}

// push reports, with an error, whether its cause may pass.
func (p *Pusher[L, E]) push(ctx context.Context, body []byte) (mayPass bool, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.url, bytes.NewReader(body))
	if err != nil {
		return false, err
	}
	request.Header.Set("Content-Type", "application/json")
	if p.tenant != "" {
		request.Header.Set("X-Scope-OrgID", p.tenant)
	}
	response, err := p.client.Do(request)
	if err != nil {
		return true, errors.Unwrap(err) // without the URL, which may hold a secret
	}
	defer response.Body.Close()
	complaint, _ := io.ReadAll(io.LimitReader(response.Body, maxComplaintBytes))
	status := response.StatusCode
	if status == http.StatusNoContent || status == http.StatusOK { // not any 2xx: 260 says that ingestion is blocked
		return false, nil
	}
	return status == http.StatusTooManyRequests || status >= http.StatusInternalServerError,
		fmt.Errorf("status %d: %q", status, bytes.TrimSpace(complaint))
}
