package traininglog

import (
	"sync"
	"sync/atomic"
)

// queue holds records until they are written, within a bound in bytes. Its lock is never held during I/O.
type queue struct {
	maxBytes, fileBytes int64
	// heldBytes counts a record from when it is added until its batch is released.
	heldBytes atomic.Int64
	// due is signalled when there are sealed batches.
	due chan struct{}

	mu        sync.Mutex
	open      map[fileKey]*batch
	openBytes int64
	sealed    []*batch
	closed    bool
}

// batch is the records of one file.
type batch struct {
	records []*record
	bytes   int64
}

func newQueue(maxBytes, fileBytes int64) *queue {
	return &queue{maxBytes: maxBytes, fileBytes: fileBytes, due: make(chan struct{}, 1), open: map[fileKey]*batch{}}
}

func (q *queue) hasRoom(bytes int64) bool { return q.heldBytes.Load()+bytes <= q.maxBytes }

// add reports whether the record was taken.
func (q *queue) add(r *record) bool {
	key := r.fileKey()
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed || !q.hasRoom(r.bytes) {
		return false
	}
	filling := q.open[key]
	if filling == nil {
		filling = new(batch)
		q.open[key] = filling
	}
	filling.records = append(filling.records, r)
	filling.bytes += r.bytes
	q.openBytes += r.bytes
	q.heldBytes.Add(r.bytes)
	if filling.bytes >= q.fileBytes {
		q.seal(key)
	}
	if q.openBytes >= q.maxBytes/2 { // many sets, none of which has filled a file
		q.sealOpen()
	}
	return true
}

// seal and sealOpen are called with q.mu held.
func (q *queue) seal(key fileKey) {
	q.sealed = append(q.sealed, q.open[key])
	q.openBytes -= q.open[key].bytes
	delete(q.open, key)
	select {
	case q.due <- struct{}{}:
	default:
	}
}

func (q *queue) sealOpen() {
	for key := range q.open {
		q.seal(key)
	}
}

func (q *queue) sealAll() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.sealOpen()
}

func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.sealOpen()
}

func (q *queue) takeSealed() []*batch {
	q.mu.Lock()
	defer q.mu.Unlock()
	sealed := q.sealed
	q.sealed = nil
	return sealed
}

func (q *queue) release(written *batch) { q.heldBytes.Add(-written.bytes) }
