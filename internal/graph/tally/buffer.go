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
	fetched byte    // keeps the compiler from dropping what fetch reads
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
	sortByRank(b.entries, b.spare)

	const entriesPerFetch = 256
	for start, fetched := 0, 0; start < len(b.entries); {
		end := start + 1
		for end < len(b.entries) && b.entries[end].rank == b.entries[start].rank {
			end++
		}
		if end > fetched {
			fetched = min(end+entriesPerFetch, len(b.entries))
			b.fetch(b.entries[start:fetched])
		}
		if err := b.visitRank(b.entries[start:end], visit); err != nil {
			return err
		}
		start = end
	}
	return nil
}

// fetch brings records into the processor's cache. Here it can wait for many at once; left to when each is read,
// those waits took half of a count's time.
func (b *buffer) fetch(entries []entry) {
	const likelyEnd = 32
	last := len(b.records) - 1
	var sum byte
	for _, e := range entries {
		sum += b.records[e.at+rankBytes] + b.records[min(e.at+likelyEnd, last)]
	}
	b.fetched = sum
}

// visitRank takes all the entries of one rank, which nearly always have one key.
func (b *buffer) visitRank(entries []entry, visit func(rank uint64, key []byte, total Total) error) error {
	key, total, rest := b.sumFirstKey(entries)
	if len(rest) > 0 {
		slices.SortFunc(entries, b.compareKeys)
		key, total, rest = b.sumFirstKey(entries)
	}
	for {
		if err := visit(entries[0].rank, key, total); err != nil || len(rest) == 0 {
			return err
		}
		key, total, rest = b.sumFirstKey(rest)
	}
}

// sumFirstKey adds up entries until one has another key.
func (b *buffer) sumFirstKey(entries []entry) (key []byte, total Total, rest []entry) {
	key, total, _ = b.record(entries[0].at)
	for rest = entries[1:]; len(rest) > 0; rest = rest[1:] {
		otherKey, otherTotal, _ := b.record(rest[0].at)
		if !bytes.Equal(otherKey, key) {
			break
		}
		total = total.Plus(otherTotal)
	}
	return key, total, rest
}

// sortByRank deals entries into buckets by rank, and then sorts each bucket. Ranks are spread evenly, so this
// is several times as fast as comparing them.
func sortByRank(entries, spare []entry) {
	const (
		fewEntries = 32
		bucketBits = 8
	)
	if len(entries) <= fewEntries {
		sortFew(entries)
		return
	}
	lowest, highest := entries[0].rank, entries[0].rank
	for _, e := range entries {
		lowest = min(lowest, e.rank)
		highest = max(highest, e.rank)
	}
	if lowest == highest {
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
			sortByRank(entries[start:end], spare[start:end])
		}
		start = end
	}
}

// sortFew is an insertion sort.
func sortFew(entries []entry) {
	for i := 1; i < len(entries); i++ {
		e := entries[i]
		place := i
		for ; place > 0 && entries[place-1].rank > e.rank; place-- {
			entries[place] = entries[place-1]
		}
		entries[place] = e
	}
}

func (b *buffer) compareKeys(x, y entry) int {
	xKey, _, _ := b.record(x.at)
	yKey, _, _ := b.record(y.at)
	return bytes.Compare(xKey, yKey)
}
