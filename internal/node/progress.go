package node

import (
	"maps"
	"sync"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/featreg/featreg/internal/secrets"
	"github.com/featreg/featreg/models"
)

// position is how far a store has come in a topic.
type position struct {
	Topic string `msgpack:"topic"`
	// TopicID tells a topic from an earlier one of its name. Kafka has them from 2.8.
	TopicID [16]byte         `msgpack:"topic_id"`
	Next    map[int32]offset `msgpack:"next"` // by partition
}

// offset names the next message to read. Epoch lets a broker notice that its log was cut short.
type offset struct {
	At    int64 `msgpack:"at"`
	Epoch int32 `msgpack:"epoch"`
}

// isIn reports whether the position's offsets mean anything in a topic.
func (p position) isIn(topic kadm.TopicDetail) bool {
	var unknown [16]byte
	return p.Topic == topic.Topic && (p.TopicID == topic.ID || p.TopicID == unknown || topic.ID == unknown)
}

// offsetRange is the offsets that a partition holds, from start up to end.
type offsetRange struct{ start, end int64 }

// progress compares a store's position with what Kafka holds.
type progress struct {
	// caughtUp is never cleared: under a steady stream a node is always a little behind.
	caughtUp           atomic.Bool
	applied, malformed atomic.Int64

	mu   sync.Mutex
	next map[int32]offset
	// goal is what each partition held when the node began on the topic. Reaching it makes the node ready.
	goal map[int32]offsetRange
	// latest is what each partition held when Kafka was last asked.
	latest map[int32]offsetRange
	missed int64
	fault  error
}

// begin starts on a topic.
func (p *progress) begin(next map[int32]offset, held map[int32]offsetRange) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.next = maps.Clone(next)
	p.goal = held
	p.latest = nil
}

// advance notes what has been stored.
func (p *progress) advance(next map[int32]offset) {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.Copy(p.next, next)
	p.checkGoal()
}

// observe notes what Kafka holds now, and returns how many unread offsets it has dropped since the last time.
func (p *progress) observe(held map[int32]offsetRange) (missed int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for partition, now := range held {
		if next, begun := p.next[partition]; begun {
			firstUnread := max(next.At, p.latest[partition].start)
			missed += max(0, now.start-firstUnread)
		}
	}
	p.latest = held
	p.missed += missed
	p.checkGoal()
	return missed
}

func (p *progress) checkGoal() {
	if p.behind(p.goal) == 0 {
		p.caughtUp.Store(true)
	}
}

// behind counts the unread offsets up to the ends of target.
func (p *progress) behind(target map[int32]offsetRange) (lag int64) {
	for partition, offsets := range target {
		firstUnread := max(p.next[partition].At, p.latest[partition].start)
		lag += max(0, offsets.end-firstUnread)
	}
	return lag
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
	status.Lag = p.behind(p.latest)
	status.Missed = p.missed
	status.Applied = p.applied.Load()
	status.Malformed = p.malformed.Load()
	if p.fault != nil {
		status.Fault = secrets.MaskText(p.fault.Error())
	}
}
