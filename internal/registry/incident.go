package registry

import (
	"fmt"
	"time"

	"github.com/featreg/featreg/internal/cache"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// incidentWindow is how long after a release its revert counts as the end of an incident.
const incidentWindow = 24 * time.Hour

// endsIncident says whether a change now adopts drift, or reverts a release of the last day. If it does
// neither, the exemption is empty. It goes by the edits, so a change that was amended to do more gets none.
func (c *call) endsIncident(change *store.Change, edits []models.Edit) (models.Exemption, error) {
	if change.Origin == models.OriginDrift && onlyAdopts(edits) {
		return models.ExemptAdoption, nil
	}
	if change.Origin != models.OriginRevert {
		return "", nil
	}
	revision := change.Restores + 1
	reverts, err := c.revertsRecent(revision, edits)
	if err != nil {
		return "", err
	}
	// Taking one item back to an older revision may undo no more than the last release that edited it.
	if !reverts && len(edits) == 1 && edits[0].Before != nil && edits[0].Before.Revision > revision {
		reverts, err = c.revertsRecent(edits[0].Before.Revision, edits)
	}
	if err != nil || !reverts {
		return "", err
	}
	return models.ExemptRevert, nil
}

// onlyAdopts reports whether the edits settle drift, and leave the tables to be read as they are.
func onlyAdopts(edits []models.Edit) bool {
	adopts := false
	for _, edit := range edits {
		if !models.ReadAlike(edit.Stored(), edit.After) {
			return false
		}
		adopts = adopts || edit.Drift != nil
	}
	return adopts
}

// revertsRecent reports whether edits undo a release of the last day, and change no other read.
func (c *call) revertsRecent(revision int64, edits []models.Edit) (bool, error) {
	release, err := store.FindRelease(c.DB, revision)
	if err != nil {
		return false, fmt.Errorf("find release %d: %w", revision, err)
	}
	if release == nil || release.ChangeID == 0 || c.Now.Sub(release.PublishedAt.Time()) > incidentWindow {
		return false, nil
	}
	released, err := c.FindChange(release.ChangeID)
	if err != nil {
		return false, err
	}
	// Undoing the end of an incident brings the incident back, and a chain of reverts would renew the day for ever.
	consent := released.Consent
	if released.Origin == models.OriginRevert && (consent.Incident != "" || !consent.Fixed) {
		return false, nil
	}
	key := state.PartKey{Of: release.Stamp, Part: "released"}
	done, err := cache.GetOrCompute(c.r.replica.Caches().Edits, key, func() ([]models.Edit, error) {
		return store.ReleaseEdits(c.DB, revision)
	})
	if err != nil {
		return false, err
	}
	undoing, _ := c.undo(done)
	return readsAsUndone(edits, undoing), nil
}

// readsAsUndone reports whether edits change the same reads as undoing does, in the same way. They may keep
// items that the release added. Any other part of a revert could leave a mixture that nobody agreed to.
func readsAsUndone(edits, undoing []models.Edit) bool {
	left := map[models.Ref]*models.Item{}
	for _, edit := range undoing {
		if edit.ChangesRead() {
			left[edit.Ref()] = edit.After
		}
	}
	undoesAny := false
	for _, edit := range edits {
		if !edit.ChangesRead() {
			continue
		}
		restored, found := left[edit.Ref()]
		if !found || !models.ReadAlike(restored, edit.After) {
			return false
		}
		delete(left, edit.Ref())
		undoesAny = true
	}
	for _, restored := range left {
		if restored != nil {
			return false
		}
	}
	return undoesAny
}
