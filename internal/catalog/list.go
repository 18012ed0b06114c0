package catalog

import (
	"iter"
	"slices"
	"sort"
)

// chunkSize balances what an edit copies (one chunk, and a pointer for each of the others)
// against what a scan gains from long runs of adjacent memory.
const chunkSize = 256

type ordered[T any] interface{ compare(T) int }

// list is an immutable sorted list. A new version shares each untouched chunk with the
// old one, and with it the memo M of what has been derived from that chunk.
type list[T ordered[T], M any] struct {
	chunks []*chunk[T, M]
	size   int
}

type chunk[T, M any] struct {
	values []T // never empty
	memo   M
}

// update puts a value into a list, or drops the one that equals it.
type update[T any] struct {
	value T
	drop  bool
}

// seek returns the place of the first value that is not below key.
func (l *list[T, M]) seek(key T) (chunkAt, valueAt int) {
	chunkAt = sort.Search(len(l.chunks), func(i int) bool {
		values := l.chunks[i].values
		return values[len(values)-1].compare(key) >= 0
	})
	if chunkAt < len(l.chunks) {
		values := l.chunks[chunkAt].values
		valueAt = sort.Search(len(values), func(i int) bool { return values[i].compare(key) >= 0 })
	}
	return chunkAt, valueAt
}

// atOrAfter returns the first value that is not below key, or nil.
func (l *list[T, M]) atOrAfter(key T) *T {
	chunkAt, valueAt := l.seek(key)
	if chunkAt == len(l.chunks) {
		return nil
	}
	return &l.chunks[chunkAt].values[valueAt]
}

// from yields the values from a place on. valueAt may run past its chunk, into the following ones.
func (l *list[T, M]) from(chunkAt, valueAt int) iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for _, c := range l.chunks[chunkAt:] {
			for i := valueAt; i < len(c.values); i++ {
				if !yield(&c.values[i]) {
					return
				}
			}
			valueAt = max(0, valueAt-len(c.values))
		}
	}
}

// with returns the list after the updates, which must all be of different values.
func (l *list[T, M]) with(updates []update[T]) list[T, M] {
	if len(updates) == 0 {
		return *l
	}
	slices.SortFunc(updates, func(a, b update[T]) int { return a.value.compare(b.value) })
	if len(l.chunks) == 0 {
		values := merge(nil, updates)
		return list[T, M]{chunks: appendChunks[T, M](nil, values), size: len(values)}
	}
	next := list[T, M]{chunks: make([]*chunk[T, M], 0, len(l.chunks)+1), size: l.size}
	done := 0 // how many of the old chunks have been shared or replaced
	for len(updates) > 0 {
		at, count := l.nextTouched(updates)
		old := l.chunks[at].values
		merged := merge(old, updates[:count])
		next.chunks = append(next.chunks, l.chunks[done:at]...)
		next.chunks = appendChunks(next.chunks, merged)
		next.size += len(merged) - len(old)
		done = at + 1
		updates = updates[count:]
	}
	next.chunks = append(next.chunks, l.chunks[done:]...)
	return next
}

// nextTouched finds the chunk that the first of some sorted updates goes into, and how many of them do.
func (l *list[T, M]) nextTouched(updates []update[T]) (chunkAt, count int) {
	chunkAt, _ = l.seek(updates[0].value)
	if last := len(l.chunks) - 1; chunkAt >= last {
		return last, len(updates) // it also takes whatever lies beyond it
	}
	values := l.chunks[chunkAt].values
	highest := values[len(values)-1]
	return chunkAt, sort.Search(len(updates), func(i int) bool { return updates[i].value.compare(highest) > 0 })
}

// merge returns sorted values after sorted updates.
func merge[T ordered[T]](old []T, updates []update[T]) []T {
	merged := make([]T, 0, len(old)+len(updates))
	for i := range updates {
		at, found := slices.BinarySearchFunc(old, updates[i].value, T.compare)
		merged = append(merged, old[:at]...)
		old = old[at:]
		if found {
			old = old[1:]
		}
		if !updates[i].drop {
			merged = append(merged, updates[i].value)
		}
	}
	return append(merged, old...)
}

// appendChunks splits values evenly. Each chunk gets its own array, so that it keeps no other alive.
func appendChunks[T, M any](chunks []*chunk[T, M], values []T) []*chunk[T, M] {
	pieces := (len(values) + chunkSize - 1) / chunkSize
	for i := range pieces {
		piece := values[i*len(values)/pieces : (i+1)*len(values)/pieces]
		if pieces > 1 {
			piece = slices.Clone(piece)
		}
		chunks = append(chunks, &chunk[T, M]{values: piece})
	}
	return chunks
}
