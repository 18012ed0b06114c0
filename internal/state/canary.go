package state

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/models"
)

// Canary is a change that some routers get through the feed while the tables stay as they are.
// It holds secrets, and is never modified.
type Canary struct {
	Change int64
	// Fingerprint tells one content of the change from another.
	Fingerprint string
	Audience    models.Audience
	Edits       []models.Edit
	Items       map[models.Ref]bool // those that Edits are of

	// firstStage is the change that a percentage of the routers is drawn for, so that all stages have the same ones.
	firstStage int64

	summing sync.Once
	digest  models.Digest

	touchesRows bool
	lastSets    atomic.Pointer[CanarySets]
}

// CanarySets is what a canary does to feature sets as the feed sends them. Unlike what it does to rows, that can
// change with a release of other items, such as one that renames a member.
type CanarySets struct {
	Edits  []models.Edit
	Digest models.Digest

	onto weak.Pointer[catalog.Catalog]
}

// Sets returns what the canary does to the feature sets of the published catalog.
func (c *Canary) Sets(published *catalog.Catalog) *CanarySets {
	if last := c.lastSets.Load(); last != nil && last.onto.Value() == published {
		return last
	}
	edits := published.ServedSetEdits(c.Edits)
	sets := &CanarySets{Edits: edits, Digest: setsDigestChange(edits), onto: weak.Make(published)}
	c.lastSets.Store(sets)
	return sets
}

// chooses leaves out the routers that would see nothing of the canary.
func (c *Canary) chooses(router models.RouterIdentity) bool {
	return (c.touchesRows || router.ReadsSets) && c.Audience.Includes(c.firstStage, router)
}

func newCanary(ro *Rollout, edits []models.Edit) *Canary {
	canary := &Canary{
		Change:      ro.ChangeID,
		Fingerprint: ro.Change.Fingerprint,
		Audience:    ro.Audience,
		Edits:       edits,
		Items:       make(map[models.Ref]bool, len(edits)),
		firstStage:  ro.Earlier.First,
		touchesRows: slices.ContainsFunc(edits, models.Edit.TouchesRow),
	}
	for _, edit := range edits {
		canary.Items[edit.Ref()] = true
	}
	return canary
}

// Digest returns what the canary adds to the published catalog's digest. That is the same at every
// revision, because a release of one of its items ends it.
func (c *Canary) Digest(published *catalog.Catalog) models.Digest {
	c.summing.Do(func() {
		for _, edit := range c.Edits {
			if edit.TouchesRow() {
				c.digest += edit.After.Digest() - published.Unmasked(edit.Ref()).Digest()
			}
		}
	})
	return c.digest
}

// CursorWith returns the cursor of a running canary on top of a published state.
func (v *View) CursorWith(canary *Canary, published models.Cursor) models.Cursor {
	digest := published.Digest + canary.Digest(v.Catalog)
	if published.Sets {
		digest += canary.Sets(v.Catalog).Digest
	}
	return models.Cursor{Revision: published.Revision, Digest: digest, Canary: canary.Change, Sets: published.Sets}
}

// CanaryFor returns the position of the canary that a router gets, or -1. A router gets only the
// oldest that chooses it. So it never runs a mix that nobody checked, and its refusal points at one change.
func CanaryFor(canaries []*Canary, router models.RouterIdentity) int {
	return slices.IndexFunc(canaries, func(c *Canary) bool { return c.chooses(router) })
}

// SharedItem returns the first item that both the edits and the canary change.
func (c *Canary) SharedItem(edits []models.Edit) (models.Ref, bool) {
	if at := slices.IndexFunc(edits, func(edit models.Edit) bool { return c.Items[edit.Ref()] }); at >= 0 {
		return edits[at].Ref(), true
	}
	return models.Ref{}, false
}

// CanaryOf returns a change's running canary, or nil.
func (t *Timetable) CanaryOf(change int64) *Canary {
	if at := slices.IndexFunc(t.Canaries, func(c *Canary) bool { return c.Change == change }); at >= 0 {
		return t.Canaries[at]
	}
	return nil
}

// CanaryCountingOn returns the running canary that has chosen a router, or nil. A router that has fallen
// silent since the start stays chosen, because the canary may be what silenced it.
func (t *Timetable) CanaryCountingOn(router *models.RouterStatus, lastContact time.Time) *Canary {
	at := CanaryFor(t.Canaries, router.RouterIdentity)
	if at < 0 || router.ReadsTables {
		return nil
	}
	canary := t.Canaries[at]
	if lastContact.Add(models.RouterSilence).Before(t.RolloutOf(canary.Change).StartedAt.Time()) {
		return nil
	}
	return canary
}
