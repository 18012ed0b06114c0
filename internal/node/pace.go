package node

import (
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// A flush or a compaction keeps two goroutines busy for seconds. On a machine with few cores, reads then wait
// milliseconds for their turn. So while the store is being read, that work is done in short bursts.
const (
	burstTime = 200 * time.Microsecond
	restTime  = 500 * time.Microsecond
	// quietTime without a read lets the work run at full speed.
	quietTime = time.Second
	// maxSublevels of level 0 mean that the work is not keeping up. Pebble would stop writes at 12.
	maxSublevels = 6
)

// pacer is a file system that slows flushes and compactions down, by resting between their writes.
type pacer struct {
	vfs.FS
	db      atomic.Pointer[pebble.DB] // nil while the store opens
	wasRead atomic.Bool
	// readAt is when wasRead was last found set, in Unix nanoseconds.
	readAt atomic.Int64
}

func (p *pacer) noteRead() {
	if !p.wasRead.Load() { // cores that only load it can share it
		p.wasRead.Store(true)
	}
}

func (p *pacer) isBeingRead(now time.Time) bool {
	if p.wasRead.Swap(false) {
		p.readAt.Store(now.UnixNano())
	}
	return now.Sub(time.Unix(0, p.readAt.Load())) < quietTime
}

func (p *pacer) isKeepingUp() bool {
	db := p.db.Load()
	return db != nil && db.Metrics().Levels[0].Sublevels < maxSublevels
}

// Create paces the tables that flushes and compactions write, and never the log.
func (p *pacer) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := p.FS.Create(name, category)
	if err != nil {
		return nil, err
	}
	isTable := category == "pebble-memtable-flush" || category == "pebble-compaction"
	if !isTable || !p.isKeepingUp() {
		return file, nil
	}
	return &pacedFile{File: file, pacer: p, burstBegan: time.Now()}, nil
}

type pacedFile struct {
	vfs.File
	pacer      *pacer
	burstBegan time.Time
}

func (f *pacedFile) Write(data []byte) (int, error) {
	now := time.Now()
	if now.Sub(f.burstBegan) >= burstTime && f.pacer.isBeingRead(now) {
		time.Sleep(restTime)
		f.burstBegan = time.Now()
	}
	return f.File.Write(data)
}
