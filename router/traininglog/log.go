// Package traininglog writes the values that were served for feature sets to Parquet files, so that a model
// trains on what it will be given. docs/training-log.md describes the files.
package traininglog

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/featreg/featreg/router/caller"
)

// The defaults of [Options].
const (
	DefaultMaxBytes      = 10 << 30
	DefaultMemoryBytes   = 128 << 20
	DefaultFlushInterval = time.Minute
)

// Options configure a [Log]. Dir and SampleRate are required.
type Options struct {
	// Dir is created if it is missing. Several routers may share it.
	Dir string
	// SampleRate is the share of requests to log: above 0, and up to 1.
	SampleRate float64
	// MaxBytes bounds the log's files in Dir. The oldest make room for new ones.
	MaxBytes int64
	// MemoryBytes bounds the answers that wait to be written. More are dropped.
	MemoryBytes int64
	// FlushInterval is how long an answer may wait for others to share its file.
	FlushInterval time.Duration
	Logger        *slog.Logger
}

// Stats count, since the start, the requests that were sampled and what became of them.
type Stats struct {
	Written int64
	// Overflowed found no room in memory, because the disk is too slow or the answer too large.
	Overflowed int64
	// Failed could not be encoded or written, as on a full disk.
	Failed int64
	// DeletedFiles made room for newer ones.
	DeletedFiles int64
	// WaitingBytes is the memory that is held now.
	WaitingBytes int64
}

// Log is safe for concurrent use. Give its Record method to [caller.Options] as Served.
type Log struct {
	options Options
	queue   *queue
	folder  *folder // only the writing goroutine uses it

	written, overflowed, failed, deletedFiles atomic.Int64

	stop    func()
	writing sync.WaitGroup
}

// Open checks that the folder can be written, and starts writing in the background.
func Open(options Options) (*Log, error) {
	if math.IsNaN(options.SampleRate) || options.SampleRate <= 0 || options.SampleRate > 1 {
		return nil, fmt.Errorf("the sample rate is %v, and must be above 0 and at most 1", options.SampleRate)
	}
	if options.MaxBytes < 0 || options.MemoryBytes < 0 || options.FlushInterval < 0 {
		return nil, errors.New("a size or an interval is negative")
	}
	options.MaxBytes = cmp.Or(options.MaxBytes, DefaultMaxBytes)
	options.MemoryBytes = cmp.Or(options.MemoryBytes, DefaultMemoryBytes)
	options.FlushInterval = cmp.Or(options.FlushInterval, DefaultFlushInterval)
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	folder, err := openFolder(options.Dir, options.MaxBytes)
	if err != nil {
		return nil, err
	}
	// One file fills while others are written, and deleting one must not empty the folder.
	fileBytes := min(options.MemoryBytes/4, options.MaxBytes/8)
	stopped := make(chan struct{})
	l := &Log{
		options: options,
		queue:   newQueue(options.MemoryBytes, fileBytes),
		folder:  folder,
		stop:    sync.OnceFunc(func() { close(stopped) }),
	}
	l.writing.Go(func() { l.keepWriting(stopped) })
	return l, nil
}

// Record copies an answer for writing, if it is sampled. It never waits for the disk: if there is no room, it drops it.
func (l *Log) Record(answer *caller.SetAnswer) {
	if !l.samples(answer.Request.RequestID) {
		return
	}
	if !l.queue.hasRoom(leastBytes(answer)) { // this saves the copy when the router is busiest
		l.overflowed.Add(1)
		return
	}
	copied, err := newRecord(answer, time.Now())
	if err != nil {
		l.failed.Add(1)
		return
	}
	if !l.queue.add(copied) {
		l.overflowed.Add(1)
	}
}

// samples goes by the request's id, so that all routers and sets keep the same requests.
func (l *Log) samples(requestID string) bool {
	if requestID == "" {
		return rand.Float64() < l.options.SampleRate
	}
	sum := sha256.Sum256([]byte(requestID))
	return float64(binary.BigEndian.Uint32(sum[:]))/(1<<32) < l.options.SampleRate
}

// Stats returns the counts so far.
func (l *Log) Stats() Stats {
	return Stats{
		Written:      l.written.Load(),
		Overflowed:   l.overflowed.Load(),
		Failed:       l.failed.Load(),
		DeletedFiles: l.deletedFiles.Load(),
		WaitingBytes: l.queue.heldBytes.Load(),
	}
}

// Close writes what is waiting. Later answers are dropped.
func (l *Log) Close() {
	l.queue.close()
	l.stop()
	l.writing.Wait()
}

func (l *Log) keepWriting(stopped <-chan struct{}) {
	ticks := time.Tick(l.options.FlushInterval)
	for {
		select {
		case <-l.queue.due:
		case <-ticks:
			l.queue.sealAll()
		case <-stopped:
			l.writeSealed()
			return
		}
		l.writeSealed()
	}
}

func (l *Log) writeSealed() {
	batches := l.queue.takeSealed()
	for i, batch := range batches {
		requests := int64(len(batch.records))
		err := l.write(batch)
		batches[i] = nil // its memory is given back now, and not after the last one
		l.queue.release(batch)
		if err != nil {
			l.failed.Add(requests)
			l.options.Logger.Error("cannot write the training log", "dropped_requests", requests, "error", err)
			continue
		}
		l.written.Add(requests)
	}
}

func (l *Log) write(batch *batch) error {
	content, err := encode(batch.records)
	if err != nil {
		return fmt.Errorf("encode a file: %w", err)
	}
	deleted, err := l.folder.makeRoom(int64(len(content)))
	l.deletedFiles.Add(deleted)
	if err != nil {
		return err
	}
	first := batch.records[0]
	return l.folder.add(first.set.Name, first.time, content)
}
