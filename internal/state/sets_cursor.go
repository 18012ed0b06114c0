package state

import (
	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// CursorFor returns the published cursor of the feed with feature sets, or of that without.
func (v *View) CursorFor(readsSets bool) models.Cursor {
	if !readsSets {
		return v.Cursor
	}
	return models.Cursor{Revision: v.setsCursor.Revision, Digest: v.setsCursor.Digest, Sets: true}
}

// setsCursorAfter returns the cursor with feature sets that the view's next release leads to.
func (v *View) setsCursorAfter(release *store.Release, setEdits []models.Edit) models.Cursor {
	rows := release.Cursor()
	if rows == v.Cursor && len(setEdits) == 0 {
		return v.setsCursor
	}
	ofSets := v.setsCursor.Digest - v.Cursor.Digest + setsDigestChange(setEdits)
	return models.Cursor{Revision: release.Revision, Digest: rows.Digest + ofSets}
}

// noteSetsCursor writes that cursor into a release that is about to be stored.
func (v *View) noteSetsCursor(release *store.Release, edits []models.Edit) {
	cursor := v.setsCursorAfter(release, v.Catalog.ServedSetEdits(edits))
	if cursor != release.Cursor() {
		release.SetsCursor = cursor.String()
	}
}

// loadedSetsCursor works the digest out again, because the names of columns depend on the site's
// assumptions, which may have changed since the release.
func loadedSetsCursor(release *store.Release, loaded *catalog.Catalog) models.Cursor {
	cursor := models.Cursor{Revision: release.CursorFor(true).Revision, Digest: release.Cursor().Digest}
	for set := range loaded.All(models.FeatureSet) {
		cursor.Digest += loaded.ServedSet(set.ID).Digest()
	}
	return cursor
}

// setsDigestChange is what the result of [catalog.Catalog.ServedSetEdits] adds to a digest.
func setsDigestChange(setEdits []models.Edit) (change models.Digest) {
	for _, edit := range setEdits {
		change += edit.After.Digest() - edit.Before.Digest()
	}
	return change
}
