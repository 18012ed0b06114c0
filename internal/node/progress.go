package node

import (
	"sync"
	"sync/atomic"

	"github.com/featreg/featreg/internal/secrets"
	"github.com/featreg/featreg/models"
)

// progress is what a node shows of its reading of Kafka.
type progress struct {
	// caughtUp is cleared only by a rebuild: under a steady stream a node is always a little behind.
	caughtUp                                    atomic.Bool
	applied, malformed, empty, missed, rebuilds atomic.Int64

	mu       sync.Mutex
	standing standing
	fault    error
}

// standing compares a store's position with what Kafka holds.
type standing struct {
	isCaughtUp bool
	lag        int64
	// rebuilding is the cause of a rebuild that is under way.
	rebuilding string
}

func (p *progress) show(now standing) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.standing = now
	if now.isCaughtUp && now.rebuilding == "" {
		p.caughtUp.Store(true)
	}
}

func (p *progress) beginRebuild(cause string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.caughtUp.Store(false)
	p.standing.rebuilding = cause
	p.rebuilds.Add(1)
}

// setFault notes why Kafka cannot be followed, or nil. It reports whether a fault has just begun or ended.
func (p *progress) setFault(err error) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	changed := (p.fault == nil) != (err == nil)
	p.fault = err
	return changed
}

func (p *progress) describe(status *models.NodeStatus) {
	p.mu.Lock()
	defer p.mu.Unlock()
	status.Lag = p.standing.lag
	status.Rebuilding = p.standing.rebuilding
	status.Rebuilds = p.rebuilds.Load()
	status.Missed = p.missed.Load()
	status.Applied = p.applied.Load()
	status.Malformed = p.malformed.Load()
	status.Empty = p.empty.Load()
	if p.fault != nil {
		status.Fault = secrets.MaskText(p.fault.Error())
	}
}
