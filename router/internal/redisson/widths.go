package redisson

import (
	"hash/crc32"
	"strings"
	"sync"
	"time"
)

const (
	// measureInterval is how often hashes that are read by field are measured again.
	measureInterval = time.Minute
	// wasteInterval is the same after a read of whole hashes was wasteful or impossible.
	wasteInterval = 10 * time.Minute
	maxShapes     = 4096
)

// shape stands for one list of wanted fields. A server holds hashes of many widths, and the
// fields are what tells a read of users from a read of items. Two lists that share a shape cost only speed.
type shape uint32

func shapeOf(prefix string, fields []string) shape {
	return shape(crc32.ChecksumIEEE([]byte(prefix + strings.Join(fields, "\x00"))))
}

// method is a way to read hashes.
type method uint8

const (
	readByField    method = iota
	readAndMeasure        // by field
	readWhole
)

// widths remembers for which shapes it pays to read whole hashes.
type widths struct {
	mu      sync.Mutex
	choices map[shape]choice
}

type choice struct {
	whole     bool
	measureAt time.Time
}

// choose returns readAndMeasure to only one of the reads that come at a time.
func (w *widths) choose(s shape) method {
	w.mu.Lock()
	defer w.mu.Unlock()
	known := w.choices[s]
	if known.whole {
		return readWhole
	}
	now := time.Now()
	if now.Before(known.measureAt) {
		return readByField
	}
	if w.choices == nil || len(w.choices) >= maxShapes {
		w.choices = map[shape]choice{}
	}
	w.choices[s] = choice{measureAt: now.Add(measureInterval)}
	return readAndMeasure
}

func (w *widths) preferWhole(s shape) { w.set(s, choice{whole: true}) }

func (w *widths) avoidWhole(s shape) { w.set(s, choice{measureAt: time.Now().Add(wasteInterval)}) }

func (w *widths) set(s shape, chosen choice) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.choices[s] = chosen
}
