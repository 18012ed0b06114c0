// Package notify owns notifications. Use cases put them in the outbox with [Enqueue]. A [Notifier]
// sends them to signed webhooks, chat robots and mail servers, which admins manage through the [Service].
//
// Each endpoint has its own queue, and at most one sender across all replicas. A delivery
// leaves the queue only after its receiver has taken it, so a crash can repeat one but
// cannot lose or reorder any.
package notify

import (
	"cmp"
	"context"
	"crypto/x509"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/featreg/featreg/internal/state"
)

const (
	// pollInterval is how soon the end of a back-off, or of another replica's lease, is noticed.
	pollInterval = 250 * time.Millisecond
	// settleTime lets a burst of writes share one read of the queues.
	settleTime = 10 * time.Millisecond
)

// Config is what an operator chooses.
type Config struct {
	// PublicURL is where people reach featreg. Without it messages have no links.
	PublicURL string
	// RootCAs are trusted for TLS. They default to the system's.
	RootCAs *x509.CertPool
	Logger  *slog.Logger
}

// Notifier is one replica's share of the sending.
type Notifier struct {
	replica   *state.Replica
	outbox    outbox
	publicURL string
	roots     *x509.CertPool
	client    *http.Client
	log       *slog.Logger

	senders sync.WaitGroup
	// busyEndpoints holds the id of each endpoint for which a sender is running.
	busyEndpoints sync.Map
}

// New returns a notifier that sends nothing until it runs.
func New(replica *state.Replica, config Config) *Notifier {
	return &Notifier{
		replica:   replica,
		outbox:    outbox{replica: replica},
		publicURL: strings.TrimRight(config.PublicURL, "/"),
		roots:     config.RootCAs,
		client:    newHTTPClient(config.RootCAs),
		log:       cmp.Or(config.Logger, slog.New(slog.DiscardHandler)),
	}
}

// Run gives each endpoint that has work a sender of its own, until ctx ends.
func (n *Notifier) Run(ctx context.Context) {
	defer n.client.CloseIdleConnections()
	defer n.senders.Wait()

	wasFailing := false // an outage is logged once
	for ctx.Err() == nil {
		changed := n.replica.Changed() // taken before the read, so that a write in between is not missed
		ready, err := n.outbox.ready(ctx)
		if err != nil && !wasFailing && ctx.Err() == nil {
			n.log.ErrorContext(ctx, "cannot read the outbox", "error", err)
		}
		wasFailing = err != nil
		for _, endpointID := range ready {
			n.startSender(ctx, endpointID)
		}
		select {
		case <-ctx.Done():
		case <-changed:
			time.Sleep(settleTime)
		case <-time.After(pollInterval):
		}
	}
}

// startSender works on an endpoint's queue in the background, unless this replica does so already.
func (n *Notifier) startSender(ctx context.Context, endpointID int64) {
	if _, busy := n.busyEndpoints.LoadOrStore(endpointID, true); busy {
		return
	}
	n.senders.Go(func() {
		defer n.busyEndpoints.Delete(endpointID)
		err := n.withLease(ctx, endpointID, n.sendQueue)
		if err != nil && ctx.Err() == nil {
			n.log.ErrorContext(ctx, "cannot work on an endpoint's queue", "endpoint", endpointID, "error", err)
		}
	})
}
