package budget

import (
	"context"
	"slices"
	"sync"
)

// quota is a number of bytes for which callers queue. A request that is under way must be able to take what is
// free even while others are queued, which semaphore.Weighted does not allow.
type quota struct {
	mu    sync.Mutex
	free  int64
	queue []*waiter
}

type waiter struct {
	bytes   int64
	granted chan struct{}
}

// take waits for those who came first, and then for the bytes.
func (q *quota) take(ctx context.Context, bytes int64) error {
	w := q.enqueue(bytes)
	select {
	case <-w.granted:
		return nil
	case <-ctx.Done():
		q.withdraw(w)
		return ctx.Err()
	}
}

// takeNow takes the bytes if they are free, whoever is queued, and reports whether it did.
func (q *quota) takeNow(bytes int64) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if bytes > q.free {
		return false
	}
	q.free -= bytes
	return true
}

func (q *quota) give(bytes int64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.free += bytes
	q.grant()
}

func (q *quota) enqueue(bytes int64) *waiter {
	q.mu.Lock()
	defer q.mu.Unlock()
	w := &waiter{bytes: bytes, granted: make(chan struct{})}
	q.queue = append(q.queue, w)
	q.grant()
	return w
}

func (q *quota) withdraw(w *waiter) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if at := slices.Index(q.queue, w); at >= 0 {
		q.queue = slices.Delete(q.queue, at, at+1)
	} else {
		q.free += w.bytes // it was granted just as it gave up
	}
	q.grant()
}

// grant serves the queue in order, as far as the bytes go. It is called with q.mu held.
func (q *quota) grant() {
	for len(q.queue) > 0 && q.queue[0].bytes <= q.free {
		first := q.queue[0]
		q.queue = q.queue[1:]
		q.free -= first.bytes
		close(first.granted)
	}
}
