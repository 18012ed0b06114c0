package node

import (
	"maps"
	"sync"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/featreg/featreg/models"
)

// position is how far a store has come in a topic.
type position struct {
	Topic string `msgpack:"topic"`
	// TopicID tells a topic from an earlier one of its name. Kafka has them from 2.8.
	TopicID [16]byte         `msgpack:"topic_id"`
	Next    map[int32]offset `msgpack:"next"` // by partition
}

// offset is that of the next message to read. Epoch lets a broker notice that its log was cut short.
type offset struct {
	At    int64 `msgpack:"at"`
	Epoch int32 `msgpack:"epoch"`
}

// isIn reports whether the position's offsets mean anything in a topic.
func (p position) isIn(topic kadm.TopicDetail) bool {
	var unknown [16]byte
	return p.Topic == topic.Topic && (p.TopicID == topic.ID || p.TopicID == unknown || topic.ID == unknown)
}

// span is the offsets that a partition holds, from start up to end.
type span struct{ start, end int64 }

// progress compares a store's position with what Kafka holds.
type progress struct {
	// caughtUp is never cleared: under a steady stream a node is always a little behind.
	caughtUp           atomic.Bool
	applied, malformed atomic.Int64

	mu   sync.Mutex
	next map[int32]offset
	// goal is what Kafka held when the node first saw the topic, and held what it held last.
	goal, held map[int32]span
	missed     int64
	fault      error
}

// begin starts on a topic.
func (p *progress) begin(next map[int32]offset, held map[int32]span) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.next, p.goal, p.held = maps.Clone(next), held, nil
}

// advance notes what has been stored.
func (p *progress) advance(next map[int32]offset) {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.Copy(p.next, next)
	p.checkGoal()
}

// observe notes what Kafka holds now, and returns how many unread offsets it has dropped since the last time.
func (p *progress) observe(held map[int32]span) (missed int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for partition, now := range held {
		if next, begun := p.next[partition]; begun {
			missed += max(0, now.start-max(next.At, p.held[partition].start))
		}
	}
	p.held, p.missed = held, p.missed+missed
	p.checkGoal()
	return missed
}

func (p *progress) checkGoal() {
	if p.behind(p.goal) == 0 {
		p.caughtUp.Store(true)
	}
}

func (p *progress) behind(target map[int32]span) (lag int64) {
	for partition, span := range target {
		lag += max(0, span.end-max(p.next[partition].At, p.held[partition].start))
	}
	return lag
}

// setFault reports whether that is news.
func (p *progress) setFault(err error) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	isNews := (p.fault == nil) != (err == nil)
	p.fault = err
	return isNews
}

func (p *progress) describe(status *models.NodeStatus) {
	p.mu.Lock()
	defer p.mu.Unlock()
	status.Lag, status.Missed = p.behind(p.held), p.missed
	status.Applied, status.Malformed = p.applied.Load(), p.malformed.Load()
	if p.fault != nil {
		status.Fault = models.MaskText(p.fault.Error())
	}
}
