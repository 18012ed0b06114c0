package feed

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// A router that has missed more than this is better off with a snapshot.
const (
	maxHistoryReleases = 1000
	maxHistoryBytes    = 16 << 20
	// maxRecalledEdits keeps a large release from being read only to find that it is too large.
	maxRecalledEdits = 20_000
	// maxRecalledBytes is in memory, where each edit has its item both before and after.
	maxRecalledBytes = 3 * maxHistoryBytes
	recallTimeout    = 10 * time.Second
)

// step is one release that routers see.
type step struct {
	from  models.Cursor
	edits []models.Edit
	bytes int
	delta func() *frame
}

func newStep(from, to models.Cursor, release *state.Released) *step {
	s := &step{from: from, edits: rowEdits(release.Edits)}
	if to.Sets {
		s.edits = append(s.edits, outcomes(release.SetEdits)...)
	}
	for _, edit := range s.edits {
		s.bytes += sizeOf(edit)
	}
	s.delta = sync.OnceValue(func() *frame { return encodeDelta(to, s.edits) })
	return s
}

// rowEdits keeps the edits that routers see, and of them only the outcome.
func rowEdits(edits []models.Edit) []models.Edit {
	var kept []models.Edit
	for _, edit := range edits {
		if edit.TouchesRow() {
			kept = append(kept, models.Edit{Kind: edit.Kind, ID: edit.ID, After: edit.After})
		}
	}
	return kept
}

func outcomes(edits []models.Edit) []models.Edit {
	kept := slices.Clone(edits)
	for i := range kept {
		kept[i].Before = nil
	}
	return kept
}

// sizeOf is roughly an edit's length in a delta.
func sizeOf(edit models.Edit) int {
	const envelope = 64
	size := envelope
	if edit.After != nil {
		for _, cell := range edit.After.Row {
			size += len(cell.Column) + len(cell.Value.Text)
		}
	}
	return size
}

// history is the last releases, oldest first. It is immutable.
type history struct {
	steps []*step
	end   models.Cursor
	// full is set if the database has no earlier release that would be kept.
	full bool
}

// extended returns the history with more releases, or an empty one if they do not lead to end.
func (h history) extended(releases []state.Released, end models.Cursor) history {
	h.steps = slices.Clone(h.steps)
	for i := range releases {
		if to := releases[i].Release.CursorFor(end.Sets); to != h.end {
			h.steps = append(h.steps, newStep(h.end, to, &releases[i]))
			h.end = to
		}
	}
	if h.end != end {
		return history{end: end}
	}
	return h.trimmed()
}

// trimmed drops the oldest steps, but never the last. It modifies h.steps, which must not be shared.
func (h history) trimmed() history {
	bytes := 0
	for i, step := range slices.Backward(h.steps) {
		bytes += step.bytes
		if kept := len(h.steps) - i; kept > 1 && (bytes > maxHistoryBytes || kept > maxHistoryReleases) {
			return history{steps: slices.Delete(h.steps, 0, i+1), end: h.end, full: true}
		}
	}
	return h
}

func (h history) start() models.Cursor {
	if len(h.steps) == 0 {
		return h.end
	}
	return h.steps[0].from
}

// since returns the cursor at a revision, and the steps from there on.
func (h history) since(revision int64) (models.Cursor, []*step, bool) {
	if revision == h.end.Revision {
		return h.end, nil, true
	}
	byRevision := func(s *step, revision int64) int { return cmp.Compare(s.from.Revision, revision) }
	at, found := slices.BinarySearchFunc(h.steps, revision, byRevision)
	if !found {
		return models.Cursor{}, nil, false
	}
	return h.steps[at].from, h.steps[at:], true
}

// recall reads the releases from before this replica started, the first time that a router
// needs them. So a restart does not send every router that missed a release for a snapshot.
func (v *view) recall(ctx context.Context, replica *state.Replica, revision int64) {
	needed := func(h history) bool { return !h.full && revision < h.start().Revision }
	if !needed(v.current.Load().history) {
		return
	}
	v.recalling.Lock()
	defer v.recalling.Unlock()
	known := v.current.Load().history
	if !needed(known) {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recallTimeout) // other routers wait for it too
	defer cancel()
	start := known.start()
	// After an error there are no releases, and routers take a snapshot as if there had been too many.
	from, releases, _ := replica.ReleasesUpTo(ctx, start, maxHistoryReleases, maxRecalledEdits, maxRecalledBytes)
	earlier := history{end: from}.extended(releases, start)
	v.replace(func(s *served) {
		if s.history.start() == start {
			steps := slices.Concat(earlier.steps, s.history.steps)
			s.history = history{steps: steps, end: s.history.end, full: true}.trimmed()
		}
	})
}
