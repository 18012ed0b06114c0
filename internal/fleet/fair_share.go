package fleet

import (
	"cmp"
	"slices"

	"github.com/featreg/featreg/internal/database"
)

// occupant is a router or a node whose report takes room.
type occupant struct {
	name   string
	token  string
	bytes  int
	worth  worth
	seenAt database.Millis
}

// worth orders one token's occupants. Those of least worth are forgotten first.
type worth int

const (
	worthGone      worth = iota // stopped or silent
	worthBulky                  // takes the room of many
	worthHeardOnce              // perhaps a program that takes a new name for each report
	worthSteady
	worthInCanary
)

// crowdedOut returns the names to forget so that the others fit. It leaves a sixteenth of the
// room free, so that a flood of new names does not cause a sort for each one.
//
// First go the occupants by which one token exceeds half of the room, then those that are stopped or silent,
// and then those of the tokens that use the most. So a flood cannot push out the routers of a token that
// uses less than its even share.
func crowdedOut(occupants []occupant, room int) []string {
	slices.SortFunc(occupants, func(a, b occupant) int {
		byWorth := cmp.Compare(b.worth, a.worth)
		byTime := cmp.Compare(b.seenAt, a.seenAt)
		return cmp.Or(byWorth, byTime, cmp.Compare(a.name, b.name))
	})
	type place struct {
		*occupant
		// depth is the room that it takes together with its token's occupants of more worth.
		depth int
	}
	var beyondHalf, gone, rest []place
	used := 0
	usedBy := map[string]int{}
	for i := range occupants {
		o := &occupants[i]
		used += o.bytes
		usedBy[o.token] += o.bytes
		at := place{occupant: o, depth: usedBy[o.token]}
		switch {
		case at.depth > room/2:
			beyondHalf = append(beyondHalf, at)
		case o.worth == worthGone:
			gone = append(gone, at)
		default:
			rest = append(rest, at)
		}
	}

	var names []string
	for _, places := range [][]place{beyondHalf, gone, rest} {
		slices.SortStableFunc(places, func(a, b place) int { return cmp.Compare(b.depth, a.depth) })
		for _, at := range places {
			if used <= room-room/16 {
				return names
			}
			used -= at.bytes
			names = append(names, at.name)
		}
	}
	return names
}
