package browse

import (
	"cmp"
	"maps"
	"slices"
	"unsafe"

	"github.com/featreg/featreg/internal/cache"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// lineage is the releases that edited an item, or anything that it read through at the time.
type lineage struct {
	// revisions is sorted, the oldest first.
	revisions []int64
	// edited has the items that each of those edited, with sources first.
	edited map[int64][]models.Ref
}

func weighLineage(l *lineage) cache.Weight {
	const bytesPerRelease = 80 // in the list and in the map
	bytes := bytesPerRelease * len(l.revisions)
	for _, items := range l.edited {
		bytes += cap(items) * int(unsafe.Sizeof(models.Ref{}))
	}
	return cache.Weight{Own: bytes}
}

// lineageOf refuses an item that was never published.
func (s *Service) lineageOf(c *state.Call, ref models.Ref) (*lineage, error) {
	key := state.PartKey{Of: "lineage at " + c.Stamp, Part: ref.Message().String()}
	return cache.GetOrCompute(s.lineages, key, func() (*lineage, error) {
		found := &lineage{edited: map[int64][]models.Ref{}}
		level := wiring{ref: {{from: 1, until: c.Catalog.Revision + 1}}}
		for len(level) > 0 {
			upstream, err := found.add(c, level)
			if err != nil {
				return nil, err
			}
			level = upstream
		}
		if len(found.edited) == 0 {
			return nil, state.ErrNoItem(ref)
		}
		found.revisions = slices.Sorted(maps.Keys(found.edited))
		for _, items := range found.edited {
			slices.SortFunc(items, models.Ref.Compare)
		}
		return found, nil
	})
}

// add notes the edits of some items while they were read through, and returns what they read through in turn.
func (l *lineage) add(c *state.Call, level wiring) (wiring, error) {
	type version struct {
		since   int64
		parents []models.Ref
	}
	upstream := wiring{}
	last := map[models.Ref]version{}
	endVersion := func(ref models.Ref, until int64) {
		for _, read := range level[ref] {
			both := span{from: max(read.from, last[ref].since), until: min(read.until, until)}
			upstream.add(last[ref].parents, both)
		}
	}
	err := store.EachVersionOf(c.DB, slices.Collect(maps.Keys(level)), func(key store.VersionKey, item *models.Item) {
		holdsIt := func(read span) bool { return read.from <= key.Revision && key.Revision < read.until }
		if slices.ContainsFunc(level[key.Item], holdsIt) {
			l.edited[key.Revision] = append(l.edited[key.Revision], key.Item)
		}
		endVersion(key.Item, key.Revision)
		last[key.Item] = version{since: key.Revision, parents: readsThrough(item, c.Catalog.Assumptions())}
	})
	if err != nil {
		return nil, err
	}
	for ref := range last {
		endVersion(ref, c.Catalog.Revision+1)
	}
	upstream.mergeSpans()
	return upstream, nil
}

// readsThrough lists a set's members, or another item's parent. The item may be nil.
func readsThrough(item *models.Item, site models.Assumptions) (refs []models.Ref) {
	if item == nil {
		return nil
	}
	if parent, hasParent := item.Parent(site); hasParent {
		return []models.Ref{parent}
	}
	for _, id := range item.Members() {
		refs = append(refs, models.Ref{Kind: models.Registration, ID: id})
	}
	return refs
}

// span is the revisions from one up to, but not including, another.
type span struct{ from, until int64 }

// wiring says at which revisions each of some items was read through.
type wiring map[models.Ref][]span

func (w wiring) add(items []models.Ref, read span) {
	if read.from >= read.until {
		return
	}
	for _, ref := range items {
		w[ref] = appendSpan(w[ref], read)
	}
}

// appendSpan lengthens the last span if the new one starts within it, or at its end.
func appendSpan(spans []span, next span) []span {
	if len(spans) > 0 {
		last := &spans[len(spans)-1]
		if last.from <= next.from && next.from <= last.until {
			last.until = max(last.until, next.until)
			return spans
		}
	}
	return append(spans, next)
}

func (w wiring) mergeSpans() {
	for ref, spans := range w {
		slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
		var merged []span
		for _, next := range spans {
			merged = appendSpan(merged, next)
		}
		w[ref] = merged
	}
}
