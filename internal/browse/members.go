package browse

import (
	"cmp"
	"maps"
	"slices"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/models"
)

// AddMembers puts registrations at the end of a feature set's members. One that is there already keeps its place.
func AddMembers(members, joining []int64) ([]int64, error) {
	all := slices.Clone(members)
	isMember := make(map[int64]bool, len(members))
	for _, id := range members {
		isMember[id] = true
	}
	for _, id := range joining {
		if !isMember[id] {
			isMember[id] = true
			all = append(all, id)
		}
	}
	if len(all) > models.MaxSetMembers {
		return nil, errTooManyMembers()
	}
	return all, nil
}

// MoveMembers gives some members new places, which count from 1. The others keep their order.
func MoveMembers(members []int64, places map[int64]int) []int64 {
	order := slices.DeleteFunc(slices.Clone(members), func(id int64) bool {
		_, moves := places[id]
		return moves
	})
	moving := slices.SortedFunc(maps.Keys(places), func(a, b int64) int {
		return cmp.Or(cmp.Compare(places[a], places[b]), cmp.Compare(a, b))
	})
	for _, id := range moving {
		at := min(max(places[id], 1)-1, len(order))
		order = slices.Insert(order, at, id)
	}
	return order
}

// Joining is some registrations that are to join a feature set.
type Joining struct {
	IDs []int64
	// New is the id or the placeholder of one that the same change adds, or "".
	New models.JSON
}

// Op adds the registrations to a set, which is nil for a new one, by way of the operation that puts that set.
// The set must be as the change will find it, so that what others have added stays.
func (j Joining) Op(put models.Op, set *models.Item) (models.Op, error) {
	ids, err := AddMembers(set.Members(), j.IDs)
	if err != nil {
		return models.Op{}, err
	}
	members := slices.Collect(models.MemberList(ids).Elements())
	if j.New != "" {
		members = append(members, j.New)
	}
	put.Value = put.Value.With(models.ColMembers, models.Array(members))
	return put, nil
}

// SearchMembers returns the first of the registrations whose features match some words, or that match themselves.
// Most registrations have no name but their feature's. matches is at least the number of all that match.
func SearchMembers(in *catalog.Masked, text string, limit int) (first []*models.Item, matches int) {
	text = models.Clip(text, models.MaxQueryChars)
	if id, isID := models.ParseID(text); isID {
		if exact := in.Item(models.Ref{Kind: models.Registration, ID: id}); exact != nil {
			return []*models.Item{exact}, 1
		}
	}
	features := in.Find(catalog.Query{Kind: models.Feature, Text: text, Limit: limit})
	for _, feature := range features.Items() {
		first = append(first, in.FirstDependents(feature.Ref(), limit+1)...)
	}
	registrations := in.Find(catalog.Query{Kind: models.Registration, Text: text, Limit: limit})
	for _, registration := range registrations.Items() {
		if !slices.Contains(first, registration) {
			first = append(first, registration)
		}
	}
	matches = len(first) + features.Total - len(features.Entries) + registrations.Total - len(registrations.Entries)
	return first[:min(len(first), limit)], matches
}
