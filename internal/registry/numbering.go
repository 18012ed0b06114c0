package registry

import (
	"cmp"
	"slices"

	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// numbering gives ids to the new items of one kind. An id that was ever published is never given again, since a
// caller may still ask for it.
type numbering struct {
	*call
	kind models.Kind
	// requested are the ids that the request itself gives, in order.
	requested []int64
	// ranges are those of all teams, in order.
	ranges []models.IDRange
	// last is the latest id given from each range. The zero range stands for the ids outside all of them.
	last map[models.IDRange]int64
	// taken is, for a range whose last id is in use, all that is in use in it.
	taken map[models.IDRange]map[int64]bool
}

func (c *call) newNumbering(kind models.Kind, requested []int64) *numbering {
	n := &numbering{
		call:      c,
		kind:      kind,
		requested: slices.Sorted(slices.Values(requested)),
		last:      map[models.IDRange]int64{},
		taken:     map[models.IDRange]map[int64]bool{},
	}
	for _, team := range c.Directory.Teams() {
		if !team.Policy.IDRange.IsZero() {
			n.ranges = append(n.ranges, team.Policy.IDRange)
		}
	}
	slices.SortFunc(n.ranges, func(a, b models.IDRange) int { return cmp.Compare(a.First, b.First) })
	return n
}

// next returns an id from a team's range, or from outside all ranges if that is zero. It is 0 if none is left.
func (n *numbering) next(ids models.IDRange) (int64, error) {
	if ids.IsZero() {
		return n.nextOutsideRanges()
	}
	last, started := n.last[ids]
	if !started {
		highest, err := n.highestIn(ids)
		if err != nil {
			return 0, err
		}
		last = max(highest, ids.First-1)
	}
	if last == ids.Last && n.taken[ids] == nil { // go round once more, for the gaps
		if err := n.loadTaken(ids); err != nil {
			return 0, err
		}
		last = ids.First - 1
	}
	for id := last + 1; id <= ids.Last; id++ {
		n.last[ids] = id
		if !n.taken[ids][id] {
			return id, nil
		}
	}
	return 0, nil
}

func (n *numbering) nextOutsideRanges() (int64, error) {
	var outside models.IDRange
	last, started := n.last[outside]
	if !started {
		highest, err := n.highestOutsideRanges()
		if err != nil {
			return 0, err
		}
		last = highest
	}
	id := last + 1
	for _, ids := range n.ranges {
		if ids.Has(id) {
			id = ids.Last + 1
		}
	}
	if !models.AllIDs().Has(id) {
		return 0, nil
	}
	n.last[outside] = id
	return id, nil
}

func (n *numbering) highestOutsideRanges() (int64, error) {
	below := models.AllIDs()
	for {
		highest, err := n.highestIn(below)
		if err != nil {
			return 0, err
		}
		at := slices.IndexFunc(n.ranges, func(ids models.IDRange) bool { return ids.Has(highest) })
		if at < 0 {
			return highest, nil
		}
		below.Last = n.ranges[at].First - 1
	}
}

// highestIn returns the highest id in a range that history, an open change, the table or the request has, or 0.
func (n *numbering) highestIn(ids models.IDRange) (int64, error) {
	highest, err := store.HighestID(n.DB, n.kind, ids)
	if err != nil {
		return 0, err
	}
	if beyond, _ := slices.BinarySearch(n.requested, ids.Last+1); beyond > 0 && ids.Has(n.requested[beyond-1]) {
		highest = max(highest, n.requested[beyond-1])
	}
	if !n.kind.HasTable() {
		return highest, nil
	}
	inTable, err := n.r.replica.Tables().HighestID(n.DB, n.kind, ids)
	return max(highest, inTable), err
}

// loadTaken notes every id in a range that is in use, or that this numbering has given.
func (n *numbering) loadTaken(ids models.IDRange) error {
	used, err := store.UsedIDs(n.DB, n.kind, ids)
	if err != nil {
		return err
	}
	if n.kind.HasTable() {
		inTable, err := n.r.replica.Tables().UsedIDs(n.DB, n.kind, ids)
		if err != nil {
			return err
		}
		used = append(used, inTable...)
	}
	taken := map[int64]bool{}
	highest := ids.First - 1
	for _, id := range slices.Concat(used, n.requested) {
		if ids.Has(id) {
			taken[id] = true
			highest = max(highest, id)
		}
	}
	for id := highest + 1; id <= ids.Last; id++ { // these were given on the way up
		taken[id] = true
	}
	n.taken[ids] = taken
	return nil
}
