// Package memory shares the router's memory among the calls that it serves over HTTP.
//
// One rule keeps anything slow or large from costing the others: nothing may hold more than it leaves free. That
// goes for one call, and for all the calls that wait for one store together. Nobody waits for memory. If it is
// short, callers who are slow to send or to read are dropped, and if that does not help, the call is refused.
package memory

import (
	"container/list"
	"sync"
	"time"

	"github.com/featreg/featreg/models"
)

// patience is how long a body or an answer may be on its way before another call can have its memory.
const patience = time.Second

// Budget is what all calls may hold at once.
type Budget struct {
	size int64

	mu        sync.Mutex // also guards its calls
	free      int64
	queues    map[string]*queue // by the store's client file
	transfers list.List         // of *transfer, the oldest first
}

// transfer is a body or an answer that is on its way.
type transfer struct {
	call  *Call
	start time.Time
	drop  func() error
}

// NewBudget returns a budget of so many bytes.
func NewBudget(size int64) *Budget {
	return &Budget{size: size, free: size, queues: map[string]*queue{}}
}

// makeFree drops slow callers until so many bytes are free, and reports whether they are. It spares one call.
func (b *Budget) makeFree(bytes int64, spared *Call) bool {
	for element := b.transfers.Front(); element != nil && b.free < bytes; {
		oldest, _ := element.Value.(*transfer)
		if time.Since(oldest.start) < patience {
			break
		}
		next := element.Next()
		if oldest.call != spared && oldest.drop() == nil {
			b.transfers.Remove(element)
			oldest.call.end()
		}
		element = next
	}
	return b.free >= bytes
}

func errBusy() error {
	return models.Refuse(models.Throttled, "other calls are using the router's memory; try again shortly")
}

func errTooLarge(limit int64) error {
	return models.Refuse(models.TooLarge,
		"this needs more than the %s MiB of memory that one request can have; split it, or give featreg more memory",
		limit>>20)
}
