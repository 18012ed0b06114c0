package edits

import (
	"slices"

	"github.com/featreg/featreg/models"
)

// memberShift is what an edit of a feature set does to one registration.
type memberShift struct {
	id int64
	// from and to are its places before and after. They count from 1, and are 0 where it is no member.
	from, to int
}

// memberShifts is the difference between two lists of members.
type memberShifts struct {
	joined, left, moved []memberShift
}

// shiftsBetween compares two lists of members, either of which may be absent. As few as possible count as
// moved: a member does not, just because others joined, left or moved past it.
func shiftsBetween(before, after models.JSON) memberShifts {
	oldIDs, oldPlaces := placesIn(before)
	newIDs, newPlaces := placesIn(after)
	var shifts memberShifts
	for _, id := range oldIDs {
		if newPlaces[id] == 0 {
			shifts.left = append(shifts.left, memberShift{id: id, from: oldPlaces[id]})
		}
	}
	var stayed []memberShift
	for _, id := range newIDs {
		shift := memberShift{id: id, from: oldPlaces[id], to: newPlaces[id]}
		if shift.from == 0 {
			shifts.joined = append(shifts.joined, shift)
		} else {
			stayed = append(stayed, shift)
		}
	}
	shifts.moved = outOfOrder(stayed)
	return shifts
}

func placesIn(list models.JSON) (ids []int64, places map[int64]int) {
	for element := range list.Elements() {
		id, _ := element.Int()
		ids = append(ids, id)
	}
	places = make(map[int64]int, len(ids))
	for at, id := range ids {
		places[id] = at + 1
	}
	return ids, places
}

// outOfOrder returns the members outside the longest subsequence whose old places still increase.
func outOfOrder(stayed []memberShift) []memberShift {
	var lowestEnds []int                // of a subsequence of each length, the lowest old place that ends one
	lengths := make([]int, len(stayed)) // of the longest subsequence that ends with each member
	for i, shift := range stayed {
		at, _ := slices.BinarySearch(lowestEnds, shift.from)
		if at == len(lowestEnds) {
			lowestEnds = append(lowestEnds, 0)
		}
		lowestEnds[at] = shift.from
		lengths[i] = at + 1
	}
	var moved []memberShift
	wanted := len(lowestEnds)
	for i, shift := range slices.Backward(stayed) {
		if lengths[i] == wanted {
			wanted--
		} else {
			moved = append(moved, shift)
		}
	}
	slices.Reverse(moved)
	return moved
}
