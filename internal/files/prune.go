package files

import (
	"cmp"
	"math"
	"slices"

	"github.com/featreg/featreg/models"
)

// claim is a source's word that it lists every item of a kind in a scope.
type claim struct {
	scope models.Scope
	// seen is the revision that the source's author saw, or nil if that is not known.
	seen *int64
}

// prune returns deletes for the items that the files should list and do not.
func (s *resolver) prune() []models.Op {
	if !s.options.Prune {
		return nil
	}
	var deletes []models.Op
	kinds := models.Kinds()
	for _, kind := range slices.Backward(kinds[:]) {
		claims := s.claims(kind)
		if claims == nil {
			continue
		}
		for item := range s.catalog.All(kind) {
			if s.byRef[item.Ref()] != nil || !s.options.Holds(item) {
				continue
			}
			at := slices.IndexFunc(claims, func(c claim) bool { return c.scope.Holds(item) })
			switch {
			case at < 0:
			case claims[at].seen != nil && item.Revision > *claims[at].seen:
				s.warn(models.Place{}, models.Say("%s is not pruned, because it was added or changed after the export", item.Ref()))
			default:
				op := models.DeleteOp(item.Ref())
				op.Base = claims[at].seen
				deletes = append(deletes, op)
			}
		}
	}
	return deletes
}

// claims returns the oldest claim for each scope in which a source lists a kind, oldest first.
func (s *resolver) claims(kind models.Kind) []claim {
	var claims []claim
	for _, src := range s.sources {
		switch {
		case !src.lists[kind.Index()]:
		case src.stamp == nil:
			claims = append(claims, claim{})
		case src.stamp.Partial:
			src.lists = [3]bool{} // say it once
			s.fail(src.place(0), models.Say("this export holds only some items, so it cannot say which to prune; use an export of a whole team or tag"))
		default:
			claims = append(claims, claim{src.stamp.Scope, s.base(src)})
		}
	}
	slices.SortStableFunc(claims, func(a, b claim) int { return cmp.Compare(a.age(), b.age()) })
	known := map[models.Scope]bool{}
	return slices.DeleteFunc(claims, func(c claim) bool {
		repeated := known[c.scope]
		known[c.scope] = true
		return repeated
	})
}

// age orders claims so that one which protects newer items comes before one that does not.
func (c claim) age() int64 {
	if c.seen == nil {
		return math.MaxInt64
	}
	return *c.seen
}
