package registry

import (
	"slices"

	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// maxEarlierImports bounds the search for an earlier import of the same file.
const maxEarlierImports = 5

// findSameChange returns the waiting change that ops would repeat, or nil. Items that were given
// the next free id got other numbers that time, so each likely change is tried by
// resolving ops again with its numbers.
func (tx *txn) findSameChange(ops []models.Op, resolved *resolver, edits []models.Edit) (*assessment, error) {
	candidates, err := store.PendingImports(tx.DB, models.TallyOf(edits), maxEarlierImports)
	if err != nil {
		return nil, err
	}
	for i := range candidates {
		candidate := &candidates[i]
		theirs, err := tx.EditsOf(candidate)
		if err != nil {
			return nil, err
		}
		again := tx.newResolver(nil, false)
		again.fixedIDs = theirIDs(resolved, edits, theirs)
		mine, err := again.resolve(ops)
		if err == nil && tx.repeats(mine, candidate, theirs) {
			return tx.assess(candidate)
		}
	}
	return nil, nil
}

// repeats reports whether mine does what a change does. Typed secrets are compared only with
// those that the actor typed, since a match with anyone else's would confirm a guess.
func (tx *txn) repeats(mine []models.Edit, change *store.Change, theirs []models.Edit) bool {
	if !slices.Equal(change.Authors, []string{tx.Actor.Name}) {
		return store.NewContent(mine).Fingerprint == change.Fingerprint
	}
	mine, theirs = models.WithoutStamps(mine), models.WithoutStamps(theirs)
	return store.NewContent(mine).Fingerprint == store.NewContent(theirs).Fingerprint
}

// theirIDs finds, by the position of its operation, the id that theirs has in the place of each item that mine adds.
func theirIDs(resolved *resolver, mine, theirs []models.Edit) map[int]int64 {
	ids := map[int]int64{}
	for i, edit := range mine {
		if edit.Before == nil {
			ids[resolved.positions[edit.Ref()]] = theirs[i].ID
		}
	}
	return ids
}
