package feed

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/maypok86/otter/v2"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// span names a leap: a delta that is made for the routers at one cursor, because it covers several releases or
// leads into or out of a canary. Cursors name states, so a span means the same whatever happens to the database.
type span struct{ from, to models.Cursor }

// pace says how far one delta may take a watcher that has missed several releases.
type pace bool

const (
	oneRelease pace = true
	allTheWay  pace = false
)

// deltaFor returns what a router at a cursor needs next, or nil if it is up to date.
func (f *Feed) deltaFor(s *served, router *Router, cursor models.Cursor, pace pace) (*frame, error) {
	wanted := s.editionFor(router)
	if wanted.cursor == cursor {
		return nil, nil
	}
	missed, had, known := s.locate(cursor)
	switch {
	case !known && router.Actor.Stale() && cursor.Revision > wanted.cursor.Revision:
		// Another replica saw more before the database went away. A snapshot from here would be a step back.
		return nil, state.ErrUnreachable()
	case !known:
		return nil, errGone()
	case had == nil && wanted.overlay == nil && (pace == oneRelease || len(missed) == 1):
		return missed[0].delta(), nil
	}
	load := func(context.Context, span) (*frame, error) { return f.leapIfRoom(missed, had, wanted) }
	return f.leaps.Get(context.Background(), span{from: cursor, to: wanted.cursor},
		otter.LoaderFunc[span, *frame](load))
}

func errGone() error {
	return models.Refuse(models.Gone, "the feed cannot continue from that cursor; start again with a snapshot")
}

const (
	// maxLeapsBytes bounds the large leaps in memory, whether they are cached or a slow router is still taking them.
	maxLeapsBytes = 64 << 20
	// smallLeapBytes fits into a socket's buffer, so no router can keep such a leap in memory.
	smallLeapBytes = 64 << 10
)

// leapIfRoom makes a leap, unless large ones take too much memory already. The router then takes a snapshot,
// whose bytes all routers share.
func (f *Feed) leapIfRoom(missed []*step, had *overlay, wanted *edition) (*frame, error) {
	var most int64
	for _, step := range missed {
		most += int64(step.bytes)
	}
	if had != wanted.overlay {
		most += int64(had.size() + wanted.overlay.size())
	}
	if most > smallLeapBytes {
		usedByOthers := f.leapsBytes.Add(most) - most
		defer f.leapsBytes.Add(-most)
		if usedByOthers > maxLeapsBytes {
			return nil, errGone()
		}
	}
	delta := leap(missed, had, wanted)
	if bytes := int64(cap(delta.event)); bytes > smallLeapBytes {
		f.leapsBytes.Add(bytes)
		// Only the collector knows when both the cache and the last router have let go of it.
		runtime.AddCleanup(&delta.event[0], func(used *atomic.Int64) { used.Add(-bytes) }, f.leapsBytes)
	}
	return delta, nil
}

// leap encodes each item that may differ from what the router has, as it is in the wanted edition.
func leap(missed []*step, had *overlay, wanted *edition) *frame {
	touched := map[models.Ref]bool{}
	touch := func(edits []models.Edit) {
		for _, edit := range edits {
			touched[edit.Ref()] = true
		}
	}
	for _, step := range missed {
		touch(step.edits)
	}
	for _, over := range []*overlay{had, wanted.overlay} {
		if over != nil && had != wanted.overlay {
			touch(over.edits)
			for id := range over.sets {
				touched[models.Ref{Kind: models.FeatureSet, ID: id}] = true
			}
		}
	}
	edits := make([]models.Edit, 0, len(touched))
	for _, ref := range slices.SortedFunc(maps.Keys(touched), models.Ref.Compare) {
		edits = append(edits, models.Edit{Kind: ref.Kind, ID: ref.ID, After: wanted.item(ref)})
	}
	return encodeDelta(wanted.cursor, edits)
}
