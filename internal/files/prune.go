package files

import (
	"cmp"
	"math"
	"slices"

	"github.com/featreg/featreg/models"
)

// fullList is a section that lists every item of a kind in a scope, so that pruning may delete the others.
type fullList struct {
	scope models.Scope
	// seen is the revision that the section's author saw, or nil if that is not known.
	seen *int64
}

// prune returns deletes for the items that the files should list and do not.
func (s *resolver) prune() []models.Op {
	if !s.options.Prune {
		return nil
	}
	var deletes []models.Op
	kinds := models.AllKinds()
	for _, kind := range slices.Backward(kinds[:]) {
		deletes = append(deletes, s.pruneKind(kind)...)
	}
	return deletes
}

func (s *resolver) pruneKind(kind models.Kind) []models.Op {
	lists := s.fullLists(kind)
	if lists == nil {
		return nil
	}
	var deletes []models.Op
	for item := range s.catalog.All(kind) {
		isListed := s.result.byRef[item.Ref()] != nil || s.reused[item.Ref()]
		if isListed || !s.options.Holds(item) {
			continue
		}
		at := slices.IndexFunc(lists, func(list fullList) bool { return list.scope.Holds(item) })
		if at < 0 {
			continue
		}
		seen := lists[at].seen
		if seen != nil && item.Revision > *seen {
			why := models.Say("%s is not pruned, because it was added or changed after the export", item.Ref())
			s.warn(models.Place{}, why)
			continue
		}
		op := models.DeleteOp(item.Ref())
		op.Base = seen
		deletes = append(deletes, op)
	}
	return deletes
}

// fullLists returns the oldest list of a kind for each scope. The oldest come first, because they prune least.
func (s *resolver) fullLists(kind models.Kind) []fullList {
	var lists []fullList
	for _, sec := range s.sections {
		if !sec.lists[kind.Index()] || sec.onboards {
			continue
		}
		switch {
		case sec.note == nil:
			lists = append(lists, fullList{})
		case sec.note.Partial:
			sec.lists = [models.KindCount]bool{} // so that it is not reported again for the next kind
			s.fail(sec.place(0), partialExport())
		default:
			lists = append(lists, fullList{scope: sec.note.Scope, seen: s.base(sec)})
		}
	}
	slices.SortStableFunc(lists, func(a, b fullList) int { return cmp.Compare(a.revision(), b.revision()) })

	var oldest []fullList
	hasScope := map[models.Scope]bool{}
	for _, list := range lists {
		if !hasScope[list.scope] {
			hasScope[list.scope] = true
			oldest = append(oldest, list)
		}
	}
	return oldest
}

func partialExport() models.Message {
	return models.Say(
		"this export holds only some items, so it cannot say which to prune; use an export of a whole team or tag")
}

// revision is the one that the list was made at. If that is not known, it counts as the newest.
func (l fullList) revision() int64 {
	if l.seen == nil {
		return math.MaxInt64
	}
	return *l.seen
}
