package counting

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/featreg/featreg/internal/graph/dataset"
	"github.com/featreg/featreg/internal/graph/tally"
)

// maxBadLinesShown is for each log.
const maxBadLinesShown = 10

// findings are what came of some lines.
type findings struct {
	good, bad int64
	firstBad  []BadLine
	days      map[dataset.Day]bool
}

func (f *findings) addBad(number int64, reason error) {
	f.bad++
	if len(f.firstBad) < maxBadLinesShown {
		f.firstBad = append(f.firstBad, BadLine{Number: number, Reason: reason.Error()})
	}
}

// note adds the findings of a chunk. Chunks end in any order.
func (l *log) note(more findings) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.found.good += more.good
	l.found.bad += more.bad
	bad := slices.Concat(l.found.firstBad, more.firstBad)
	slices.SortFunc(bad, func(a, b BadLine) int { return cmp.Compare(a.Number, b.Number) })
	l.found.firstBad = bad[:min(len(bad), maxBadLinesShown)]
	maps.Copy(more.days, l.found.days)
	l.found.days = more.days
}

func (c *Count) countChunks(chunks <-chan chunk, buffers bufferPool) error {
	adder := c.tally.NewAdder()
	lines := newLineReader(c.options)
	for next := range chunks {
		if err := countChunk(next, lines, adder); err != nil {
			return err
		}
		buffers.put(next.text)
	}
	return adder.Flush()
}

func countChunk(c chunk, lines *lineReader, adder *tally.Adder) error {
	found := findings{days: map[dataset.Day]bool{}}
	if c.tooLong {
		found.addBad(c.firstLine, errors.New("it is longer than 1 MiB"))
	}
	var (
		e       event
		lastDay dataset.Day
	)
	format := c.log.layout
	for number, rest := c.firstLine, c.text; len(rest) > 0; number++ {
		var line []byte
		line, rest = cutByte(rest, format.lineEnd)
		if fault := lines.read(format, line, &e); fault != nil {
			isBad, err := format.judge(line, fault)
			if err != nil {
				return fmt.Errorf("%s:%d: %w", c.log.name, number, err)
			}
			if isBad {
				found.addBad(number, fault)
			}
			continue
		}
		found.good++
		if e.day != lastDay {
			found.days[e.day] = true
			lastDay = e.day
		}
		if err := adder.Add(e.rank(), e.key, e.count); err != nil {
			return err
		}
	}
	c.log.note(found)
	return nil
}

// cutByte is bytes.Cut for one byte, which is faster.
func cutByte(text []byte, separator byte) (before, after []byte) {
	at := bytes.IndexByte(text, separator)
	if at < 0 {
		return text, nil
	}
	return text[:at], text[at+1:]
}
