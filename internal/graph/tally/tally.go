// Package tally adds up numbers by key, on any number of goroutines, for more keys than fit in memory.
//
// Each key comes with a rank, which is mostly a hash of it. An [Adder] sorts what it is given by rank, and
// writes it to a temporary file in runs. A [Reader] takes one span of ranks from every run, and sorts that
// again. Totals come out by rank and then by key, so callers choose ranks that keep related keys together.
package tally

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"sync"
)

const (
	// runBytes is how much an Adder gathers before it writes a run.
	runBytes = 16 << 20
	// spanBytes is about how much of the file a span covers.
	spanBytes = 8 << 20
	// markBytes is the distance between two marks of a run.
	markBytes = 8 << 10
)

// Total is what was added for one key.
type Total struct {
	// Sum stops growing at 2^62.
	Sum int64
	// Adds is how often the key was added.
	Adds int64
}

// Plus returns the total of both.
func (t Total) Plus(other Total) Total {
	const maxSum = 1<<62 - 1
	return Total{Sum: min(t.Sum+other.Sum, maxSum), Adds: t.Adds + other.Adds}
}

// Tally is safe for concurrent use. Flush every Adder before reading.
type Tally struct {
	file *os.File

	mu   sync.Mutex
	size int64
	runs []run
}

// run is a sorted part of the file.
type run struct {
	start, size int64
	marks       []mark
}

// mark says where in its run a record starts.
type mark struct {
	rank   uint64
	offset int64
}

// New returns an empty tally, which must be closed.
func New() (*Tally, error) {
	file, err := os.CreateTemp("", "featreg-graph-")
	if err != nil {
		return nil, fmt.Errorf("create a temporary file: %w", err)
	}
	_ = os.Remove(file.Name()) // so that a kill leaves nothing behind; Windows refuses until it is closed
	return &Tally{file: file}, nil
}

// Close deletes the temporary file.
func (t *Tally) Close() {
	_ = t.file.Close() // nothing in it is needed any more
	_ = os.Remove(t.file.Name())
}

func (t *Tally) writeRun(records []byte, marks []mark) error {
	t.mu.Lock()
	added := run{start: t.size, size: int64(len(records)), marks: marks}
	t.runs = append(t.runs, added)
	t.size += added.size
	t.mu.Unlock()

	if _, err := t.file.WriteAt(records, added.start); err != nil {
		return fmt.Errorf("write a temporary file (TMPDIR names their folder): %w", err)
	}
	return nil
}

// Span is the ranks from First to Last, both included.
type Span struct{ First, Last uint64 }

// Everything spans all ranks.
func Everything() Span { return Span{Last: 1<<64 - 1} }

// Split cuts a span into some that each fit in memory, in order.
func (t *Tally) Split(whole Span) []Span {
	var ranks []uint64
	for _, r := range t.runs {
		from, to := r.marksIn(whole)
		for _, m := range r.marks[from:to] {
			ranks = append(ranks, m.rank)
		}
	}
	slices.Sort(ranks)

	// A span is read from mark to mark in every run. With very many runs it grows, or most of that would be waste.
	marksPerSpan := max(spanBytes/markBytes, 2*len(t.runs))
	var spans []Span
	for i := marksPerSpan; i < len(ranks); i += marksPerSpan {
		if ranks[i] > whole.First {
			spans = append(spans, Span{First: whole.First, Last: ranks[i] - 1})
			whole.First = ranks[i]
		}
	}
	return append(spans, whole)
}

// marksIn returns the positions of the first mark in a span, and of the first after it.
func (r run) marksIn(span Span) (from, to int) {
	from, _ = slices.BinarySearchFunc(r.marks, span.First, func(m mark, first uint64) int {
		return cmp.Compare(m.rank, first)
	})
	to, _ = slices.BinarySearchFunc(r.marks, span.Last, func(m mark, last uint64) int {
		if m.rank <= last {
			return -1
		}
		return 1
	})
	return from, to
}

// bytesOf returns a part of the run that holds all of a span's records, and maybe some on either side.
func (r run) bytesOf(span Span) (start, end int64) {
	from, to := r.marksIn(span)
	if from > 0 {
		start = r.marks[from-1].offset
	}
	if to == len(r.marks) {
		return start, r.size
	}
	return start, r.marks[to].offset
}

// Adder adds to a tally from one goroutine.
type Adder struct {
	tally  *Tally
	buffer buffer
	sorted []byte
}

// NewAdder returns an Adder, which takes up to about 80 MiB.
func (t *Tally) NewAdder() *Adder { return &Adder{tally: t} }

// Add adds n, which is not negative, to a key's total. A key must always come with the same rank.
func (a *Adder) Add(rank uint64, key []byte, n int64) error {
	a.buffer.add(rank, key, Total{Sum: n, Adds: 1})
	if len(a.buffer.records) < runBytes {
		return nil
	}
	return a.Flush()
}

// Flush hands over what was added so far.
func (a *Adder) Flush() error {
	if len(a.buffer.entries) == 0 {
		return nil
	}
	var marks []mark
	nextMark := 0
	a.sorted = slices.Grow(a.sorted[:0], len(a.buffer.records))
	err := a.buffer.drain(func(rank uint64, key []byte, total Total) error {
		if len(a.sorted) >= nextMark {
			marks = append(marks, mark{rank: rank, offset: int64(len(a.sorted))})
			nextMark = len(a.sorted) + markBytes
		}
		a.sorted = appendRecord(a.sorted, rank, key, total)
		return nil
	})
	if err != nil {
		return err
	}
	return a.tally.writeRun(a.sorted, marks)
}

// Reader reads a tally's totals on one goroutine.
type Reader struct {
	tally  *Tally
	buffer buffer
}

// NewReader returns a Reader, which takes a few times the size of a span.
func (t *Tally) NewReader() *Reader { return &Reader{tally: t} }

// Each visits every key of a span once, by rank and then by key. The keys are valid until the next Each.
func (r *Reader) Each(span Span, visit func(rank uint64, key []byte, total Total) error) error {
	b := &r.buffer
	for _, part := range r.tally.runs {
		start, end := part.bytesOf(span)
		at := len(b.records)
		size := int(end - start)
		b.records = slices.Grow(b.records, size)[:at+size]
		if _, err := r.tally.file.ReadAt(b.records[at:], part.start+start); err != nil {
			return fmt.Errorf("read a temporary file: %w", err)
		}
		b.index(at, span)
	}
	return b.drain(visit)
}
