package client

import (
	"strings"

	"github.com/featreg/featreg/internal/secrets"
	"github.com/featreg/featreg/models"
)

// offer makes next current, unless the router refuses it. After a delta, base is the catalog
// before it and touched lists the items that it names. After a snapshot both are nil.
func (f *Follower) offer(base, next *Catalog, touched []models.Ref) {
	f.offering.Lock()
	defer f.offering.Unlock()
	if err := f.apply(base, next, touched); err != nil {
		f.noteRefused(next, err)
		return
	}
	f.noteApplied(next)
}

// offerAgain gives a refused catalog another chance, since the router may now have what it lacked.
func (f *Follower) offerAgain() {
	if !f.offering.TryLock() { // a newer one is on offer, and reports must not wait for it
		return
	}
	defer f.offering.Unlock()
	next := f.refused
	if next == nil {
		return
	}
	if err := f.apply(nil, next, nil); err != nil {
		return // the fleet already shows the refusal
	}
	f.noteApplied(next)
}

// fallBackOn applies the cache file's catalog. If the registry's was refused, the fleet goes on showing that.
func (f *Follower) fallBackOn(cached *Catalog) {
	f.offering.Lock()
	defer f.offering.Unlock()
	if f.Current() != nil {
		return
	}
	if err := f.apply(nil, cached, nil); err != nil {
		f.log.Warn("refused the catalog in the cache file", "error", err)
		return
	}
	if last := f.status.Load(); last != nil {
		f.setStatus(last.refusal)
	}
}

// apply and the methods below it are called with f.offering held.
func (f *Follower) apply(base, next *Catalog, touched []models.Ref) error {
	previous := f.Current()
	if previous == next {
		return nil
	}
	if f.opts.Apply != nil {
		if base == nil || base != previous {
			touched = allRefs(previous, next)
		}
		update := Update{Previous: previous, Next: next, Edits: editsAmong(previous, next, touched)}
		if err := f.opts.Apply(update); err != nil {
			return err
		}
	}
	f.current.Store(next)
	if previous == nil {
		close(f.ready)
	}
	return nil
}

func (f *Follower) noteRefused(offered *Catalog, cause error) {
	cursor := offered.Cursor
	f.log.Warn("refused a catalog", "revision", cursor.Revision, "canary", cursor.Canary, "error", cause)
	f.refused = offered
	reason := secrets.MaskText(strings.ToValidUTF8(cause.Error(), ""))
	f.setStatus(&models.RouterRefusal{Cursor: cursor.String(), Reason: models.Clip(reason, models.MaxRefusalChars)})
}

func (f *Follower) noteApplied(applied *Catalog) {
	f.refused = nil
	f.setStatus(nil)
	if applied.Cursor.Canary == 0 { // a canary that crashes the router must not be there when it starts again
		f.unsaved.Store(applied)
		signal(f.saveDue)
	}
}

// setStatus has the current cursor reported, with a refusal or nil.
func (f *Follower) setStatus(refusal *models.RouterRefusal) {
	next := &followerStatus{refusal: refusal}
	if current := f.Current(); current != nil {
		next.cursor = current.Cursor.String()
		next.canary = current.Cursor.Canary != 0
	}
	previous := f.status.Swap(next)
	if previous.isRoutine() && next.isRoutine() {
		f.reportIn(reportAfterRelease)
		return
	}
	f.ReportNow()
}
