package models

import (
	"cmp"
	"slices"
)

// MergeLists keeps what each of two edits of base added and removed. The order is theirs, unless mine reorders.
func MergeLists[T cmp.Ordered](base, mine, theirs []T) []T {
	if slices.Equal(base, theirs) {
		return mine
	}
	leading, other := mine, theirs
	if slices.Equal(alsoIn(base, mine), alsoIn(mine, base)) {
		leading, other = theirs, mine
	}
	removedByOther := notIn(base, other)
	addedByOther := notIn(notIn(other, base), leading)
	return append(notIn(leading, removedByOther), addedByOther...)
}

// alsoIn returns the entries of a list that others has too, in the list's order.
func alsoIn[T cmp.Ordered](list, others []T) []T { return notIn(list, notIn(list, others)) }

// notIn returns the entries of a list that others lacks, in the list's order.
func notIn[T cmp.Ordered](list, others []T) []T {
	sorted := slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Clone(list), func(entry T) bool {
		_, found := slices.BinarySearch(sorted, entry)
		return found
	})
}
