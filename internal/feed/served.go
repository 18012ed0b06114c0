package feed

import (
	"maps"
	"slices"
	"sync"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// endedCanaries is how many canaries routers can still be led out of without a snapshot,
// as long as their rows take no more than [maxHistoryBytes].
const endedCanaries = 8

// served is everything that routers can be sent at one moment. It is immutable.
type served struct {
	hasSets   bool
	access    state.FeedAccess
	published *edition
	history   history

	running        []*state.Canary
	canaryEditions []*edition // one for each running canary
	// overlays are those of the running canaries, and then of the last ones to end.
	overlays []*overlay

	// beats goes up whenever streams are due a heartbeat.
	beats  int
	closed bool
	// replaced is closed when there is a state that watchers must look at.
	replaced chan struct{}
}

// edition is what one group of routers should serve: the published catalog, perhaps with a canary on top.
type edition struct {
	cursor  models.Cursor
	overlay *overlay // nil without a canary
	// published is without the canary, and catalog has the canary's rows.
	published *catalog.Catalog
	catalog   func() *catalog.Catalog
	// plain and gzipped are its snapshot, each made when first asked for.
	plain, gzipped func() pieces
}

func newEdition(cursor models.Cursor, published *catalog.Catalog, over *overlay) *edition {
	e := &edition{cursor: cursor, overlay: over, published: published}
	e.catalog = func() *catalog.Catalog { return published }
	if over != nil {
		e.cursor = over.onto(cursor)
		e.catalog = sync.OnceValue(func() *catalog.Catalog { return published.Apply(published.Revision, over.edits) })
	}
	e.plain = sync.OnceValue(func() pieces { return encodeSnapshot(e) })
	e.gzipped = sync.OnceValue(func() pieces { return compress(e.plain()) })
	return e
}

// item returns an item as the edition sends it, or nil.
func (e *edition) item(ref models.Ref) *models.Item {
	if ref.Kind != models.FeatureSet {
		return e.catalog().Unmasked(ref)
	}
	if e.overlay != nil {
		if set, edited := e.overlay.sets[ref.ID]; edited {
			return set
		}
	}
	return e.published.ServedSet(ref.ID)
}

// sets returns the edition's feature sets, by id.
func (e *edition) sets() (sets []*models.Item) {
	var ids []int64
	for entry := range e.published.All(models.FeatureSet) {
		ids = append(ids, entry.ID)
	}
	if e.overlay != nil {
		ids = slices.AppendSeq(ids, maps.Keys(e.overlay.sets))
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if set := e.item(models.Ref{Kind: models.FeatureSet, ID: id}); set != nil {
			sets = append(sets, set)
		}
	}
	return sets
}

// overlay is what a canary does to the catalog. For rows that is the same at every revision, because
// a release of one of its items ends it. If a release changes what it does to feature sets, it gets a new overlay.
type overlay struct {
	change      int64
	fingerprint string
	edits       []models.Edit
	// sets has each feature set that differs, by id. One that the canary deletes is nil.
	sets map[int64]*models.Item
	// digest includes setsDigest.
	digest, setsDigest models.Digest
	// bytes is roughly the length of the delta that leads into the canary, or out of it if that is longer.
	bytes int
}

func newOverlay(canary *state.Canary, published *catalog.Catalog, sets *state.CanarySets) *overlay {
	over := &overlay{
		change: canary.Change, fingerprint: canary.Fingerprint,
		edits: rowEdits(canary.Edits), sets: map[int64]*models.Item{},
		digest: canary.Digest(published) + sets.Digest, setsDigest: sets.Digest,
	}
	for _, edit := range over.edits {
		over.bytes += max(sizeOf(edit), sizeOf(models.Edit{After: published.Unmasked(edit.Ref())}))
	}
	for _, edit := range sets.Edits {
		over.sets[edit.ID] = edit.After
		over.bytes += max(sizeOf(edit), sizeOf(models.Edit{After: edit.Before}))
	}
	return over
}

// size is 0 for nil.
func (o *overlay) size() int {
	if o == nil {
		return 0
	}
	return o.bytes
}

func (o *overlay) onto(published models.Cursor) models.Cursor {
	cursor := published
	cursor.Digest += o.digest
	cursor.Canary = o.change
	return cursor
}

// follow brings a copy of the state up to the replica's.
func (s *served) follow(advance state.Advance) {
	s.access = advance.Access
	if s.hasSets {
		advance.Cursor = advance.SetsCursor
	}
	if s.published == nil || s.published.cursor != advance.Cursor {
		s.history = s.history.extended(advance.Releases, advance.Cursor)
		s.published = newEdition(advance.Cursor, advance.Catalog, nil)
		if len(advance.Releases) == 0 { // loaded afresh, so the canaries' items may be others too
			s.canaryEditions = nil
		}
	}
	var canaryEditions []*edition
	var overlays []*overlay
	for _, canary := range advance.Canaries {
		e := s.editionWith(canary, advance)
		canaryEditions = append(canaryEditions, e)
		overlays = append(overlays, e.overlay)
	}
	endedBytes := 0
	for _, over := range s.overlays {
		if slices.Contains(overlays, over) {
			continue
		}
		endedBytes += over.bytes
		if len(overlays) < len(canaryEditions)+endedCanaries && endedBytes <= maxHistoryBytes {
			overlays = append(overlays, over)
		}
	}
	s.running = advance.Canaries
	s.canaryEditions = canaryEditions
	s.overlays = overlays
}

// editionWith returns the edition for a canary's routers. It reuses what it can of the last one.
func (s *served) editionWith(canary *state.Canary, advance state.Advance) *edition {
	sets := &state.CanarySets{}
	if s.hasSets {
		sets = canary.Sets(advance.Catalog)
	}
	for _, e := range s.canaryEditions {
		over := e.overlay
		if over.change != canary.Change || over.fingerprint != canary.Fingerprint || over.setsDigest != sets.Digest {
			continue
		}
		if e.cursor == over.onto(advance.Cursor) {
			return e
		}
		return newEdition(advance.Cursor, advance.Catalog, over)
	}
	return newEdition(advance.Cursor, advance.Catalog, newOverlay(canary, advance.Catalog, sets))
}

// isSameToWatchers reports whether two states differ in nothing that a watcher would act on.
func (s *served) isSameToWatchers(other *served) bool {
	return s.published == other.published && slices.Equal(s.running, other.running) &&
		slices.Equal(s.canaryEditions, other.canaryEditions) &&
		s.access == other.access && s.beats == other.beats && s.closed == other.closed
}

func (s *served) editionFor(router *Router) *edition {
	if at := state.CanaryFor(s.running, router.RouterIdentity); at >= 0 {
		return s.canaryEditions[at]
	}
	return s.published
}

// locate returns the releases since a cursor, and the canary that it includes, if it names a known state.
func (s *served) locate(cursor models.Cursor) (missed []*step, over *overlay, known bool) {
	published, missed, known := s.history.since(cursor.Revision)
	if !known || cursor.Canary == 0 {
		return missed, nil, known && published == cursor
	}
	at := slices.IndexFunc(s.overlays, func(o *overlay) bool { return o.onto(published) == cursor })
	if at < 0 {
		return nil, nil, false
	}
	return missed, s.overlays[at], true
}
