package tally

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

// buffer holds records in memory, in the form that they have in the file.
type buffer struct {
	records []byte
	entries []entry
	spare   []entry // for sorting
}

// entry is small, so that sorting moves little and seldom looks at a record.
type entry struct {
	rank uint64
	at   int
}

const rankBytes = 8

func appendRecord(records []byte, rank uint64, key []byte, total Total) []byte {
	records = binary.LittleEndian.AppendUint64(records, rank)
	records = binary.AppendUvarint(records, uint64(len(key)))
	records = append(records, key...)
	records = binary.AppendUvarint(records, uint64(total.Sum))
	return binary.AppendUvarint(records, uint64(total.Adds))
}

// record reads the record at a position, and returns where the next one starts.
func (b *buffer) record(at int) (key []byte, total Total, next int) {
	length, at := b.number(at + rankBytes)
	key = b.records[at : at+int(length)]
	total.Sum, at = b.number(at + len(key))
	total.Adds, at = b.number(at)
	return key, total, at
}

func (b *buffer) number(at int) (n int64, next int) {
	value, size := binary.Uvarint(b.records[at:])
	return int64(value), at + size
}

func (b *buffer) add(rank uint64, key []byte, total Total) {
	b.entries = append(b.entries, entry{rank: rank, at: len(b.records)})
	b.records = appendRecord(b.records, rank, key, total)
}

// index makes entries for the sorted records from a position on, if they are in the span.
func (b *buffer) index(at int, span Span) {
	for at < len(b.records) {
		rank := binary.LittleEndian.Uint64(b.records[at:])
		if rank > span.Last {
			return
		}
		if rank >= span.First {
			b.entries = append(b.entries, entry{rank: rank, at: at})
		}
		_, _, at = b.record(at)
	}
}

// drain visits each key once, in order, and leaves the buffer empty.
func (b *buffer) drain(visit func(rank uint64, key []byte, total Total) error) error {
	defer func() {
		b.records = b.records[:0]
		b.entries = b.entries[:0]
	}()
	b.spare = slices.Grow(b.spare[:0], len(b.entries))[:len(b.entries)]
	b.sort(b.entries, b.spare)

	for rest := b.entries; len(rest) > 0; {
		rank := rest[0].rank
		key, total, _ := b.record(rest[0].at)
		for rest = rest[1:]; len(rest) > 0 && rest[0].rank == rank; rest = rest[1:] {
			otherKey, otherTotal, _ := b.record(rest[0].at)
			if !bytes.Equal(otherKey, key) {
				break
			}
			total = total.Plus(otherTotal)
		}
		if err := visit(rank, key, total); err != nil {
			return err
		}
	}
	return nil
}

// sort deals entries into buckets by rank, and then sorts each bucket. Ranks are spread evenly, so this
// is several times as fast as comparing them.
func (b *buffer) sort(entries, spare []entry) {
	const (
		fewEntries = 16
		bucketBits = 8
	)
	if len(entries) <= fewEntries {
		b.sortFew(entries)
		return
	}
	lowest, highest := entries[0].rank, entries[0].rank
	for _, e := range entries {
		lowest = min(lowest, e.rank)
		highest = max(highest, e.rank)
	}
	if lowest == highest {
		slices.SortFunc(entries, b.compareKeys)
		return
	}
	shift := max(bits.Len64(highest-lowest)-bucketBits, 0)
	bucketOf := func(e entry) uint8 { return uint8((e.rank - lowest) >> shift) }

	var places [1 << bucketBits]int
	for _, e := range entries {
		places[bucketOf(e)]++
	}
	start := 0
	for bucket, size := range &places {
		places[bucket] = start
		start += size
	}
	for _, e := range entries {
		spare[places[bucketOf(e)]] = e
		places[bucketOf(e)]++
	}
	copy(entries, spare)

	start = 0
	for _, end := range &places {
		if end-start > 1 {
			b.sort(entries[start:end], spare[start:end])
		}
		start = end
	}
}

// sortFew is an insertion sort.
func (b *buffer) sortFew(entries []entry) {
	for i := 1; i < len(entries); i++ {
		e := entries[i]
		place := i
		for ; place > 0; place-- {
			before := entries[place-1]
			if before.rank < e.rank || before.rank == e.rank && b.compareKeys(before, e) <= 0 {
				break
			}
			entries[place] = before
		}
		entries[place] = e
	}
}

func (b *buffer) compareKeys(x, y entry) int {
	xKey, _, _ := b.record(x.at)
	yKey, _, _ := b.record(y.at)
	return bytes.Compare(xKey, yKey)
}
