package state

import (
	"errors"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// maxCatchUp is the number of missed releases beyond which loading afresh is quicker.
const maxCatchUp = 1000

// releasesSince returns the releases that lead from a view to a state. It returns nil if the catalog must be
// loaded afresh: the database's history does not continue the view's, or that is quicker.
func releasesSince(tx *gorm.DB, v *View, state store.State) ([]Released, error) {
	missed := state.Revision - v.Catalog.Revision
	loadingIsQuicker := missed > maxCatchUp || v.Catalog.Revision == 0 && missed > 1
	if missed <= 0 || loadingIsQuicker {
		return nil, nil
	}
	records, err := store.ReleasesFrom(tx, v.Catalog.Revision, int(missed)+1)
	if err != nil {
		return nil, err
	}
	if v.Catalog.Revision > 0 {
		if len(records) == 0 || records[0].Stamp != v.Stamp {
			return nil, nil
		}
		records = records[1:]
	}
	if int64(len(records)) != missed {
		return nil, errIncomplete
	}
	return withEdits(tx, records, v.Cursor.Digest)
}

// withEdits reads the edits of consecutive releases, which start from a state with that digest.
func withEdits(tx *gorm.DB, records []store.Release, digest models.Digest) ([]Released, error) {
	releases := make([]Released, len(records))
	for i, record := range records {
		edits, err := store.ReleaseEdits(tx, record.Revision)
		if err != nil {
			return nil, err
		}
		digest += DigestChange(edits)
		if digest != record.Cursor().Digest {
			return nil, errIncomplete
		}
		releases[i] = Released{Release: record, Edits: edits}
	}
	return releases, nil
}

// errIncomplete keeps half a catalog from routers while a dump is being loaded.
var errIncomplete = errors.New("the stored history does not add up to its digest; " +
	"if a restore is under way, featreg will carry on when it ends")

// reload fills v with the catalog at its state.
func (r *Replica) reload(tx *gorm.DB, v *View) error {
	v.Catalog = catalog.Empty(r.config.Assumptions)
	v.Stamp = v.State.ReleaseStamp
	v.Cursor = models.Cursor{}
	v.setsCursor = models.Cursor{}
	if v.State.Revision == 0 {
		return nil
	}
	release, err := store.FindRelease(tx, v.State.Revision)
	if err != nil {
		return err
	}
	edits, err := store.LatestItems(tx)
	if err != nil {
		return err
	}
	if release == nil || release.Stamp != v.Stamp || release.Cursor().Digest != DigestChange(edits) {
		return errIncomplete
	}
	v.Catalog = v.Catalog.Apply(release.Revision, edits)
	v.Cursor = release.Cursor()
	v.setsCursor = loadedSetsCursor(release, v.Catalog)
	return nil
}

// DigestChange is what edits add to a catalog's digest.
func DigestChange(edits []models.Edit) (change models.Digest) {
	for _, edit := range edits {
		if edit.TouchesRow() {
			change += edit.After.Digest() - edit.Before.Digest()
		}
	}
	return change
}
