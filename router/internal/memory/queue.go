package memory

import (
	"errors"
	"slices"
)

// MaxWaiting is how many calls may wait for one store.
const MaxWaiting = 1024

// ErrStoreBehind fails a read at once, in place of letting it wait too.
var ErrStoreBehind = errors.New("the store is not answering, or not fast enough: too many calls are waiting for it")

// queue is the calls that wait for one store, and all that they hold.
type queue struct {
	store string
	calls int
	bytes int64
}

// place is one call's reads of one store.
type place struct {
	queue *queue
	reads int
}

// StartRead takes the memory for a read of a store, if the call may wait for that store. Call finish when the read
// has ended, which may be after the call has.
func (c *Call) StartRead(store string, bytes int) (finish func(), err error) {
	if c == nil {
		return func() {}, nil
	}
	c.budget.mu.Lock()
	defer c.budget.mu.Unlock()
	size := int64(bytes)
	at := c.placeAt(store)
	if at < 0 && !c.mayJoin(c.budget.queues[store], size) {
		return nil, ErrStoreBehind
	}
	if err := c.take(size); err != nil {
		return nil, err
	}
	c.readBytes += size
	if at < 0 {
		at = c.join(store)
	}
	c.places[at].reads++
	return func() { c.finishRead(store, size) }, nil
}

func (c *Call) placeAt(store string) int {
	return slices.IndexFunc(c.places, func(p place) bool { return p.queue.store == store })
}

func (c *Call) mayJoin(q *queue, bytes int64) bool {
	if q == nil {
		return true
	}
	queued := q.bytes + c.held + bytes
	return q.calls < MaxWaiting && c.budget.makeFree(bytes+queued, c)
}

// join returns the position of the call's new place.
func (c *Call) join(store string) int {
	q := c.budget.queues[store]
	if q == nil {
		q = &queue{store: store}
		c.budget.queues[store] = q
	}
	q.calls++
	q.bytes += c.held
	c.places = append(c.places, place{queue: q})
	return len(c.places) - 1
}

func (c *Call) finishRead(store string, bytes int64) {
	c.budget.mu.Lock()
	defer c.budget.mu.Unlock()
	c.readBytes -= bytes
	if c.ended {
		c.add(-bytes)
	}
	at := c.placeAt(store)
	c.places[at].reads--
	if c.places[at].reads > 0 {
		return
	}
	q := c.places[at].queue
	c.places = slices.Delete(c.places, at, at+1)
	q.calls--
	q.bytes -= c.held
	if q.calls == 0 {
		delete(c.budget.queues, store)
	}
}
