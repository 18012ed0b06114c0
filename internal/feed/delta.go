package feed

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/maypok86/otter/v2"

	"github.com/featreg/featreg/models"
)

// frame is a delta, encoded once for all watchers.
type frame struct {
	to    models.Cursor
	event []byte // for a stream
	body  []byte // the JSON inside event, for a long poll
}

func encodeDelta(to models.Cursor, edits []models.Edit) *frame {
	out := []byte("id: " + to.String() + "\ndata: ")
	start := len(out)
	out = append(appendHead(out, to), `,"ops":[`...)
	for i, edit := range edits {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendOp(out, edit)
	}
	out = append(out, "]}\n\n"...)
	return &frame{to: to, event: out, body: out[start : len(out)-1]}
}

// appendHead opens a snapshot or a delta.
func appendHead(out []byte, cursor models.Cursor) []byte {
	out = strconv.AppendInt(append(out, `{"revision":`...), cursor.Revision, 10)
	out = append(out, `,"cursor":"`+cursor.String()+`"`...)
	if cursor.Canary != 0 {
		out = strconv.AppendInt(append(out, `,"canary":`...), cursor.Canary, 10)
	}
	return out
}

func appendOp(out []byte, edit models.Edit) []byte {
	action := models.Put
	if edit.After == nil {
		action = models.Delete
	}
	out = append(append(out, `{"op":"`...), action...)
	out = append(append(out, `","kind":"`...), edit.Kind...)
	out = strconv.AppendInt(append(out, `","id":`...), edit.ID, 10)
	if edit.After != nil {
		out = edit.After.AppendColumns(append(out, `,"value":`...))
	}
	return append(out, '}')
}

// span names a delta. Cursors name states, so it means the same whatever happens to the database.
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
		return nil, models.Refuse(models.Unavailable, "featreg cannot reach its database; try again shortly")
	case !known:
		return nil, errGone()
	case had == nil && wanted.overlay == nil && (pace == oneRelease || len(missed) == 1):
		return missed[0].delta(), nil
	}
	return f.leaps.Get(context.Background(), span{cursor, wanted.cursor}, otter.LoaderFunc[span, *frame](
		func(context.Context, span) (*frame, error) { return f.leapIfRoom(missed, had, wanted) }))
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

// leapIfRoom sends a router for a snapshot, which all share, while too many have large leaps of their own.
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

// leap sends, as the wanted edition has it, each item that may differ from what the router has.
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
		}
	}
	edits := make([]models.Edit, 0, len(touched))
	for _, ref := range slices.SortedFunc(maps.Keys(touched), models.Ref.Compare) {
		edits = append(edits, models.Edit{Kind: ref.Kind, ID: ref.ID, After: wanted.catalog().Unmasked(ref)})
	}
	return encodeDelta(wanted.cursor, edits)
}
