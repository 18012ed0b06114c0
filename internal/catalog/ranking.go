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
	direction     int
	offset, limit int
	hits          []hit
	worst         *hit // the one to beat, once there are enough
	total         int
}

// newRanking makes room for twice the hits that are wanted, or for all of at most size.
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
	if r.hits = append(r.hits, h); len(r.hits) == cap(r.hits) {
		wanted := r.offset + r.limit
		r.settle(r.hits, wanted-1)
		r.hits, r.worst = r.hits[:wanted], &r.hits[wanted-1]
	}
}

// settle is quickselect: it puts the right hit at one place, with the better ones before it.
func (r *ranking) settle(hits []hit, place int) {
	for low, high := 0, len(hits)-1; low < high && place < len(hits); {
		pivot, i, j := hits[low+rand.IntN(high-low+1)], low, high // any pivot gives the same answer
		for i <= j {
			for r.before(&hits[i], &pivot) {
				i++
			}
			for r.before(&pivot, &hits[j]) {
				j--
			}
			if i <= j {
				hits[i], hits[j] = hits[j], hits[i]
				i, j = i+1, j-1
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
		r.settle(r.hits, r.offset)
	}
	hits := r.hits[min(r.offset, len(r.hits)):]
	r.settle(hits, r.limit)
	hits = hits[:min(len(hits), r.limit)]
	slices.SortFunc(hits, func(a, b hit) int { return r.direction * a.compare(&b) })
	return hits
}
