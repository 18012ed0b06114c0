package catalog

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
)

// hit is an entry with what it is sorted by: text, then number, then id.
type hit struct {
	text   string // empty in all of a ranking's hits, or in none
	number int64
	id     int64
	entry  *Entry
}

func (h *hit) compare(other *hit) int {
	if h.text != "" {
		if order := strings.Compare(h.text, other.text); order != 0 {
			return order
		}
	}
	if h.number != other.number {
		return cmp.Compare(h.number, other.number)
	}
	return cmp.Compare(h.id, other.id)
}

// scored returns the hit of an entry that is ranked by a score, the highest first.
func scored(entry *Entry, score int) hit {
	return hit{number: -int64(score), id: entry.ID, entry: entry}
}

func (h *hit) score() int { return int(-h.number) }

// ranking finds one page of hits in time that grows with their number alone, however deep the page is.
type ranking struct {
	direction     int // 1, or -1 for descending
	offset, limit int
	// hits are the candidates, in no order. Whenever the slice is full, only the best offset+limit stay.
	hits  []hit
	worst *hit // of those that stayed the last time; nil before that
	total int
}

// newRanking makes room for twice the hits up to the page's end. size is the most hits that can come;
// if that is fewer, there is room for them all.
func newRanking(offset, limit, size int, descending bool) *ranking {
	r := &ranking{direction: 1, offset: offset, limit: max(limit, 1)}
	if descending {
		r.direction = -1
	}
	r.hits = make([]hit, 0, min(2*(r.offset+r.limit), size+1))
	return r
}

func (r *ranking) before(a, b *hit) bool { return r.direction*a.compare(b) < 0 }

func (r *ranking) add(h hit) {
	r.total++
	if r.worst != nil && r.before(r.worst, &h) {
		return
	}
	r.hits = append(r.hits, h)
	if len(r.hits) < cap(r.hits) {
		return
	}
	wanted := r.offset + r.limit
	r.quickselect(r.hits, wanted-1)
	r.hits = r.hits[:wanted]
	r.worst = &r.hits[wanted-1]
}

// hasNoRoomFor reports whether a [scored] hit would miss the page, given that its id comes after all so far.
func (r *ranking) hasNoRoomFor(score int) bool {
	return r.worst != nil && r.direction*(r.worst.score()-score) >= 0
}

// quickselect puts at one place the hit that sorting would, with the better ones before it in any order.
func (r *ranking) quickselect(hits []hit, place int) {
	if place >= len(hits) {
		return
	}
	low, high := 0, len(hits)-1
	for low < high {
		pivot := hits[low+rand.IntN(high-low+1)] // any pivot gives the same answer
		i, j := low, high
		for i <= j {
			for r.before(&hits[i], &pivot) {
				i++
			}
			for r.before(&pivot, &hits[j]) {
				j--
			}
			if i <= j {
				hits[i], hits[j] = hits[j], hits[i]
				i++
				j--
			}
		}
		switch {
		case place <= j:
			high = j
		case place >= i:
			low = i
		default:
			return
		}
	}
}

// page returns the wanted hits, in order.
func (r *ranking) page() []hit {
	if r.offset > 0 {
		r.quickselect(r.hits, r.offset)
	}
	hits := r.hits[min(r.offset, len(r.hits)):]
	r.quickselect(hits, r.limit)
	hits = hits[:min(len(hits), r.limit)]
	slices.SortFunc(hits, func(a, b hit) int { return r.direction * a.compare(&b) })
	return hits
}
