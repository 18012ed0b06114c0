package feed

import (
	"slices"
	"sync"

	"github.com/featreg/featreg/internal/stall"
)

// maxOutdatedBytes bounds what is in memory only because slow routers still download earlier snapshots.
const maxOutdatedBytes = 64 << 20

// downloads are the snapshots that are being sent, oldest first.
type downloads struct {
	mu  sync.Mutex
	all []*download
}

// download is one snapshot in one encoding. Its readers share its bytes.
type download struct {
	revision int64
	body     pieces
	readers  map[*stall.Writer]bool
}

// start notes that a reader is sent a snapshot of the current state, until done is called.
func (d *downloads) start(current *edition, body pieces, reader *stall.Writer) (done func()) {
	shared := current.plain()
	d.mu.Lock()
	defer d.mu.Unlock()
	at := slices.IndexFunc(d.all, func(other *download) bool { return &other.body[0] == &body[0] })
	if at < 0 {
		d.dropOutdated(current.cursor.Revision, shared)
		at = len(d.all)
		first := &download{revision: current.cursor.Revision, body: body, readers: map[*stall.Writer]bool{}}
		d.all = append(d.all, first)
	}
	joined := d.all[at]
	joined.readers[reader] = true
	return func() { d.leave(joined, reader) }
}

func (d *downloads) leave(left *download, reader *stall.Writer) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(left.readers, reader)
	if len(left.readers) == 0 {
		d.all = slices.DeleteFunc(d.all, func(other *download) bool { return other == left })
	}
}

// dropOutdated cuts off the readers of the oldest snapshots that no longer fit. Their routers ask again.
// Pieces that the current snapshot shares cost nothing.
func (d *downloads) dropOutdated(revision int64, current pieces) {
	counted := map[*byte]bool{}
	// count returns the size of the pieces that it has not seen before.
	count := func(body pieces) (bytes int) {
		for _, piece := range body {
			if len(piece) > 0 && !counted[&piece[0]] {
				counted[&piece[0]] = true
				bytes += len(piece)
			}
		}
		return bytes
	}
	count(current)
	held := 0
	for _, earlier := range slices.Backward(d.all) {
		if earlier.revision == revision {
			continue
		}
		held += count(earlier.body)
		if held > maxOutdatedBytes {
			for reader := range earlier.readers {
				reader.Drop()
			}
		}
	}
}
