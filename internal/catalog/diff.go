package catalog

import "github.com/featreg/featreg/models"

// Diff returns the edits, masked, that turn one catalog into another. It skips the
// chunks that they share.
func Diff(from, to *Catalog) []models.Edit {
	var edits []models.Edit
	for i, kind := range models.AllKinds() {
		onlyInFrom := unsharedIDs(&from.entries[i], &to.entries[i])
		onlyInTo := unsharedIDs(&to.entries[i], &from.entries[i])
		for _, id := range sortedSet(append(onlyInFrom, onlyInTo...)) {
			ref := models.Ref{Kind: kind, ID: id}
			before, after := from.Unmasked(ref), to.Unmasked(ref)
			if before == after {
				continue
			}
			edit := models.EditOf(before, after)
			if edit.ReachesRouters() || !before.Meta.Equal(after.Meta) {
				edits = append(edits, edit.Masked())
			}
		}
	}
	return edits
}

// unsharedIDs lists the ids in those chunks of a that b does not share.
func unsharedIDs(a, b *entryList) []int64 {
	shared := make(map[*entryChunk]bool, len(b.chunks))
	for _, c := range b.chunks {
		shared[c] = true
	}
	var ids []int64
	for _, c := range a.chunks {
		if shared[c] {
			continue
		}
		for i := range c.values {
			ids = append(ids, c.values[i].ID)
		}
	}
	return ids
}
